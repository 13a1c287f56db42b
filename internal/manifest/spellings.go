package manifest

import (
	"fmt"
	"path"
	"path/filepath"
	"reflect"
	"strconv"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

func (r *Release) decode(d *decoder, key string, node *yaml.Node) {
	r.Defaults, r.State = d.defaults, Present
	d.fields(key, node, r)
}

func (v *Values) decode(d *decoder, key string, node *yaml.Node) {
	if d.expect(yaml.MappingNode, key, node) {
		*v = Values{File: d.file, Node: node}
	}
}

// Located is a string with its position.
type Located struct {
	Text string
	At   yamlfile.Position
}

func (l *Located) decode(d *decoder, key string, node *yaml.Node) {
	l.At = d.at(node)
	d.scalar(key, node, reflect.ValueOf(&l.Text).Elem())
}

// A File is a values file, written as its path or as a map.
type File struct {
	Origin
	Path     string `yaml:"path"`
	Optional bool   `yaml:"optional"`
}

func (f *File) decode(d *decoder, key string, node *yaml.Node) {
	if node.Kind == yaml.ScalarNode {
		f.at, f.Path = d.at(node), node.Value
	} else {
		d.fields(key, node, f)
	}
	if f.Path == "" {
		d.fail(d.at(node), "%s needs a path", key)
		return
	}
	f.Path = d.path(f.Path)
}

// path turns a path in the manifest into one that this process can open.
func (d *decoder) path(written string) string {
	if filepath.IsAbs(written) {
		return written
	}
	return filepath.Join(d.dir, written)
}

// A Duration is written as 90s or 5m, or as a number of seconds.
type Duration struct{ time.Duration }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	spelled := string(text)
	if _, err := strconv.ParseFloat(spelled, 64); err == nil {
		spelled += "s"
	}
	parsed, err := time.ParseDuration(spelled)
	if err != nil || parsed <= 0 {
		return fmt.Errorf("%q is not a length of time; write 90s, 10m or 1h", text)
	}
	d.Duration = parsed
	return nil
}

// An IgnoreRule names fields that are neither compared nor overwritten. It is
// written as a map, or as one path that holds for every object.
type IgnoreRule struct {
	Kind  string      `yaml:"kind"`
	Name  string      `yaml:"name"`
	Paths []diff.Path `yaml:"paths"`
}

func (r *IgnoreRule) decode(d *decoder, key string, node *yaml.Node) {
	if node.Kind == yaml.ScalarNode {
		r.Paths = make([]diff.Path, 1)
		d.decode(key, node, reflect.ValueOf(&r.Paths[0]).Elem())
		return
	}
	d.fields(key, node, r)
	if len(r.Paths) == 0 {
		d.fail(d.at(node), "%s needs paths, such as [spec.replicas]", key)
	}
	if _, err := path.Match(r.Name, ""); err != nil {
		d.fail(d.at(node), "name %q is not a valid pattern", r.Name)
	}
}

// Ignored returns the paths that ignoreFields names for an object.
func (o Options) Ignored(object plan.Ref) []diff.Path {
	var paths []diff.Path
	for _, rule := range o.IgnoreFields {
		named, _ := path.Match(rule.Name, object.Name) // Decoding checked the pattern.
		if (rule.Kind == "" || rule.Kind == object.Kind) && (rule.Name == "" || named) {
			paths = append(paths, rule.Paths...)
		}
	}
	return paths
}
