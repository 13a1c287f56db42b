package diff_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

func TestIndexFindsWhatComparingEachPathWould(t *testing.T) {
	steps := slices.Concat(parse(t, "a.b.*[0][1][*][name=x][name=y][port=x]"), diff.Path{
		{IsItem: true, Index: 0, Key: "name", Name: "x"},
		{IsItem: true, Index: 1, Key: "name", Name: "x"},
		{IsItem: true, Index: 1, Name: "y"},
	})
	paths := rapid.SliceOfN(rapid.SampledFrom(steps), 0, 3)
	rapid.Check(t, func(t *rapid.T) {
		all, path := rapid.SliceOf(paths).Draw(t, "all"), diff.Path(paths.Draw(t, "path"))
		var positions, containing, overlapping []int
		for i, p := range all {
			positions = append(positions, i)
			if diff.Path(p).Contains(path) {
				containing = append(containing, i)
			}
			if diff.Path(p).Overlaps(path) {
				overlapping = append(overlapping, i)
			}
		}
		index := diff.IndexBy(positions, func(i int) diff.Path { return all[i] })
		if got := index.Containing(path); !slices.Equal(got, containing) || index.Contains(path) != (got != nil) {
			t.Errorf("containing: got %v, want %v", got, containing)
		}
		if got := index.Overlapping(path); !slices.Equal(got, overlapping) || index.Overlaps(path) != (got != nil) {
			t.Errorf("overlapping: got %v, want %v", got, overlapping)
		}
	})
}
