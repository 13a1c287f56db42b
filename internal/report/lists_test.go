package report_test

import (
	"strings"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// inList returns the fields of a list that keeps its length, as a plan has them.
func inList(from, to []any) []plan.Field {
	all := fields(tree{"rules": from}, tree{"rules": to})
	list := &plan.List{Path: diff.Fields("rules"), Items: from, Fields: len(all)}
	for i := range all {
		all[i].List = list
	}
	return all
}

func TestAListThatKeepsItsLengthIsMatchedToo(t *testing.T) {
	pods, nodes := rule("pods", "get"), rule("nodes", "list")
	wantText(t, fieldsShown(inList([]any{pods, nodes}, []any{nodes, rule("pods", "get", "delete")})...), `
  rules:
~   - {apiGroups: [""], resources: [pods], verbs: [get, delete]}   # moved from item 0 to 1
  rules[1]:   # apiGroups: [""], resources: [pods]
    verbs:
      - get
+     - delete
`)
}

func TestAListStaysByPositionUnlessItsFieldsTellAll(t *testing.T) {
	for name, spoil := range map[string]func([]plan.Field) []plan.Field{
		"a field is left out": func(all []plan.Field) []plan.Field { return all[1:] },
		"one has drifted":     func(all []plan.Field) []plan.Field { all[0].Drift = true; return all },
		"it is another list":  func(all []plan.Field) []plan.Field { all[0].From = "x"; return all },
	} {
		pods, nodes := rule("pods", "get"), rule("nodes", "list")
		got := text(t, fieldsShown(spoil(inList([]any{pods, nodes}, []any{nodes, pods}))...))
		if !strings.HasPrefix(got, "  rules[0]:\n") || strings.Contains(got, "moved") {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}
