package manifest

import (
	"errors"
	"io/fs"
	"os"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// Assignments are the entries of a set map, in the order written.
type Assignments []Assignment

// An Assignment gives a value to a key in Helm's path grammar.
type Assignment struct {
	Key string
	At  yamlfile.Position
	// Literal is the value as written, unless there is a Reference.
	Literal   string
	Quoted    bool
	Reference *Reference
}

func (a *Assignments) decode(d *decoder, key string, node *yaml.Node) {
	if !d.expect(yaml.MappingNode, key, node) {
		return
	}
	d.eachKey(node, func(name, value *yaml.Node) {
		entry := Assignment{Key: name.Value, At: d.at(name)}
		switch {
		case value.Kind == yaml.ScalarNode:
			entry.Literal, entry.Quoted = value.Value, value.Style != 0
			if yamlfile.IsNull(value) {
				entry.Literal = "null"
			}
		case isReference(value):
			entry.Reference = d.reference(name.Value, value)
		default:
			d.fail(entry.At, "%s in %s must be a single value, {env: NAME} or {file: PATH}; lists and maps go under values", name.Value, key)
		}
		*a = append(*a, entry)
	})
}

// A Reference stands for a string that is kept outside the manifest.
type Reference struct {
	Origin
	Env       string `yaml:"env"`
	File      string `yaml:"file"`
	Default   string `yaml:"default"`
	Sensitive bool   `yaml:"sensitive"`
}

func isReference(node *yaml.Node) bool {
	if node.Kind != yaml.MappingNode {
		return false
	}
	for key := range yamlfile.Pairs(node) {
		switch key.Value {
		case "env", "file", "sops", "secretKeyRef":
			return true
		}
	}
	return false
}

func (d *decoder) reference(key string, node *yaml.Node) *Reference {
	var r Reference
	before := len(d.faults)
	d.fields(key, node, &r)
	if (r.Env == "") == (r.File == "") && len(d.faults) == before {
		d.fail(d.at(node), "%s needs either env or file", key)
	}
	if r.File != "" {
		r.File = d.path(r.File)
	}
	return &r
}

// Resolve reads the string that r stands for.
func (r *Reference) Resolve() (string, error) {
	if r.Env != "" {
		switch value := os.Getenv(r.Env); {
		case value != "":
			return value, nil
		case r.has("default"):
			return r.Default, nil
		default:
			return "", r.at.Errorf("the environment variable %s is unset or empty; set it, or give a default", r.Env)
		}
	}
	content, err := os.ReadFile(r.File)
	switch {
	case err == nil:
		return string(content), nil
	case errors.Is(err, fs.ErrNotExist) && r.has("default"):
		return r.Default, nil
	default:
		return "", r.at.Errorf("%v", err)
	}
}
