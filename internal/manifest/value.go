package manifest

import (
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/vals"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// A Value is a scalar, which may hold variables, or a reference. It is resolved
// only when it is needed. The zero Value is not set.
type Value struct {
	At        yamlfile.Position
	Scalar    *yaml.Node
	Reference *Reference

	// fault is why a variable has no value, for whatever uses it to report.
	fault error
}

// A Reference stands for a string that is kept outside the manifest.
type Reference struct {
	Origin
	Env       string       `yaml:"env" doc:"An environment variable. Unset or empty is an error, unless there is a default."`
	File      release.Path `yaml:"file" doc:"A file's whole content."`
	Sops      release.Path `yaml:"sops" doc:"A file that sops decrypts. Always sensitive."`
	Key       string       `yaml:"key" doc:"With sops: the path of one value in the file. Absent: the whole file."`
	Secret    *KeyRef      `yaml:"secretKeyRef" doc:"A key of a Secret. Always sensitive."`
	Vals      string       `yaml:"vals" doc:"A reference such as ref+vault://kv/app#/token, which the vals program resolves. Always sensitive."`
	Default   string       `yaml:"default" doc:"What to use if the source is missing."`
	Sensitive bool         `yaml:"sensitive" doc:"Mask the value wherever it lands."`

	// readVals runs vals once, however often the reference is used.
	readVals func() (string, error)
}

var referenceKinds = []string{"env", "file", "sops", "secretKeyRef", "vals"}

func (v *Value) decode(d *decoder, key string, node *yaml.Node) {
	*v = Value{At: d.at(node)}
	if node.Kind == yaml.ScalarNode {
		d.checkVars(node)
		v.Scalar = node
		return
	}
	var kinds int
	for _, name := range keysIn(node) {
		if slices.Contains(referenceKinds, name) {
			kinds++
		}
	}
	if kinds != 1 {
		advice := "lists and maps go under values"
		if d.readingVars {
			advice = "write a list or a map as {value: …}"
		}
		d.fail(v.At, "%s must be a single value, or a reference with one of env, file, sops, secretKeyRef and vals; %s",
			key, advice)
		return
	}
	r := &Reference{}
	faults := len(d.faults)
	switch d.fields(key, node, r); {
	case len(d.faults) > faults:
	case r.has("key") && !r.has("sops"):
		d.fail(r.At("key"), "key goes with sops only")
	case r.has("secretKeyRef") && (r.Secret == nil || r.Secret.Name == "" || r.Secret.Key == ""):
		d.fail(r.At("secretKeyRef"), "secretKeyRef needs a name and a key")
	case r.has("vals") && !vals.HasReference(r.Vals):
		d.fail(r.At("vals"), "vals needs a reference such as ref+vault://kv/app#/token")
	case r.has("vals") && r.has("default"):
		d.fail(r.At("default"), "default does not go with vals, which does not tell a missing value from a failure")
	case r.has("vals"):
		dir := d.dir()
		r.readVals, v.Reference = sync.OnceValues(func() (string, error) { return readVals(dir, r.Vals) }), r
	case r.Env == "" && r.File == "" && r.Sops == "" && r.Secret == nil:
		d.fail(v.At, "the reference of %s is empty", key)
	default:
		v.Reference = r
	}
}

// Assignments are the entries of a set map, in the order written.
type Assignments []Assignment

// An Assignment gives a value to a key in Helm's path grammar.
type Assignment struct {
	Key string
	Value
}

func (a *Assignments) decode(d *decoder, key string, node *yaml.Node) {
	d.eachKey(key, node, func(name, value *yaml.Node) {
		entry := Assignment{Key: name.Value}
		entry.Value.decode(d, name.Value, value)
		*a = append(*a, entry)
	})
}
