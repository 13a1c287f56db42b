colour: grey
word: unset
phrase: unset
keepPassword: false
legacy: false
