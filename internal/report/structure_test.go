package report_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// fieldsShown returns the rows below an object with these fields.
func fieldsShown(all ...plan.Field) []report.Row {
	object := plan.Object{Action: plan.Update, Fields: all}
	return report.Indented(-2, report.Objects(&plan.Release{Objects: []plan.Object{object}})[0].Children)
}

// changed shows one field, k, that changes as a whole.
func changed(from, to any) []report.Row {
	return fieldsShown(plan.Field{Change: diff.Change{Path: diff.Fields("k"), Op: diff.OpChange, From: from, To: to}})
}

func fullText(t rapid.TB, rows []report.Row) string {
	t.Helper()
	var out strings.Builder
	if err := (report.Printer{Out: &out, Theme: &report.Theme{}, Detail: report.Full}).Rows(rows); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func rule(resource string, verbs ...any) any {
	return tree{"apiGroups": []any{""}, "resources": []any{resource}, "verbs": verbs}
}

func TestListsAreMatchedByLikeness(t *testing.T) {
	pods, nodes, secrets := rule("pods", "get"), rule("nodes", "list"), rule("secrets", "watch")
	var many []any
	for i := range 6 {
		many = append(many, rule(fmt.Sprint("r", i), "get"))
	}
	reversed := slices.Clone(many)
	slices.Reverse(reversed)
	tests := []struct {
		name     string
		from, to []any
		want     string
	}{
		{"one comes, one gains a verb", []any{pods, nodes}, []any{secrets, rule("pods", "get", "delete"), nodes}, `
  k:
+   - apiGroups: [""]   # item 0
+     resources: [secrets]
+     verbs: [watch]
  k[1]:   # apiGroups: [""], resources: [pods]
    verbs:
      - get
+     - delete
`},
		{"a rule goes", []any{pods, nodes}, []any{nodes}, `
  k:
-   - apiGroups: [""]   # was item 0
-     resources: [pods]
-     verbs: [get]
`},
		{"a rule moves", []any{pods, nodes, secrets}, []any{secrets, pods, nodes}, `
  k:
~   - {apiGroups: [""], resources: [secrets], verbs: [watch]}   # moved from item 2 to 0
`},
		{"many move", many, reversed, `
  k:
~   ⋯ 5 items moved
`},
		{
			"an item has a name", []any{tree{"alert": "Down", "for": "1m"}, pods},
			[]any{tree{"alert": "Down", "for": "5m"}, pods}, `
  k[alert=Down]:
-   for: 1m
+   for: 5m
`,
		},
		{"all that differs is masked", []any{tree{"a": mask.Hidden}}, []any{tree{"a": mask.Hidden}}, `
- k:
-   - a: (sensitive)
+ k:
+   - a: (sensitive)
`},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) { wantText(t, changed(tt.from, tt.to), tt.want) })
	}
}

func TestAListInTheValuesKeepsItsSource(t *testing.T) {
	pods := rule("pods", "get")
	r := &plan.Release{Values: fields(
		tree{"rules": []any{rule("nodes", "list"), pods}}, tree{"rules": []any{rule("pods", "get", "list")}})}
	r.Values[0].Source = "web.yaml:3"
	wantText(t, report.Values(r), `
  rules:
-   - apiGroups: [""]   # was item 0; web.yaml:3
-     resources: [nodes]
-     verbs: [list]
    - # item 0   # apiGroups: [""], resources: [pods]
      verbs:
        - get
+       - list   # web.yaml:3
`)
}

// dashboard returns JSON on one line, with a panel for each unit.
func dashboard(version string, units ...string) string {
	var panels []any
	for i, unit := range units {
		panels = append(panels, tree{
			"title": fmt.Sprint("P", i), "version": version, "unit": unit, "help": strings.Repeat("x", 700),
		})
	}
	encoded, _ := json.Marshal(tree{"panels": panels})
	return string(encoded)
}

// jobs returns YAML with a job for each name. Its diff of lines is long when they move.
func jobs(names ...string) string {
	text := "jobs:\n"
	for _, name := range names {
		text += "- job_name: " + name + "\n"
		for i := range 8 {
			text += fmt.Sprintf("  %s%d: on\n", name, i)
		}
	}
	return text
}

