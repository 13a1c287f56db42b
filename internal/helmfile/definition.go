package helmfile

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// A definition is one release of a state, with all that it inherits.
type definition struct {
	releaseKeys
	*loader
	state *state
	node  *yaml.Node
}

func (d *definition) where(key string) yamlfile.Position { return d.atKey(d.node, key) }

// releaseData is what the fields and the values files of a release are rendered with.
type releaseData struct {
	Environment environment
	Release     releaseInfo
	Values      map[string]any
	StateValues *map[string]any
	// These are set only where the command line or the state overrides those of all releases.
	KubeContext, Namespace, Chart string
}

type releaseInfo struct {
	Name, Namespace     string
	Labels              map[string]string
	Chart, ChartVersion string
	KubeContext         string
}

func (d *definition) data() *releaseData {
	s, shared := d.state, d.stateData(d.state.scope)
	return &releaseData{
		Environment: shared.Environment, Values: shared.Values, StateValues: shared.StateValues,
		KubeContext: s.KubeContext, Namespace: d.overriddenNamespace(), Chart: s.Chart,
		Release: d.info(),
	}
}

func (d *definition) info() releaseInfo {
	return releaseInfo{
		Name: d.Name, Namespace: d.releaseKeys.Namespace, Labels: d.allLabels(),
		Chart: d.Chart, ChartVersion: d.Version,
		KubeContext: cmp.Or(d.state.KubeContext, d.KubeContext, d.state.HelmDefaults.KubeContext),
	}
}

func (d *definition) overriddenNamespace() string {
	return cmp.Or(d.Settings.Namespace, d.state.Namespace)
}

// writtenLabels returns what the templates in its fields see. The common labels win over its own.
func (d *definition) writtenLabels() map[string]string {
	labels := map[string]string{}
	maps.Copy(labels, d.Labels)
	maps.Copy(labels, d.state.CommonLabels)
	return labels
}

// allLabels returns what selectors, files and hooks see.
func (d *definition) allLabels() map[string]string {
	labels := d.writtenLabels()
	labels["name"], labels["namespace"], labels["chart"] = d.Name, d.releaseKeys.Namespace, path.Base(d.Chart)
	return labels
}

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

// enabled reports whether the release's condition holds, if it has one.
func (d *definition) enabled() (bool, error) {
	if d.Condition == "" {
		return true, nil
	}
	owner, isSwitch := strings.CutSuffix(d.Condition, ".enabled")
	if !isSwitch {
		return false, d.where("condition").Errorf("a condition must end in .enabled, as in %s.enabled", d.Name)
	}
	found, _ := diff.Fields(strings.Split(owner, ".")...).In(d.state.values())
	fields, isMap := found.(map[string]any)
	if !isMap {
		return false, d.where("condition").Errorf("the state values have no map %s for this condition; define it", owner)
	}
	return fields["enabled"] == true, nil
}
