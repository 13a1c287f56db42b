package helmfile

import (
	"cmp"
	"errors"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// releasesOf returns a state's own releases.
func (l *loader) releasesOf(s *state, selectors []selector) (releases []*Release, _ error) {
	listed := yamlfile.Child(s.root, "releases")
	if listed == nil {
		return nil, nil
	}
	locked, err := readLock(s)
	if err != nil {
		return nil, err
	}
	var errs []error
	for _, entry := range listed.Content {
		d, err := l.define(s, entry)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		r, err := d.release(selectors)
		if err == nil && r.Enabled {
			err = d.complete(r, locked)
		}
		releases, errs = append(releases, r), append(errs, err)
	}
	return releases, joinDistinct(errs)
}

// joinDistinct tells a fault once, although each release that inherits it has met it.
func joinDistinct(errs []error) error {
	seen := map[string]bool{}
	return errors.Join(slices.DeleteFunc(errs, func(err error) bool {
		if err == nil || seen[err.Error()] {
			return true
		}
		seen[err.Error()] = true
		return false
	})...)
}

func (l *loader) define(s *state, entry *yaml.Node) (_ *definition, err error) {
	if entry.Kind != yaml.MappingNode {
		return nil, l.at(entry).Errorf("a release must be a map of keys, with a name and a chart")
	}
	d := &definition{loader: l, state: s}
	if d.node, err = l.inherited(s, entry); err != nil {
		return nil, err
	}
	if err := l.decode(d.node, &d.releaseKeys); err != nil {
		return nil, err
	}
	return d, d.fillIn()
}

// release returns all that says whether the release is meant, and where it is.
func (d *definition) release(selectors []selector) (_ *Release, err error) {
	r := &Release{at: d.where("name"), contextAt: d.where("kubeContext"), file: d.files}
	r.context = d.state.context(d.Environment, d.KubeContext)
	defaultNamespace := d.defaultNamespace(r.context)
	r.ID = release.ID{Name: d.Name, Namespace: cmp.Or(d.releaseKeys.Namespace, defaultNamespace)}
	r.Absent, r.Options = d.Installed != nil && !*d.Installed, release.DefaultOptions()
	r.Pin = release.Pin{Release: r.ID, Chart: d.Chart, Text: d.Version}
	r.Pin.At, r.Pin.NamedAt = d.where("version").String(), r.at.String()
	r.Selected = selects(selectors, d.allLabels())
	for i := range d.Needs {
		r.needs = append(r.needs, need{parseNeed(d.Needs[i].Value, r.ID, defaultNamespace), d.at(&d.Needs[i])})
	}
	if r.Enabled, err = d.enabled(); err != nil || !r.Enabled {
		return r, err
	}
	if err := r.ID.Check(); err != nil {
		return r, r.at.Errorf("%v", err)
	}
	return r, nil
}

// complete gives a release its options, commands, chart and values. What concerns only its chart
// and values is no fault until they are read, so that it can still be looked at or removed.
func (d *definition) complete(r *Release, locked *lock) error {
	arguments, err := d.setOptions(&r.Spec)
	if err != nil {
		return err
	}
	if err := d.setCommands(&r.Spec); err != nil {
		return err
	}
	if r.Selected && !r.Absent {
		d.warnOfMissingFiles()
	}
	c := &content{definition: d, id: r.ID, file: r.file, arguments: arguments}
	r.Content = c
	if !r.Absent {
		refused, chartFault := refusals[releaseKeys](d.loader, d.node), d.setChart(&r.Spec, c, locked)
		c.fault = errors.Join(refused, chartFault, d.setPatches(&r.Spec))
		if chartFault != nil {
			r.Pin.Fault = chartFault.Error()
		}
		if _, declared := d.repository(release.Located(d.Chart, false).RepositoryName); declared && locked != nil {
			r.Pin.HeldBy = locked.path
		}
	}
	return nil
}

// warnOfMissingFiles looks for the values files now, since they are read after the warnings are returned.
func (d *definition) warnOfMissingFiles() {
	if handler := cmp.Or(d.MissingFileHandler, d.state.MissingFileHandler); handler == "Warn" {
		for _, entry := range slices.Concat(d.Values, d.Secrets) {
			if entry.Kind == yaml.ScalarNode {
				_, _ = d.expand(d.state.dir, d.ValuesPathPrefix+entry.Value, d.at(&entry), handler) // Reading reports faults.
			}
		}
	}
}
