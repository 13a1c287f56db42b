package planfile

import "github.com/kubectlrelease/kubectl-release/internal/plan"

// fieldsOf returns those of all objects and hooks, in a fixed order.
func fieldsOf(p *plan.Plan) (all []*plan.Field) {
	add := func(fields []plan.Field) {
		for i := range fields {
			all = append(all, &fields[i])
		}
	}
	for _, r := range p.Releases {
		for _, object := range r.Objects {
			add(object.Fields)
		}
		for _, hook := range r.Hooks {
			add(hook.Fields)
		}
	}
	return all
}

func encodeLists(p *plan.Plan) (lists []listV1) {
	var last *plan.List
	for i, field := range fieldsOf(p) {
		if field.List != nil && field.List != last {
			lists = append(lists, listV1{First: i, Fields: field.List.Fields, Path: field.List.Path, Items: field.List.Items})
		}
		last = field.List
	}
	return lists
}

// attachLists lets a saved plan be shown as it was when it was made. It reports whether the lists fit the plan.
func attachLists(p *plan.Plan, lists []listV1) bool {
	fields := fieldsOf(p)
	for _, saved := range lists {
		if saved.First < 0 || saved.Fields < 0 || saved.Fields > len(fields)-saved.First {
			return false
		}
		list := &plan.List{Path: saved.Path, Items: saved.Items, Fields: saved.Fields}
		for _, field := range fields[saved.First:][:saved.Fields] {
			field.List = list
		}
	}
	return true
}
