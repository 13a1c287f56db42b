package report

import (
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// joinLists turns the fields that address a list's items by index into one change of
// that list, so that its items can be matched anew.
func joinLists(fields []plan.Field) []plan.Field {
	var joined []plan.Field
	for len(fields) > 0 {
		n := 1
		for fields[0].List != nil && n < len(fields) && fields[n].List == fields[0].List {
			n++
		}
		if whole, ok := joinList(fields[:n]); ok {
			joined = append(joined, whole)
		} else {
			joined = append(joined, fields[:n]...)
		}
		fields = fields[n:]
	}
	return joined
}

// joinList needs all of a list's fields: without one, a changed item could pass for moved.
func joinList(fields []plan.Field) (whole plan.Field, ok bool) {
	list := fields[0].List
	if list == nil || list.Fields != len(fields) {
		return whole, false
	}
	changes := make([]diff.Change, len(fields))
	for i, f := range fields {
		if f.Drift { // Each names its own manager.
			return whole, false
		}
		changes[i] = f.Change
	}
	after, ok := diff.Patch(list.Path, list.Items, changes)
	whole.Change = diff.Change{Path: list.Path, Op: diff.OpChange, From: list.Items, To: after}
	return whole, ok && wholePart(&whole).itemParts() != nil
}
