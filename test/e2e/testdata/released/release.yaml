name: released-shop
defaults: {namespace: released}
releases:
  - name: web
    chart: ./charts/app
    values: {phrase: Second-phrase, keepPassword: true, legacy: true}
    setSensitive: {word: Second-word}
    sensitivePaths: [phrase]
  - name: cache
    chart: ./charts/app
environments:
  prod:
    releases:
      web: {values: {colour: green}}