func TestEmbeddedDocuments(t *testing.T) {
	board := dashboard("v1", "s", "s", "s", "s")
	withPin := func(pin string) string { return `{"pin": ` + pin + "," + board[1:] }
	padded := func(a int) string { return fmt.Sprintf(`{"a": %d, "b": "%s"}`, a, strings.Repeat("x", 220)) }
	tests := []struct{ name, from, to, want string }{
		{"a dashboard", board, dashboard("v2", "s", "ms", "s", "s"), `
  k:   # JSON
    panels[0-3]:
-     version: v1
+     version: v2
    panels[title=P1]:
-     unit: s
+     unit: ms
`},
		{
			"a dashboard with many changes", dashboard("v1", strings.Split("abcdefg", "")...),
			dashboard("v2", strings.Split("ABCDEFg", "")...), "~ k:  ⋯ 13 changes: 7 to version, 6 to unit\n",
		},
		{"a number too large for a float", withPin("9007199254740992"), withPin("9007199254740993"), `
  k:   # JSON
-   pin: 9007199254740992
+   pin: 9007199254740993
`},
		{"a masked number", withPin(mask.Old), withPin(mask.New), `
  k:   # JSON
-   pin: (sensitive, old)
+   pin: (sensitive, new)
`},
		{"spacing in JSON", board, " " + board, "~ k:  ⋯ the same JSON but for key order, escapes or spacing\n"},
		{
			"secrets may have changed places", withPin(mask.Hidden), " " + withPin(mask.Hidden),
			"~ k:  ⋯ 2 lines of up to 3 kB\n",
		},
		{"a repeated key", withPin(`1, "pin": 3`), withPin(`2, "pin": 3`), "~ k:  ⋯ 2 lines of up to 3 kB\n"},
		{"short JSON", `{"a": 1}`, `{"a": 2}`, `
- k: "{\"a\": 1}"
+ k: "{\"a\": 2}"
`},
		{"JSON that takes more than two lines of a screen", padded(1), padded(2), `
  k:   # JSON
-   a: 1
+   a: 2
`},
		{"YAML whose items move", jobs("a", "b"), strings.Replace(jobs("b", "a"), "a3: on", `a3: "on"`, 1), `
  k:   # YAML
    jobs:
~     - job_name: a   # moved from item 0 to 1
    jobs[job_name=a]:
-     a3: on
+     a3: "on"
    as text, with comments and key order  ⋯ 25 lines
`},
		{
			"comments in YAML", jobs("a"), strings.ReplaceAll(jobs("a"), "\n", " # why\n"),
			"~ k:  ⋯ the same YAML but for comments, key order, quoting or spacing\n",
		},
		{"a short diff of YAML", "a:\n  b: 1\n", "a:\n  b: 1 # why\n", `
  k: |
    a:
-     b: 1
+     b: 1 # why
`},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) { wantText(t, changed(tt.from, tt.to), tt.want) })
	}
}

func TestWhatIsNoDocumentIsComparedByLine(t *testing.T) {
	for name, wrap := range map[string]func(string) string{
		"a script":          func(s string) string { return "#!/bin/sh\n" + s },
		"commands":          func(s string) string { return "echo starting: now\n" + s },
		"properties":        func(s string) string { return strings.NewReplacer("- ", "", "  ", "", ": ", "=").Replace(s) },
		"flat settings":     func(s string) string { return strings.NewReplacer("- job_name: ", "", "  ", "").Replace(s) },
		"an anchor":         func(s string) string { return "x: &x 1\n" + s },
		"a tag":             func(s string) string { return "x: !env X\n" + s },
		"a repeated key":    func(s string) string { return "x: 1\nx: 2\n" + s },
		"a template":        func(s string) string { return "x: {{ .X }}\n" + s },
		"several documents": func(s string) string { return s + "---\nx: 1\n" },
		"too deep":          func(s string) string { return s + "x: " + strings.Repeat("[", 51) + strings.Repeat("]", 51) },
		"too large":         func(s string) string { return s + strings.Repeat("# "+strings.Repeat("x", 98)+"\n", 11000) },
	} {
		if got := text(t, changed(wrap(jobs("a", "b")), wrap(jobs("b", "a")))); !strings.HasPrefix(got, "  k: |") {
			t.Errorf("%s is shown as\n%s", name, got)
		}
	}
}

// A spelling puts a list into a field.
type spelling func(items []any) any

func spellings() *rapid.Generator[spelling] {
	document := func(marshal func(any) ([]byte, error)) spelling {
		return func(items []any) any {
			encoded, _ := marshal(tree{"help": strings.Repeat("x", 300), "items": items})
			return string(encoded)
		}
	}
	return rapid.SampledFrom([]spelling{
		func(items []any) any { return items }, document(json.Marshal), document(yaml.Marshal),
	})
}

func someItems(depth int) *rapid.Generator[[]any] {
	word := rapid.SampledFrom([]any{"w1", "w2", "w3"})
	value := rapid.OneOf(word, rapid.SliceOfN(word, 0, 3).AsAny())
	if depth > 0 {
		value = rapid.OneOf(value, someItems(depth-1).AsAny())
	}
	item := rapid.MapOfN(rapid.SampledFrom([]string{"name", "title", "x", "y"}), value, 1, 4)
	return rapid.SliceOfN(item.AsAny(), 1, 6)
}

