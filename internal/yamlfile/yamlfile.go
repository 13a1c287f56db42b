// Package yamlfile reads the YAML that users write, within stated limits and
// with the position of every part.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The limits on one file. docs/manifest.md states them.
const (
	maxBytes = 16 << 20
	maxDepth = 200
	// These two are with aliases expanded.
	maxNodes    = 2_000_000
	maxExpanded = 2 * maxBytes
)

// A Position is a line of a file. Line 0 stands for the whole file.
type Position struct {
	File string
	Line int
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return p.File + ":" + strconv.Itoa(p.Line)
}

// Errorf returns an error that points at p.
func (p Position) Errorf(format string, args ...any) *Error {
	return &Error{Position: p, Message: fmt.Sprintf(format, args...)}
}

// An Error is a fault in a user's file.
type Error struct {
	Position
	Message string
}

func (e *Error) Error() string { return e.String() + ": " + e.Message }

// Read returns the documents of a file. See Parse.
func Read(path string) ([]*yaml.Node, error) {
	data, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// ReadFile reads a file, up to the limit.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadAll(path, file)
}

// A Reader takes the place of ReadFile, to tell which files are read or to try other contents.
type Reader func(path string) ([]byte, error)

// ReadFile calls the reader, or without one reads the file.
func (r Reader) ReadFile(path string) ([]byte, error) {
	if r == nil {
		return ReadFile(path)
	}
	return r(path)
}

// ReadAll reads a file's content, up to the limit.
func ReadAll(name string, r io.Reader) ([]byte, error) {
	whole := Position{File: name}
	data, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return nil, whole.Errorf("%v", err)
	}
	if len(data) > maxBytes {
		return nil, whole.Errorf("the file is larger than the limit of %d MiB", maxBytes>>20)
	}
	return data, nil
}

// Parse returns the root of each document that is not empty, with aliases
// resolved. Merge keys are left to Pairs and HelmPairs. Beside a fault of syntax, it returns those before it.
func Parse(name string, data []byte) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	resolver := resolver{file: name}
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return documents, syntaxError(name, data, err)
		}
		root, err := resolver.resolve(document.Content[0], 0)
		if err != nil {
			return nil, err
		}
		if !IsNull(root) {
			documents = append(documents, root)
		}
	}
}

// String returns a scalar that is a string, whatever it looks like.
func String(text string, line int) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle, Value: text, Line: line}
}

var booleanOrInteger = regexp.MustCompile(`^(true|false|0|-?[1-9][0-9]{0,14})$`)

// Typed returns a scalar for text from a command line: a boolean or a whole
// number if it is plainly one, and else a string.
func Typed(text string) *yaml.Node {
	if booleanOrInteger.MatchString(text) {
		return &yaml.Node{Kind: yaml.ScalarNode, Value: text}
	}
	return String(text, 0)
}

// IsNull reports whether the node is null or left empty.
func IsNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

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
