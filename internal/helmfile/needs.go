package helmfile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/suggest"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// A need is a release that another names as [[context/]namespace/]name.
type need struct {
	release.ID
	at yamlfile.Position
}

// parseNeed looks for a bare name in the namespace of the release that has the need.
func parseNeed(text string, of release.ID, defaultNamespace string) release.ID {
	parts := strings.Split(text, "/") // A context may have slashes of its own.
	id := release.ID{Name: parts[len(parts)-1], Namespace: of.Namespace}
	if len(parts) > 1 {
		id.Namespace = cmp.Or(parts[len(parts)-2], defaultNamespace)
	}
	return id
}

// inOrder resolves needs, and sorts the releases so that each follows those that it needs.
func inOrder(releases []*Release) ([]*Release, error) {
	byID, err := indexOf(releases)
	if err != nil {
		return nil, err
	}
	o := ordering{byID: byID, done: map[*Release]bool{}}
	for _, r := range releases {
		if byID[r.ID] != r {
			continue
		}
		if err := o.visit(r, nil); err != nil {
			return nil, err
		}
	}
	for i, r := range o.sorted {
		r.Needs = slices.Clone(r.Requires)
		for _, earlier := range o.sorted[:i] {
			if earlier.file < r.file && earlier.applies() && r.applies() && !slices.Contains(r.Requires, earlier.ID) {
				r.Needs = append(r.Needs, earlier.ID)
			}
		}
	}
	return o.sorted, nil
}

func (r *Release) chosen() bool  { return r.Enabled && r.Selected }
func (r *Release) applies() bool { return r.chosen() && !r.Absent }

// indexOf returns the release that counts for each ID. Of two, at most one may be chosen.
func indexOf(releases []*Release) (map[release.ID]*Release, error) {
	byID := map[release.ID]*Release{}
	for _, r := range releases {
		switch first := byID[r.ID]; {
		case first == nil, !first.Enabled, r.chosen() && !first.Selected:
			byID[r.ID] = r
		case first.chosen() && r.chosen() && (!first.Absent || !r.Absent):
			return nil, r.at.Errorf("release %s is already defined at %s; rename or remove one, or choose one file with -f",
				r.ID, first.at)
		}
	}
	return byID, nil
}

type ordering struct {
	byID   map[release.ID]*Release
	done   map[*Release]bool
	sorted []*Release
}

func (o *ordering) visit(r *Release, trail []string) error {
	if o.done[r] {
		return nil
	}
	trail = append(trail, r.ID.String())
	for _, n := range r.needs {
		needed := o.byID[n.ID]
		switch start := slices.Index(trail, n.ID.String()); {
		case needed == nil && r.applies():
			var names []string
			for id := range o.byID {
				names = append(names, id.String())
			}
			return n.at.Errorf("%s needs %s, which the helmfile does not have.%s",
				r.Name, n.ID, suggest.DidYouMean(n.ID.String(), slices.Sorted(slices.Values(names))))
		case needed == nil, !needed.Enabled, !r.Enabled, needed.Absent && !r.Absent:
			continue
		case start >= 0:
			return n.at.Errorf("needs form a cycle: %s → %s; remove one of them", strings.Join(trail[start:], " → "), n.ID)
		}
		if err := o.visit(needed, trail); err != nil {
			return err
		}
		for _, id := range append(slices.Clip(needed.Requires), needed.ID) {
			if !slices.Contains(r.Requires, id) {
				r.Requires = append(r.Requires, id)
			}
		}
	}
	o.done[r] = true
	o.sorted = append(o.sorted, r)
	return nil
}
