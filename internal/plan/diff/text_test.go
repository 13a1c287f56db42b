package diff_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

func without(op diff.Op, edits []diff.Edit) []string {
	var side []string
	for _, edit := range edits {
		if edit.Op != op {
			side = append(side, edit.Text)
		}
	}
	return side
}

func TestLineEditsHoldBothSides(t *testing.T) {
	lines := rapid.SliceOfN(rapid.StringMatching(`[a-e]{0,2}`), 0, 60)
	rapid.Check(t, func(t *rapid.T) {
		from, to := lines.Draw(t, "from"), lines.Draw(t, "to")
		edits := diff.Lines(from, to)
		if !slices.Equal(without(diff.OpAdd, edits), from) || !slices.Equal(without(diff.OpRemove, edits), to) {
			t.Fatalf("got %v", edits)
		}
	})
}

func TestWordEditsHoldBothSides(t *testing.T) {
	line := rapid.OneOf(rapid.String(), rapid.StringMatching(`[ab .:界\n]{0,40}`), rapid.Just("a\xffb"))
	rapid.Check(t, func(t *rapid.T) {
		from, to := line.Draw(t, "from"), line.Draw(t, "to")
		edits := diff.Words(from, to)
		if strings.Join(without(diff.OpAdd, edits), "") != from ||
			strings.Join(without(diff.OpRemove, edits), "") != to {
			t.Fatalf("got %q", edits)
		}
	})
}

func TestWordsChangeWhole(t *testing.T) {
	want := []diff.Edit{{Text: "web"}, {Text: ":"}, {Op: diff.OpRemove, Text: "v10"}, {Op: diff.OpAdd, Text: "v11"}}
	if d := cmp.Diff(want, diff.Words("web:v10", "web:v11")); d != "" {
		t.Errorf("(-want +got):\n%s", d)
	}
}

// schema returns 20,000 lines, of which one in every period is unique and one in
// a hundred differs between the sides.
func schema(period int) (from, to []string) {
	for i := range 20_000 {
		line := fmt.Sprint("type: ", i%7)
		if i%period == 0 {
			line = fmt.Sprintf("field%d:", i)
		}
		from, to = append(from, line), append(to, line)
		if i%100 == 51 {
			to[i] = "type: edited"
		}
	}
	return from, to
}

func TestScatteredEditsStaySmall(t *testing.T) {
	for _, period := range []int{4, 1000} {
		from, to := schema(period)
		if got := len(without("", diff.Lines(from, to))); got != 400 {
			t.Errorf("with a unique line in %d: %d lines are added or removed, want 400", period, got)
		}
	}
}

func TestLongTextWithoutUniqueLinesHoldsBothSides(t *testing.T) {
	from, to := schema(20_000)
	edits := diff.Lines(from, to)
	if !slices.Equal(without(diff.OpAdd, edits), from) || !slices.Equal(without(diff.OpRemove, edits), to) {
		t.Error("the edits lose lines")
	}
}

func BenchmarkLinesWithScatteredEdits(b *testing.B) {
	from, to := schema(4)
	for b.Loop() {
		diff.Lines(from, to)
	}
}
