package manifest_test

import (
	"fmt"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

func TestPlaceholdersDifferWhereReferencesDo(t *testing.T) {
	t.Setenv("PATH", "") // No sops.
	standIn := func(reference string) string {
		ignore := func(string) {}
		m := mustParse(t, `releases: [{name: web, chart: ./app, setSensitive: {a: `+reference+`}}]
-- old.yaml --
{a: "ENC[1]", b: "ENC[2]"}
-- new.yaml --
{a: "ENC[1]", b: "ENC[3]"}
`, manifest.Settings{Comparing: true, OnLeftOut: ignore})
		values, err := m.Releases[0].ReadValues(release.Reader{Lenient: true, OnLeftOut: ignore}, nil)
		if err != nil {
			t.Fatal(err)
		}
		return fmt.Sprint(values.Tree["a"])
	}
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"{env: UNSET_A}", "{env: UNSET_A, sensitive: true}", true},
		{"{env: UNSET_A}", "{env: UNSET_B}", false},
		{"{file: a.key}", "{file: ./a.key}", true},
		{"{file: a.key}", "{file: prod/a.key}", false},
		{"{secretKeyRef: {name: a, key: a}}", "{secretKeyRef: {name: a, key: a}}", true},
		{"{secretKeyRef: {name: a, key: a}}", "{secretKeyRef: {name: a, key: b}}", false},
		{"{secretKeyRef: {name: a, key: a}}", "{secretKeyRef: {name: a, key: a, namespace: b}}", false},
		{"{sops: old.yaml, key: a}", "{sops: new.yaml, key: a}", true},
		{"{sops: old.yaml, key: b}", "{sops: new.yaml, key: b}", false},
		{"{sops: old.yaml}", "{sops: new.yaml}", false},
	} {
		if a, b := standIn(c.a), standIn(c.b); (a == b) != c.same {
			t.Errorf("%s gives %s, and %s gives %s", c.a, a, c.b, b)
		}
	}
}
