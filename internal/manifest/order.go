package manifest

import (
	"slices"
	"strings"
)

// order resolves needs, and sorts the releases so that each follows those it
// needs and otherwise keeps its place in the file.
func (d *decoder) order(m *Manifest) {
	var sorted []Release
	done := map[*Release]bool{}
	var trail []*Release

	var visit func(r *Release)
	visit = func(r *Release) {
		if done[r] {
			return
		}
		trail = append(trail, r)
		for _, written := range r.Needs {
			need := d.resolveNeed(m, r, written)
			if need == nil || !need.Enabled {
				continue
			}
			if start := slices.Index(trail, need); start >= 0 {
				d.fail(written.At, "needs form a cycle: %s; remove one of them", cycle(trail[start:]))
				continue
			}
			visit(need)
			for _, id := range append(slices.Clip(need.After), need.ID()) {
				if !slices.Contains(r.After, id) {
					r.After = append(r.After, id)
				}
			}
		}
		trail = trail[:len(trail)-1]
		done[r] = true
		sorted = append(sorted, *r)
	}
	for i := range m.Releases {
		if r := &m.Releases[i]; r.Enabled {
			visit(r)
		} else {
			m.Disabled = append(m.Disabled, *r)
		}
	}
	m.Releases = sorted
}

// resolveNeed finds a needed release. A bare name prefers r's own namespace.
func (d *decoder) resolveNeed(m *Manifest, r *Release, written Located) *Release {
	need, err := m.Find(written.Text)
	if err != nil {
		if neighbour, _ := m.Find(r.Namespace + "/" + written.Text); neighbour != nil {
			need, err = neighbour, nil
		}
	}
	switch {
	case err != nil && m.OnlyIn(written.Text) != nil: // As for one that is disabled.
	case err != nil:
		d.fail(written.At, "needs: %v", err)
	case need.Enabled && need.State == Absent && r.State == Present:
		d.fail(written.At, "%s needs %s, whose state is absent; remove the need, or keep the release", r.Name, need.Name)
	}
	return need
}

func cycle(releases []*Release) string {
	var b strings.Builder
	for _, r := range releases {
		b.WriteString(r.Name + " → ")
	}
	return b.String() + releases[0].Name
}
