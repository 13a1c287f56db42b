package values_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/values"
)

func TestMarshalledValuesReadBackAsTheyWere(t *testing.T) {
	piece := rapid.SampledFrom([]string{
		"", " ", "\n", "\t", "\r", "\u0085", "\u2028", "\u00a0", "\ufeff",
		"a", "y", "on", "null", "~", "<<", "=", "0o7", "1_0",
		"1e3", "1:20", "2001-01-01", "#", ":", "-", "---", "*", `"`, "'", `\`, "{{", "é",
	})
	text := rapid.Map(rapid.SliceOfN(piece, 0, 4), func(pieces []string) string { return strings.Join(pieces, "") })
	scalar := rapid.OneOf(text.AsAny(), rapid.SampledFrom([]any{nil, true, 0.5, 1e6, 1e21, -3.0}))
	tree := rapid.MapOfN(text, rapid.OneOf(scalar, rapid.SliceOfN(scalar, 1, 2).AsAny()), 1, 3)
	rapid.Check(t, func(t *rapid.T) {
		want := map[string]any{"top": tree.Draw(t, "values")}
		file, err := values.Marshal(want)
		if err != nil {
			t.Fatal(err)
		}
		flags := values.Flags{Files: []string{"f"}, Read: func(string) ([]byte, error) { return []byte(file), nil }}
		got, err := flags.ReadValues(release.Reader{Helm: release.Helm3}, nil)
		if err != nil {
			t.Fatalf("%v in\n%s", err, file)
		}
		if d := cmp.Diff(want, got.Tree); d != "" {
			t.Errorf("%q reads as (-want +got):\n%s", file, d)
		}
	})
}
