package helmfile

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// maxRounds is how often a release's fields are rendered, since one may use another.
const maxRounds = 6

// fillIn renders the templates that a release's fields still hold.
func (d *definition) fillIn() error {
	d.Chart = cmp.Or(d.state.Chart, d.Chart, d.Directory)
	f := filler{definition: d, data: sync.OnceValue(d.data)}
	for range maxRounds {
		f.text("name", &d.Name)
		f.text("namespace", &d.releaseKeys.Namespace)
		f.text("chart", &d.Chart)
		f.text("version", &d.Version)
		for name, value := range d.Labels {
			f.text("labels", &value)
			d.Labels[name] = value
		}
	}
	if own := d.Name + d.releaseKeys.Namespace + d.Chart + d.Version; f.err == nil && strings.Contains(own, "{{") {
		return d.where("name").Errorf("its name, namespace, chart and version are defined by each other")
	}
	f.flag("installedTemplate", d.InstalledTemplate, &d.Installed)
	f.flag("waitTemplate", d.WaitTemplate, &d.Wait)
	f.flag("verifyTemplate", d.VerifyTemplate, &d.Verify)
	for i := range d.ValuesTemplate {
		f.tree(&d.ValuesTemplate[i])
	}
	d.Values = slices.Concat(d.ValuesTemplate, d.Values)
	for _, entries := range [][]yaml.Node{d.Values, d.Secrets, d.Needs} {
		for i := range entries {
			f.scalar(&entries[i])
		}
	}
	f.assignments("setTemplate", d.SetTemplate)
	f.assignments("setStringTemplate", d.SetStringTemplate)
	// The fields have seen its own namespace, and its files see this one.
	d.releaseKeys.Namespace = cmp.Or(d.overriddenNamespace(), d.releaseKeys.Namespace)
	return f.err
}

// A filler renders fields in place, and keeps the first error.
type filler struct {
	*definition
	data func() *releaseData
	err  error
}

func (f *filler) render(at yamlfile.Position, field *string) {
	if f.err == nil && strings.Contains(*field, "{{") {
		data := f.data()
		data.Release = f.info()
		data.Release.Labels = f.writtenLabels()
		*field, f.err = f.evaluator.renderField(*field, at, f.state.site(), data)
	}
}

func (f *filler) text(key string, field *string) {
	if strings.Contains(*field, "{{") {
		f.render(f.where(key), field)
	}
}

func (f *filler) scalar(entry *yaml.Node) { f.render(f.at(entry), &entry.Value) }

func (f *filler) flag(key, template string, field **bool) {
	if template == "" {
		return
	}
	f.text(key, &template)
	var value bool
	if yaml.Unmarshal([]byte(template), &value) != nil {
		f.err = cmp.Or[error](f.err, f.where(key).Errorf("%s gives %q; it must give true or false", key, template))
	}
	*field = &value
}

// tree renders values as helmfile does: as one text, in which a template stands in quotes.
func (f *filler) tree(entry *yaml.Node) {
	if entry.Kind == yaml.ScalarNode || f.err != nil {
		return
	}
	at := f.at(entry)
	tree, err := stateValues(at.File, f.restored(entry))
	written, _ := toYAML(tree) // It was parsed from YAML.
	if f.err = err; !strings.Contains(written, "{{") {
		return
	}
	f.render(at, &written)
	documents, err := yamlfile.Parse(at.File, []byte(written))
	if fault, located := errors.AsType[*yamlfile.Error](err); located {
		f.err = cmp.Or[error](f.err, at.Errorf("once rendered, %s", fault.Message))
	} else if len(documents) > 0 {
		*entry = *renumbered(documents[0], func(int) int { return entry.Line })
	}
}

func (f *filler) assignments(key string, entries []setKeys) {
	for i := range entries {
		set := &entries[i]
		f.text(key, &set.Name)
		f.text(key, &set.Value)
		f.text(key, &set.File)
		for n := range set.Values {
			f.text(key, &set.Values[n])
		}
	}
}
