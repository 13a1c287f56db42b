package diff_test

import (
	"slices"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// Paths are stored as text, so each must be read back as it was: one that was
// parsed, and one through any key and any item's name.
func FuzzPath(f *testing.F) {
	for _, text := range []string{"a.b", `a\.b[0]`, "a[name=web].*", `"".a[*]`, `a[k=\]]`, `\*`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		paths := []diff.Path{
			diff.Fields(text, text),
			diff.Fields("list").With(diff.Step{IsItem: true, Index: -1, Key: "name", Name: text}),
		}
		if parsed, err := diff.ParsePath(text); err == nil {
			paths = append(paths, parsed)
		}
		for _, path := range paths {
			if again, err := diff.ParsePath(path.String()); err != nil || !slices.Equal(again, path) {
				t.Errorf("%#v is spelt %s, and read as %#v, %v", path, path, again, err)
			}
		}
	})
}
