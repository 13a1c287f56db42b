package plan

import (
	"slices"
	"strings"
)

// Whole reports whether a plan that was read from a file has all that Build gives
// a plan, and that its views rely on.
func (p *Plan) Whole() bool {
	for i := range p.Releases {
		r := &p.Releases[i]
		fields := slices.Concat(r.Values, r.Computed)
		for _, o := range r.Objects {
			fields = append(fields, o.Fields...)
		}
		for _, hook := range r.Hooks {
			fields = append(fields, hook.Fields...)
		}
		if r.Blocked != (r.Count(Blocker) > 0) ||
			slices.ContainsFunc(fields, func(f Field) bool { return len(f.Path) == 0 }) ||
			slices.ContainsFunc(r.Findings, func(f Finding) bool { return strings.TrimSpace(f.Message) == "" }) ||
			slices.ContainsFunc(r.Impact, func(i Impact) bool { return strings.TrimSpace(i.Message) == "" }) {
			return false
		}
	}
	return true
}
