package manifest

import (
	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// A Fragment is a map that is read later, when its variables can be resolved.
type Fragment struct {
	File string
	Node *yaml.Node
}

func (f *Fragment) decode(d *decoder, key string, node *yaml.Node) {
	if d.expect(yaml.MappingNode, key, node) {
		d.checkVars(node)
		*f = Fragment{File: d.file, Node: node}
	}
}

// Located is a string with its position.
type Located struct {
	Text string
	At   yamlfile.Position
}

func (l *Located) decode(d *decoder, key string, node *yaml.Node) {
	l.At = d.at(node)
	d.decode(key, node, &l.Text)
}

// A File is a values file, written as its path or as a map.
type File struct {
	Origin
	Path     release.Path `yaml:"path" doc:"The file."`
	Optional bool         `yaml:"optional" doc:"A missing file is no error."`
}

func (f *File) decode(d *decoder, key string, node *yaml.Node) {
	faults := len(d.faults)
	if node.Kind == yaml.ScalarNode {
		f.at = d.at(node)
		d.path(key, node, &f.Path)
	} else {
		d.fields(key, node, f)
	}
	if f.Path == "" && len(d.faults) == faults && (!f.Optional || !f.has("path")) {
		d.reject(node, "%s needs a path", key)
	}
}

// Objects are an entry of manifests: a path, or one object written in place.
type Objects struct {
	At     yamlfile.Position
	Path   release.Path
	Inline Fragment
}

func (o *Objects) decode(d *decoder, key string, node *yaml.Node) {
	o.At = d.at(node)
	if node.Kind != yaml.ScalarNode {
		o.Inline.decode(d, key, node)
		return
	}
	var file File
	file.decode(d, key, node)
	o.Path = file.Path
}
