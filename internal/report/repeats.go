package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// A repeat is one change to a label or an annotation that several objects share.
type repeat struct {
	// section is "labels" or "annotations".
	section string
	field   plan.Field
	// objects holds the indexes of those that have it.
	objects map[int]bool
}

// repeatKey tells the changes that are the same apart from their place, or
// returns "" for one that must be seen in its place.
func repeatKey(o plan.Object, f plan.Field) string {
	section := metadataSection(f.Path)
	if o.Action != plan.Update || f.Drift || section == "" {
		return ""
	}
	return fmt.Sprintf("%q %q %s %#v %#v", section, f.Path.LastField(), f.Op, f.From, f.To)
}

// metadataSection returns "labels" for the path of a label, "annotations" for that
// of an annotation, and else "".
func metadataSection(path diff.Path) string {
	n := len(path)
	if n >= 3 && path[n-3].Field == "metadata" && (path[n-2].Field == "labels" || path[n-2].Field == "annotations") {
		return path[n-2].Field
	}
	return ""
}

// separateRepeats returns the changes that recur across objects, and the objects
// without them.
func separateRepeats(objects []plan.Object) (repeats []*repeat, rest []plan.Object) {
	byKey := map[string]*repeat{}
	for i, o := range objects {
		for _, f := range o.Fields {
			key := repeatKey(o, f)
			if key == "" {
				continue
			}
			if byKey[key] == nil {
				section := metadataSection(f.Path)
				f.Path = diff.Fields(section, f.Path.LastField())
				byKey[key] = &repeat{section: section, field: f, objects: map[int]bool{}}
				repeats = append(repeats, byKey[key])
			}
			byKey[key].objects[i] = true
		}
	}
	rest = slices.Clone(objects)
	for i, o := range objects {
		rest[i].Fields = slices.DeleteFunc(slices.Clone(o.Fields), func(f plan.Field) bool {
			shared := byKey[repeatKey(o, f)]
			return shared != nil && len(shared.objects) > 1
		})
	}
	return slices.DeleteFunc(repeats, func(r *repeat) bool { return len(r.objects) < 2 }), rest
}

// repeatRows shows each repeat once, and folds below them every object that has
// any, in full.
func repeatRows(r *plan.Release, repeats []*repeat, rest []plan.Object) []Row {
	if len(repeats) == 0 {
		return nil
	}
	head := Marked(Changed.Of("~"), Strong.Of("In several objects"))
	slices.SortStableFunc(repeats, func(a, b *repeat) int { return strings.Compare(b.section, a.section) })
	for i, shared := range repeats {
		if i == 0 || shared.section != repeats[i-1].section {
			head.Children = append(head.Children, Line(Faint.Of(shared.section+":")))
		}
		note := Faint.Of("in " + Count(len(shared.objects), "object"))
		head.Children = append(head.Children, Indented(2, fieldRows(shared.field, note))...)
	}

	var places []Row
	var only int
	for i, o := range r.Objects {
		if len(rest[i].Fields) == len(o.Fields) {
			continue
		}
		o.Fields = slices.DeleteFunc(slices.Clone(o.Fields), func(f plan.Field) bool {
			return slices.ContainsFunc(rest[i].Fields, func(own plan.Field) bool { return own.Path.Is(f.Path) })
		})
		places = append(places, withFields(ObjectLine(r, o), o.Fields, false))
		if len(rest[i].Fields) == 0 {
			only++
		}
	}
	label := Count(len(places), "object")
	if only > 0 {
		label += fmt.Sprintf(", %d with no other change", only)
	}
	head.Children = append(head.Children, gap(0, label, places))
	Indented(2, head.Children)
	return []Row{head}
}
