package plan

import (
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
	"github.com/kubectlrelease/kubectl-release/internal/plan/unused"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// UnusedValues are the values of a release that have no effect on its chart.
type UnusedValues struct {
	// Tried counts all of the keys.
	Tried  int           `json:"tried"`
	Unused []UnusedValue `json:"unused"`
	// LooksUp says that the chart asked the cluster for objects, and was told of none.
	LooksUp bool `json:"looksUp"`
}

// An UnusedValue has no effect while the others stay as they are.
type UnusedValue struct {
	Path   diff.Path `json:"path"`
	Source string    `json:"source"`
	// Needs are switches that are off, and with which it has one.
	Needs []diff.Path `json:"needs,omitempty"`
	// Named says that a template spells it out, so that something else may put it to use.
	Named bool `json:"named"`
}

// NewUnusedValues gives each key its source. A key may itself be a secret.
func NewUnusedValues(keys []unused.Key, values *release.Values, secrets *mask.Set) *UnusedValues {
	masked := func(path diff.Path) diff.Path {
		path = slices.Clone(path)
		for i := range path {
			path[i].Field = secrets.Name(path[i].Field)
		}
		return path
	}
	sources := indexSources(values.Sources)
	u := &UnusedValues{Tried: len(unused.Keys(values.Tree)), Unused: []UnusedValue{}}
	for _, key := range keys {
		value := UnusedValue{Path: masked(key.Path), Source: sources.of(key.Path).Place, Named: key.Named}
		for _, need := range key.Needs {
			value.Needs = append(value.Needs, masked(need))
		}
		u.Unused = append(u.Unused, value)
	}
	return u
}
