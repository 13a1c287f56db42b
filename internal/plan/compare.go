package plan

import (
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// Compared returns how a document differs from its counterpart, which may be nil.
func Compared(document release.Document, before map[string]any) *ObjectFacts {
	o := &ObjectFacts{Ref: document.Ref, Stored: before, Desired: document.Object}
	if o.Changes = diff.Trees(writable(before), writable(document.Object)); before == nil {
		o.Changes = Addition(writable(document.Object))
	}
	return o
}

// ChartChange returns the charts of two revisions, of which either may be nil.
func ChartChange(from, to *release.Revision) (c Chart) {
	if from != nil {
		c.Name, c.From = from.Chart.Name, from.Chart.Version
	}
	if to != nil {
		if c.Name != to.Chart.Name {
			c.FromName = c.Name
		}
		c.Name, c.To = to.Chart.Name, to.Chart.Version
	}
	if c.FromName == "" {
		c.Step = chartStep(c.From, c.To)
	}
	if from != nil && to != nil && from.Helm != to.Helm {
		c.FromHelm, c.ToHelm = from.Helm, to.Helm
	}
	return c
}

// Addition returns the changes that show a new object, less what its Ref tells.
func Addition(object map[string]any) []diff.Change {
	shown := diff.Clone(object)
	diff.DropNulls(shown)
	delete(shown, "apiVersion")
	delete(shown, "kind")
	metadata, _ := shown["metadata"].(map[string]any)
	delete(metadata, "name")
	delete(metadata, "namespace")
	if len(metadata) == 0 {
		delete(shown, "metadata")
	}
	return diff.Trees(nil, shown)
}

// Counterparts returns, for each document of base, its object in other or nil.
// Those whose names are generated are paired by template and kind.
func Counterparts(base, other []release.Document) []map[string]any {
	paired := make([]map[string]any, len(base))
	free := slices.Clone(other)
	for _, alike := range []func(a, b release.Document) bool{
		func(a, b release.Document) bool { return a.Ref == b.Ref },
		func(a, b release.Document) bool { return a.Kind == b.Kind && a.Template == b.Template },
	} {
		for i, document := range base {
			if paired[i] != nil {
				continue
			}
			if n := slices.IndexFunc(free, func(d release.Document) bool { return alike(document, d) }); n >= 0 {
				paired[i] = free[n].Object
				free = slices.Delete(free, n, n+1)
			}
		}
	}
	return paired
}

// Differences holds changes by the object that they were found in.
type Differences map[release.Ref][]diff.Change

// Differ returns how the counterparts of base differ between two renders. An
// object that either lacks is left out.
func Differ(base, first, second []release.Document) Differences {
	found := Differences{}
	from, to := Counterparts(base, first), Counterparts(base, second)
	for i, document := range base {
		if from[i] == nil || to[i] == nil {
			continue
		}
		if changes := diff.Trees(writable(from[i]), writable(to[i])); len(changes) > 0 {
			found[document.Ref] = append(found[document.Ref], changes...)
		}
	}
	return found
}

// SameShape reports whether every object of each side has a counterpart.
func SameShape(a, b []release.Document) bool {
	unpaired := func(object map[string]any) bool { return object == nil }
	return len(a) == len(b) && !slices.ContainsFunc(Counterparts(a, b), unpaired)
}
