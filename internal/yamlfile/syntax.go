package yamlfile

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
)

var (
	parserMessage = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)
	scannerFault  = regexp.MustCompile(`^(mapping values|block sequence|found|did not find|could not find) `)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
)

// commonMistakes are those whose cause the parser's message does not name.
var commonMistakes = []struct{ text, symptom, cause string }{
	{`(?m)^ *\t`, `tab|cannot start any token`, "this line is indented with a tab; use spaces"},
	{"(?m)^```", `cannot start any token`, "this line is a markdown fence; remove it"},
	{`(?m)^ +[^\s#]`, `expected <document start>`,
		"the first key is indented and a later one is not, which ends the document; remove this line's indent"},
	{`:\x{a0}`, `mapping values|expected ':'|expected key`, "a no-break space follows the colon; type a plain one"},
	{`[\[{][^\n"']*\$\{var\.`, `expected ','`, `inside [ ] or { }, write a variable in quotes: "${var.NAME}"`},
}

func syntaxError(name string, data []byte, err error) error {
	at := Position{File: name}
	message := err.Error()
	if parts := parserMessage.FindStringSubmatch(message); parts != nil {
		at.Line, _ = strconv.Atoi(parts[1]) // Without a line, 0 is right.
		message = parts[2]
	}
	if at.Line == 0 && scannerFault.MatchString(message) { // The parser takes its first line for none.
		at.Line = 1
	}
	if strings.Contains(message, "UTF-8") || strings.Contains(message, "control characters") {
		message += "; save the file as UTF-8"
	}
	if alias := unknownAnchor.FindStringSubmatch(message); alias != nil { // The name may be a password.
		before, _, _ := bytes.Cut(data, []byte("*"+alias[1]))
		at.Line = bytes.Count(before, []byte("\n")) + 1
		message = "a value that begins with * names an unknown anchor; define it above with &, or put the value in quotes"
	}
	for _, mistake := range commonMistakes {
		found := regexp.MustCompile(mistake.text).FindIndex(data)
		if found != nil && regexp.MustCompile(mistake.symptom).MatchString(message) {
			at.Line = bytes.Count(data[:found[0]], []byte("\n")) + 1
			message = mistake.cause
			break
		}
	}
	return at.Errorf("not valid YAML: %s", message)
}
