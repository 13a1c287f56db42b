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
	"path/filepath"
	"regexp"
	"strconv"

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

// Redact drops the message of an Error in a secret file, since the parser's words may quote the file.
func Redact(err error) error {
	if fault, located := errors.AsType[*Error](err); located {
		return fault.Errorf("not valid YAML")
	}
	return err
}

// FromDir resolves a path that a file in dir names.
func FromDir(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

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

// Parse returns the root of each document that is not empty, with aliases resolved. Merge keys are left
// to Pairs and HelmPairs. With a syntax error, it returns the documents before that.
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

// Marshal is yaml.Marshal with an indent of two spaces.
func Marshal(value any) ([]byte, error) {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(value), encoder.Close())
	return text.Bytes(), err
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
