package values_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	helmvalues "helm.sh/helm/v3/pkg/cli/values"
	"pgregory.net/rapid"

	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

var (
	// Few keys, so that layers collide, and then those that Helm respells.
	yamlKeys = rapid.OneOf(
		rapid.SampledFrom([]string{"a", "b", "c"}),
		rapid.SampledFrom([]string{"a", "b", "a.b", "on", `"no"`, "80", "0x10", "1.10"}),
	)
	scalars = rapid.SampledFrom([]string{
		"text", "two words", `""`, `"1"`, "'yes'", "null", "~", "Null", "true", "False", "yes", "Off", "n", "yEs",
		"0", "-1", "+1", "1.10", "1.", ".5", "1e3", "007", "089", "0o17", "0x1F", "0b11", "1_000", "9007199254740993",
		"18446744073709551616", "12:30", "1.2.3", "2001-12-14", "2001-12-14T21:59:43Z",
		"=", "!!str 1", "!!float 1", "!!binary aGk=",
	})
	setKeys     = rapid.SampledFrom([]string{"a", "b", "a.b", "a.b.c", `a\.b`, "c[0]", "c[2]", "c[1].a", "b.a[0][1]"})
	setLiterals = rapid.SampledFrom([]string{
		"text", "null", "true", "FALSE", "no", "0", "12", "-3", "+3", "-03", "007", "1.10", "1e3", "99999999999999999999",
	})
)

func yamlMap(depth int) *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		value := scalars
		if depth > 0 {
			list := rapid.Map(rapid.SliceOfN(scalars, 0, 3), func(items []string) string {
				return "[" + strings.Join(items, ", ") + "]"
			})
			value = rapid.OneOf(scalars, list, yamlMap(depth-1))
		}
		var entries []string
		for _, key := range rapid.SliceOfNDistinct(yamlKeys, 0, 3, rapid.ID).Draw(t, "keys") {
			entries = append(entries, key+": "+value.Draw(t, key))
		}
		return "{" + strings.Join(entries, ", ") + "}"
	})
}

// assignments draws the same entries as a set map and as Helm's flags.
func assignments(t *rapid.T) (setMap string, flags []string) {
	for _, key := range rapid.SliceOfNDistinct(setKeys, 0, 2, rapid.ID).Draw(t, "set keys") {
		literal := setLiterals.Draw(t, key)
		setMap, flags = setMap+fmt.Sprintf("'%s': %s, ", key, literal), append(flags, key+"="+literal)
	}
	return "{" + setMap + "}", flags
}

func TestMergeAgreesWithHelm(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		var helm helmvalues.Options
		layers := rapid.SliceOfN(yamlMap(2), 3, 3).Draw(t, "layers")
		for i, layer := range layers {
			helm.ValueFiles = append(helm.ValueFiles, filepath.Join(dir, fmt.Sprint(i, ".yaml")))
			if err := os.WriteFile(helm.ValueFiles[i], []byte(layer), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		var set, setString string
		set, helm.Values = assignments(t)
		setString, helm.StringValues = assignments(t)
		text := fmt.Sprintf(
			"releases: [{name: a, chart: b/c, valuesFiles: [0.yaml, 1.yaml], values: %s, set: %s, setString: %s}]",
			layers[2], set, setString,
		)
		m, err := manifest.Parse([]manifest.Source{{Name: filepath.Join(dir, "release.yaml"), Content: []byte(text)}},
			manifest.Settings{DefaultNamespace: func(string) string { return "home" }})
		if err != nil {
			t.Fatal(err)
		}

		want, helmErr := helm.MergeValues(nil)
		got, err := m.Releases[0].ReadValues(release.Reader{}, nil)
		if (err == nil) != (helmErr == nil) {
			t.Fatalf("got the error %v, and Helm %v", err, helmErr)
		}
		if err == nil && !cmp.Equal(want, got.Tree) {
			t.Fatalf("-Helm +ours:\n%s", cmp.Diff(want, got.Tree))
		}
	})
}
