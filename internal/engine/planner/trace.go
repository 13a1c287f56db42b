package planner

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// Trace returns the part of a release's plan that one changed value brings about.
// It finds that by rendering with the one change undone.
func (p *Proposal) Trace(id release.ID, value diff.Path) (*plan.Release, error) {
	i := slices.IndexFunc(p.releases, func(r *planned) bool { return r.ID == id && r.rendering != nil })
	if i < 0 {
		return nil, errors.New("this plan was not rendered here, as a revert's or a saved one is not")
	}
	var traced *plan.Release
	err := parallel.Guarded(func() error {
		effects, err := p.releases[i].effectsOf(value)
		traced = p.Plan.Release(id).Only(effects)
		return err
	})
	return traced, p.releases[i].cluster.Secrets.Error(err)
}

func (p *planned) effectsOf(value diff.Path) (map[release.Key][]diff.Path, error) {
	r := p.rendering
	r.tracing.Lock()
	defer r.tracing.Unlock()
	in := r.again()
	in.Values = valuesWithout(&p.Facts, value)

	// The value may switch a subchart on or off, which takes a fresh chart. That of a record has none.
	request := r.found
	if !p.goal.Chart.Deployed {
		request = new(charts.RequestFor(p.goal.Spec, r.reader(r.lookups.answer)))
		request.Deployed = &r.revision.Chart
	}
	if request != nil {
		loaded, err := p.request.Charts.Load(*request)
		if err != nil {
			return nil, err
		}
		in.Chart = loaded.Chart
		if err := in.Prepare(); err != nil {
			return nil, err
		}
	}
	revision, err := helm.Render(in)
	if err != nil {
		return nil, fmt.Errorf("without this change the chart does not render: %w", err)
	}
	without, err := p.history.Parser.Open(revision.Record)
	if err != nil {
		return nil, err
	}

	effects := map[release.Key][]diff.Path{}
	with, others := r.revision.Documents(), without.Documents()
	for ref, changes := range plan.Differ(with, others, with) {
		for _, change := range plan.Unexplained(changes, p.generated[ref]) {
			effects[p.known.locate(ref).Key()] = append(effects[p.known.locate(ref).Key()], change.Path)
		}
	}
	for _, sides := range [][2][]release.Document{{with, others}, {others, with}} {
		for _, document := range sides[0] {
			if !slices.ContainsFunc(sides[1], func(d release.Document) bool { return d.Ref == document.Ref }) {
				effects[p.known.locate(document.Ref).Key()] = []diff.Path{nil}
			}
		}
	}
	return effects, nil
}

// valuesWithout returns the new values with one key as it was before. A list is
// one value to Helm, so it starts from the list in use.
func valuesWithout(f *plan.Facts, value diff.Path) map[string]any {
	before, wasSet := value.In(f.OldValues)
	now, isSet := value.In(f.NewValues)
	if !wasSet && !isSet || wasSet && isSet && diff.Equal(before, now) { // The default changed.
		before, _ = value.In(f.Defaults.Old)
		return withValue(f.NewValues, f.Defaults.New, value, before, true).(map[string]any)
	}
	return withValue(f.NewValues, f.Defaults.New, value, before, wasSet).(map[string]any)
}

// withValue returns a copy of tree with the part at path set, or else removed.
func withValue(tree, defaults any, path diff.Path, value any, set bool) any {
	step := path[0]
	if tree == nil && step.IsItem {
		tree = defaults
	}
	child, exists := step.In(tree)
	if len(path) > 1 {
		below, _ := step.In(defaults)
		value, set = withValue(child, below, path[1:], value, set), true
	}
	if step.IsItem {
		items, _ := tree.([]any)
		i := slices.IndexFunc(items, func(item any) bool { return diff.Equal(item, child) })
		switch {
		case !exists:
			return append(slices.Clip(items), value)
		case !set || value == nil:
			return slices.Concat(items[:i], items[i+1:])
		default:
			return slices.Concat(items[:i], []any{value}, items[i+1:])
		}
	}
	fields, _ := tree.(map[string]any)
	changed := map[string]any{}
	maps.Copy(changed, fields)
	changed[step.Field] = value
	if !set {
		delete(changed, step.Field)
	}
	return changed
}
