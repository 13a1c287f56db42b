package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

type tree = map[string]any

func fields(from, to tree) []plan.Field {
	var all []plan.Field
	for _, change := range diff.Trees(from, to) {
		all = append(all, plan.Field{Change: change})
	}
	return all
}

func values(from, to tree) []report.Row {
	return report.Values(&plan.Release{Values: fields(from, to)})
}

func text(t rapid.TB, rows []report.Row) string {
	t.Helper()
	var out strings.Builder
	if err := (report.Printer{Out: &out, Theme: &report.Theme{}}).Rows(rows); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func numbered(lines int) string {
	var b strings.Builder
	for i := range lines {
		fmt.Fprintln(&b, "line", i)
	}
	return b.String()
}

func TestValues(t *testing.T) {
	tests := []struct {
		name     string
		from, to tree
		want     string
	}{
		{"keys share their parent", tree{"a": tree{"b": 1.0}}, tree{"a": tree{"c": true}}, `
  a:
-   b: 1
+   c: true
`},
		{"a type", tree{"a": 1.0, "b": nil}, tree{"a": "1", "b": "null"}, `
- a: 1
+ a: "1"
- b: null
+ b: "null"
`},
		{"a new item starts with its name", tree{"env": []any{}}, tree{"env": []any{tree{"a": "b", "name": "A"}}}, `
  env:
+   - name: A
+     a: b
`},
		{"trailing space", tree{"a": "x\n"}, tree{"a": "x \n"}, `
  a: |
-   x
+   x·
`},
		{"a key that is a star", tree{"*": tree{}, "b": tree{}}, tree{"*": tree{"x": 1.0}, "b": tree{"z": 1.0}}, `
  "*":
+   x: 1
  b:
+   z: 1
`},
		{"a long text", tree{"a": numbered(20)}, tree{"a": strings.Replace(numbered(20), "line 10", "edited", 1)}, `
  a: |
    ⋯ 8 unchanged lines
    line 8
    line 9
-   line 10
+   edited
    line 11
    line 12
    ⋯ 7 unchanged lines
`},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if d := cmp.Diff(tt.want, "\n"+text(t, values(tt.from, tt.to))); d != "" {
				t.Errorf("(-want +got):\n%s", d)
			}
		})
	}
}

func TestChangedWordsStandOut(t *testing.T) {
	got := values(tree{"image": "web:v1"}, tree{"image": "web:v2"})[1].Spans
	if d := cmp.Diff([]report.Span{report.Added.Of("image: web:"), report.AddedWord.Of("v2")}, got); d != "" {
		t.Errorf("(-want +got):\n%s", d)
	}
}

func TestAChangedVersionStandsOutAsOne(t *testing.T) {
	var got string
	for _, span := range values(tree{"tag": "v0.28.1-slim"}, tree{"tag": "v0.34.0-slim"})[1].Spans {
		if span.Role == report.AddedWord {
			got += span.Text
		}
	}
	if want := "34.0"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestValuesNameTheirSourcesAndFoldNewDefaults(t *testing.T) {
	r := &plan.Release{Values: fields(tree{"tag": "v1"}, tree{"tag": "v2"}), Computed: fields(nil, tree{"port": 80.0})}
	r.Values[0].Source, r.Values[0].Overrides = "--set", "web.yaml:3"
	r.Computed[0].Source = plan.SourceNewDefault
	wantText(t, report.Values(r), `
- tag: v1
+ tag: v2   # --set, over web.yaml:3
~ 1 changed default of the chart  ⋯ 1 line
`)
	wantText(t, report.ComputedValues(r), "+ port: 80   # new chart default\n")
}

func TestDifferentValuesLookDifferent(t *testing.T) {
	value := rapid.OneOf(
		rapid.StringMatching(`[a1 \n\t\r"]{0,3}`).AsAny(),
		rapid.SampledFrom([]any{
			nil, "null", true, "true", 1.0, tree{}, "{}", []any{}, "[]", []any{"a"}, []any{[]any{"a"}}, "a\u200b",
		}),
	)
	rapid.Check(t, func(t *rapid.T) {
		a, b := value.Draw(t, "a"), value.Draw(t, "b")
		shown := text(t, values(nil, tree{"k": a}))
		if !diff.Equal(a, b) && shown == text(t, values(nil, tree{"k": b})) {
			t.Fatalf("%#v and %#v both show as %q", a, b, shown)
		}
	})
}
