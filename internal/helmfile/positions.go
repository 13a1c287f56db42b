package helmfile

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// positions lets trees of several files be merged and still tell where each part stands: the Line of
// a node that it has adopted is an index into it.
type positions []yamlfile.Position

// adopt returns a copy of a file's tree whose nodes it knows.
func (p *positions) adopt(file string, root *yaml.Node) *yaml.Node {
	known := map[int]int{}
	return renumbered(root, func(line int) int {
		if known[line] == 0 {
			*p = append(*p, yamlfile.Position{File: file, Line: line})
			known[line] = len(*p)
		}
		return known[line]
	})
}

func (p *positions) at(node *yaml.Node) yamlfile.Position { return (*p)[node.Line-1] }

// atKey returns where a key of a map stands, or the map if it lacks that key.
func (p *positions) atKey(mapping *yaml.Node, name string) yamlfile.Position {
	for key := range yamlfile.Pairs(mapping) {
		if key.Value == name {
			return p.at(key)
		}
	}
	return p.at(mapping)
}

// restored returns a part of one file with that file's own lines.
func (p *positions) restored(node *yaml.Node) *yaml.Node {
	return renumbered(node, func(index int) int { return (*p)[index-1].Line })
}

var typeFault = regexp.MustCompile(`^line (\d+): (?:cannot unmarshal !!\w+.* into (\S+)$|(mapping key .*) at line)`)

// decode is yaml.Node's, with errors in the user's terms.
func (p *positions) decode(node *yaml.Node, target any) error {
	err := node.Decode(target)
	faults, ok := errors.AsType[*yaml.TypeError](err)
	if !ok {
		if err != nil {
			return p.at(node).Errorf("%v", err)
		}
		return nil
	}
	found := typeFault.FindStringSubmatch(faults.Errors[0])
	if found == nil {
		return p.at(node).Errorf("%s", faults.Errors[0])
	}
	index, _ := strconv.Atoi(found[1])
	if found[3] != "" {
		return (*p)[index-1].Errorf("%s; remove one", found[3])
	}
	return (*p)[index-1].Errorf("this must be %s", kindOfType(found[2]))
}

func kindOfType(name string) string {
	switch {
	case name == "bool":
		return "true or false, without quotes"
	case name == "int":
		return "a whole number"
	case name == "string":
		return "a single value"
	case strings.HasPrefix(name, "[]"):
		return "a list"
	default:
		return "a map of keys"
	}
}
