package embedded_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubectlrelease/kubectl-release/internal/plan/embedded"
)

type tree = map[string]any

func TestParse(t *testing.T) {
	one := tree{"a": embedded.Literal("1")}
	for text, want := range map[string]embedded.Content{
		`{"a": 1}`:            {Trees: []any{one}, IsJSON: true, Exact: true},
		`["\ud83d\ude00"]`:    {Trees: []any{[]any{"😀"}}, IsJSON: true, Exact: true},
		`{"a": 2, "a": 1}`:    {Trees: []any{one}, IsJSON: true},
		`{a: 1}`:              {Trees: []any{one}, Exact: true},
		"a: &x 1":             {Trees: []any{one}},
		"a: 1\n---\na: 1":     {Trees: []any{one, one}},
		"a: 1\n---\ntext":     {Trees: []any{one}},
		"a: 1\n---\n{ broken": {Trees: []any{one}},
		"text":                {},
		"":                    {},
	} {
		if d := cmp.Diff(want, embedded.Parse(text)); d != "" {
			t.Errorf("%q (-want +got):\n%s", text, d)
		}
	}
}

func TestWhatFollowsTooDeepAValueIsRead(t *testing.T) {
	got := embedded.Parse(`{"a": ` + strings.Repeat("[", 60) + strings.Repeat("]", 60) + `, "b": "c"}`)
	if got.Exact || got.Trees[0].(tree)["b"] != "c" {
		t.Errorf("got %v", got)
	}
}
