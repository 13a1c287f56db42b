package helm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/unused"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// Probed returns the input's chart as one to try values on. That chart must not have been through
// Prepare, since a value may switch a subchart. Lookup is asked for made-up names, so it must not reach a cluster.
func (in Input) Probed() (unused.Chart, error) {
	prepared := in
	prepared.Chart = copyOf(in.Chart)
	if err := prepared.Prepare(); err != nil {
		return unused.Chart{}, err
	}
	elsewhere := sync.OnceValue(prepared.elsewhere)
	return unused.Chart{
		Render: in.outcome,
		Elsewhere: func(values map[string]any) (string, bool) {
			other := elsewhere()
			other.Chart = in.Chart
			return other.outcome(values)
		},
		Valid:       prepared.validator(),
		Defaults:    withSubcharts(prepared.Chart),
		Text:        TextOf(prepared.Chart),
		SwitchedOff: switchedOff(nil, in.Chart, prepared.Chart),
	}, nil
}

// probing returns the input without chance, and without DNS, which would be asked for made-up names.
func (in Input) probing() Input {
	revision := in.Revision
	in = in.Pinned()
	in.Revision, in.draw.hosts = revision, true
	return in
}

// outcome spells out all that values lead to: the subcharts in use, the lookups, and the text of every template.
func (in Input) outcome(values map[string]any) (string, bool) {
	in = in.probing()
	in.Chart, in.Values, in.SubchartNotes = copyOf(in.Chart), values, true
	var parts []string
	lookup := in.Lookup
	in.Lookup = func(query release.Ref) (map[string]any, error) {
		parts = append(parts, fmt.Sprintf("%#v", query))
		return lookup(query)
	}
	if in.Prepare() != nil {
		return "", false
	}
	out, err := Execute(in)
	if err != nil {
		return "", false
	}
	for _, c := range withDependencies(in.Chart) { // One may have nothing but CRDs.
		parts = append(parts, c.ChartFullPath())
	}
	for name, text := range out.Texts() {
		parts = append(parts, name+"\n"+text)
	}
	slices.Sort(parts)
	return strings.Join(slices.Compact(parts), "\x00"), true
}

// elsewhere returns a prepared input for an empty cluster that has every API the chart asks about.
// It is an upgrade in place of an install, or the reverse, if the chart allows that.
func (in Input) elsewhere() Input {
	in.Lookup = EmptyCluster
	for range 2 {
		in.Install = !in.Install
		if out, err := Execute(in.probing()); err == nil {
			in.APIVersions = slices.Concat(in.APIVersions, out.APIs)
			break
		}
	}
	return in
}

// validator checks values against the schemas of a prepared input, each of which it compiles once.
func (in Input) validator() func(values map[string]any) bool {
	schemas := sync.OnceValue(func() map[*Chart]*jsonschema.Schema {
		schemas := map[*Chart]*jsonschema.Schema{}
		for _, c := range withDependencies(in.Chart) {
			if c.Schema != nil && !in.SkipSchema {
				schemas[c], _ = compileSchema(c) // The render reports what is wrong.
			}
		}
		return schemas
	})
	return func(values map[string]any) bool {
		if len(schemas()) == 0 {
			return true
		}
		computed, err := in.dialect().coalesce(copyOf(in.Chart), values)
		for c, schema := range schemas() {
			if own, given := scopeOf(c).In(computed); err == nil && given && schema != nil {
				err = schema.Validate(own)
			}
		}
		return err == nil
	}
}

// copyOf returns a chart that Prepare may use up.
func copyOf(c *Chart) *Chart {
	metadata := *c.Metadata
	metadata.Dependencies = slices.Clone(metadata.Dependencies)
	for i, dependency := range metadata.Dependencies {
		metadata.Dependencies[i] = new(*dependency)
	}
	copied := &Chart{
		Metadata: &metadata, Values: diff.Clone(c.Values),
		Raw: c.Raw, Lock: c.Lock, Templates: c.Templates, Schema: c.Schema, Files: c.Files,
	}
	for _, subchart := range c.Dependencies() {
		copied.AddDependency(copyOf(subchart))
	}
	return copied
}

// scopeOf returns where a chart's values are among the release's.
func scopeOf(c *Chart) diff.Path {
	if c.IsRoot() {
		return nil
	}
	return scopeOf(c.Parent()).Child(c.Name())
}

// switchedOff returns the keys of the subcharts that Prepare has dropped.
func switchedOff(scope diff.Path, whole, prepared *Chart) (keys []diff.Path) {
	for _, dependency := range whole.Metadata.Dependencies {
		name := cmp.Or(dependency.Alias, dependency.Name)
		if kept := subchart(prepared, name); kept == nil {
			keys = append(keys, scope.Child(name))
		} else if loaded := subchart(whole, dependency.Name); loaded != nil {
			keys = append(keys, switchedOff(scope.Child(name), loaded, kept)...)
		}
	}
	return keys
}

func subchart(c *Chart, name string) *Chart {
	for _, dependency := range c.Dependencies() {
		if dependency.Name() == name {
			return dependency
		}
	}
	return nil
}
