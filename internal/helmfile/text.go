package helmfile

import (
	"errors"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// A text is YAML, perhaps from a template.
type text struct {
	file    string
	content string
	// lines holds the line of the file from which each line comes. It is nil if they are the same.
	lines []int
}

// parse returns the documents, with the lines of the file.
func (t text) parse(read func(string, []byte) ([]*yaml.Node, error)) ([]*yaml.Node, error) {
	documents, err := read(t.file, []byte(t.content))
	if t.lines == nil {
		return documents, err
	}
	if fault, located := errors.AsType[*yamlfile.Error](err); located {
		fault.Line, fault.Message = t.sourceLine(fault.Line), "once rendered, "+fault.Message
	}
	for i, document := range documents {
		documents[i] = renumbered(document, t.sourceLine)
	}
	return documents, err
}

func (t text) sourceLine(line int) int {
	if line < 1 || len(t.lines) == 0 {
		return 0
	}
	return t.lines[min(line, len(t.lines))-1]
}

// renumbered returns a copy of a tree with other lines.
func renumbered(node *yaml.Node, line func(int) int) *yaml.Node {
	copied := *node
	copied.Line, copied.Content = line(node.Line), make([]*yaml.Node, len(node.Content))
	for i, child := range node.Content {
		copied.Content[i] = renumbered(child, line)
	}
	return &copied
}
