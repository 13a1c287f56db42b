package manifest

import (
	"cmp"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// enums holds the words that a value of each of these types may be.
var enums = map[reflect.Type][]string{
	reflect.TypeFor[State]():                   {"present", "absent"},
	reflect.TypeFor[release.Occasion]():        {"before-apply", "after-apply", "before-uninstall", "after-uninstall"},
	reflect.TypeFor[release.HelmVersion]():     {"3", "4"},
	reflect.TypeFor[release.CRDPolicy]():       {"create", "update", "skip"},
	reflect.TypeFor[release.DriftPolicy]():     {"repair", "report", "ignore"},
	reflect.TypeFor[release.ImmutablePolicy](): {"block", "recreate"},
}

// decodeSpecial decodes the types for which their tags do not say enough.
func (d *decoder) decodeSpecial(key string, node *yaml.Node, target any) (special bool) {
	has := func(name string) bool { return slices.Contains(keysIn(node), name) }
	switch target := target.(type) {
	case custom:
		target.decode(d, key, node)
	case *release.Path:
		d.path(key, node, target)
	case *release.PatchText:
		d.patchText(key, node, target)
	case *release.PostRenderer:
		d.postRenderer(key, node, target)
	case *release.IgnoreRule:
		d.ignoreRule(key, node, target)
	case *release.Patch:
		if d.fields(key, node, target); has("patch") == has("path") {
			d.reject(node, "%s needs either patch or path", key)
		}
		d.patchesAt[target.Path] = d.at(node)
	case *release.WaitFor:
		if d.fields(key, node, target); !has("kind") || !has("name") {
			d.reject(node, "%s needs a kind and a name", key)
		}
	default:
		return false
	}
	return true
}

func (d *decoder) path(key string, node *yaml.Node, p *release.Path) {
	var written string
	if d.decode(key, node, &written); written != "" {
		*p = release.Path(yamlfile.FromDir(d.dir(), written))
	}
}

func (d *decoder) patchText(key string, node *yaml.Node, p *release.PatchText) {
	if strings.Contains(node.Value, "${var.") { // Text is parsed first, so that no variable becomes structure.
		// The blank lines give its parts their lines in the file.
		documents, err := yamlfile.Parse(d.file, []byte(strings.Repeat("\n", node.Line)+node.Value))
		if err != nil || len(documents) != 1 {
			d.add(cmp.Or[error](err, d.at(node).Errorf("a patch with variables must be one YAML document")))
			return
		}
		node = documents[0]
	}
	node, ok := d.expandAll(key, node)
	if !ok {
		return
	}
	text := []byte(node.Value)
	if node.Kind != yaml.ScalarNode {
		node.Style = 0               // kustomize takes whatever starts with [ for JSON.
		text, _ = yaml.Marshal(node) // It was parsed from YAML.
	}
	*p = release.PatchText(text)
}

func (d *decoder) postRenderer(key string, node *yaml.Node, p *release.PostRenderer) {
	*p = release.PostRenderer{Dir: d.dir()}
	if d.fields(key, node, p); p.Command == "" && len(node.Content) > 0 {
		d.reject(node, "%s needs a command", key)
	}
	if strings.ContainsAny(p.Command, `/\`) {
		p.Dir, _ = filepath.Abs(p.Dir) // Without it, the program is not found, and that is reported.
		p.Command = yamlfile.FromDir(p.Dir, p.Command)
	}
}

// ignoreRule also takes one path, which holds for every object.
func (d *decoder) ignoreRule(key string, node *yaml.Node, r *release.IgnoreRule) {
	if node.Kind == yaml.ScalarNode {
		r.Paths = make([]diff.Path, 1)
		d.decode(key, node, &r.Paths[0])
		return
	}
	d.fields(key, node, r)
	if len(r.Paths) == 0 {
		d.reject(node, "%s needs paths, such as [spec.replicas]", key)
	}
	if _, err := path.Match(r.Name, ""); err != nil {
		d.reject(node, "name %q is not a valid pattern", r.Name)
	}
}