// plant returns the items with about a third of their scalars replaced, and the replacements.
func plant(t *rapid.T, items []any, format string) (planted []any, words []string) {
	var walk func(value any) any
	walk = func(value any) any {
		switch value := value.(type) {
		case tree:
			fields := tree{}
			for _, key := range []string{"name", "title", "x", "y"} {
				if child, has := value[key]; has {
					fields[key] = walk(child)
				}
			}
			return fields
		case []any:
			list := []any{}
			for _, item := range value {
				list = append(list, walk(item))
			}
			return list
		}
		if rapid.IntRange(0, 2).Draw(t, "plant") < 2 {
			return value
		}
		words = append(words, fmt.Sprintf(format, len(words)))
		return words[len(words)-1]
	}
	return walk(items).([]any), words
}

// marked returns the text of the rows with a mark, less the diff of lines that YAML keeps.
func marked(rows []report.Row, mark string) (all string) {
	for _, row := range rows {
		line := plain.Theme.Paint(row.Spans...)
		if row.Mark.Text == mark {
			all += line + "\n"
		}
		if !strings.HasPrefix(line, "as text") {
			all += marked(row.Children, mark)
		}
	}
	return all
}

func TestNoDifferenceIsLost(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spell, items := spellings().Draw(t, "spelling"), someItems(1).Draw(t, "items")
		others := slices.Concat(items, someItems(1).Draw(t, "others"))
		others = rapid.Permutation(others[:rapid.IntRange(1, len(others)).Draw(t, "length")]).Draw(t, "order")
		from, gone := plant(t, items, "gone%dz")
		to, come := plant(t, others, "come%dz")
		rows := changed(spell(from), spell(to))
		for mark, words := range map[string][]string{"-": gone, "+": come} {
			for _, word := range words {
				if !strings.Contains(marked(rows, mark), word) {
					t.Fatalf("%s is not marked %s in\n%s", word, mark, fullText(t, rows))
				}
			}
		}
	})
}

func TestNoChangeOfOrderIsLost(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spell, from := spellings().Draw(t, "spelling"), someItems(1).Draw(t, "items")
		to := rapid.Permutation(from).Draw(t, "order")
		// With another change beside it, the field cannot fall back to its lines for want of any.
		shown := func(items []any) string {
			return fullText(t, changed(spell(from), spell(append(slices.Clone(items), tree{"name": "last"}))))
		}
		if !diff.Equal(from, to) && shown(from) == shown(to) {
			t.Fatalf("both orders show as\n%s", shown(to))
		}
	})
}

func TestNothingMaskedAppearsAndItsChangeDoes(t *testing.T) {
	const oldSecret, newSecret = "Zx81kQ0p<Lm42", "Hq77vB3n&Ws90"
	var secrets mask.Set
	secrets.AddParts([]string{oldSecret, newSecret})
	rapid.Check(t, func(t *rapid.T) {
		spell := spellings().Draw(t, "spelling")
		items, _ := plant(t, someItems(1).Draw(t, "items"), oldSecret+" %d")
		key := rapid.SampledFrom([]string{"name", "title", "x"}).Draw(t, "key")
		from := append(slices.Clone(items), tree{key: oldSecret, "y": "w1"})
		to := rapid.Permutation(append(slices.Clone(items), tree{key: newSecret, "y": "w1"})).Draw(t, "order")
		change := diff.Change{Path: diff.Fields("k"), Op: diff.OpChange, From: spell(from), To: spell(to)}
		var f plan.Field
		f.Change, f.Sensitive = secrets.Change(change, mask.Rules{})
		rows := fieldsShown(f)
		got := fullText(t, rows)
		if strings.Contains(got, "Zx81") || strings.Contains(got, "Hq77") || !strings.Contains(marked(rows, "+"), mask.New) {
			t.Fatalf("got\n%s", got)
		}
	})
}

func BenchmarkStructure(b *testing.B) {
	units := func(n int, unit string) []string { return slices.Repeat([]string{unit}, n) }
	rules := func(verb string) (items []any) {
		for i := range diff.MaxUnmatched {
			items = append(items, rule(fmt.Sprint("r", i), "get", verb))
		}
		return items
	}
	for _, bb := range []struct {
		name     string
		from, to any
	}{
		{"JSON of 14 kB", dashboard("v1", units(18, "s")...), dashboard("v2", units(18, "s")...)},
		{"JSON of 1 MB", dashboard("v1", units(1300, "s")...), dashboard("v2", units(1300, "ms")...)},
		{"200 changed rules", rules("list"), rules("watch")},
	} {
		b.Run(bb.name, func(b *testing.B) {
			for b.Loop() {
				changed(bb.from, bb.to)
			}
		})
	}
}
