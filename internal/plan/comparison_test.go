package plan_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// holding returns a release, named as in "prod/web", with a ConfigMap that holds a text.
func holding(id, text string) *plan.Snapshot {
	s := &plan.Snapshot{}
	s.Namespace, s.Name, _ = strings.Cut(id, "/")
	object := tree{
		"apiVersion": "v1", "kind": "ConfigMap", "data": tree{"text": text},
		"metadata": tree{"name": s.Name, "namespace": s.Namespace},
	}
	s.Members = []release.Document{{Ref: release.RefOf(object), Object: object}}
	return s
}

// drawn returns a release whose text another draw of chance gives as other.
func drawn(text, other string) *plan.Snapshot {
	s := holding("a/web", text)
	s.Generated = plan.Differ(s.Members, s.Members, holding("a/web", other).Members)
	return s
}

type snapshots = []*plan.Snapshot

func comparison(from, to snapshots, acrossNamespaces bool) *plan.Plan {
	secrets := &mask.Set{}
	secrets.Add("red-herring-1")
	older, newer := plan.Side{Name: "a", Releases: from}, plan.Side{Name: "b", Releases: to}
	return plan.Comparison(older, newer, acrossNamespaces, secrets)
}

func TestComparisonPairsReleases(t *testing.T) {
	broken := &plan.Snapshot{ID: release.ID{Namespace: "a", Name: "db"}, Err: errors.New("bad red-herring-1")}
	for _, c := range []struct {
		name     string
		from, to snapshots
		across   bool
		want     string
	}{
		{"the same", snapshots{holding("a/web", "1")}, snapshots{holding("a/web", "1")}, false, "none a/web"},
		{"changed", snapshots{holding("a/web", "1")}, snapshots{holding("a/web", "2")}, false, "upgrade a/web"},
		{
			"moved", snapshots{holding("a/web", "1")}, snapshots{holding("b/web", "1")}, false,
			"install b/web, uninstall a/web",
		},
		{"in another environment", snapshots{holding("a/web", "1")}, snapshots{holding("b/web", "1")}, true, "none b/web a"},
		{
			"its own namespace first",
			snapshots{holding("ops/web", "2"), holding("a/web", "1")},
			snapshots{holding("b/web", "1"), holding("ops/web", "2")},
			true, "none b/web a, none ops/web",
		},
		{
			"beside a broken one",
			snapshots{broken, holding("a/web", "1")},
			snapshots{holding("a/db", "1"), holding("a/web", "2")},
			false, "unknown a/db bad (sensitive), upgrade a/web",
		},
	} {
		var got []string
		for _, r := range comparison(c.from, c.to, c.across).Releases {
			got = append(got, strings.TrimSpace(fmt.Sprintf("%s %s %s%s", r.Action, r.ID, r.FromNamespace, r.Error)))
		}
		if got := strings.Join(got, ", "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestComparisonSeesPastChance(t *testing.T) {
	stored := func(text string) *plan.Snapshot {
		s := holding("a/web", text)
		s.Number = 1
		return s
	}
	for _, c := range []struct {
		name     string
		from, to *plan.Snapshot
		want     string
	}{
		{"the same draw", drawn("abc", "xyz"), drawn("abc", "xyz"), ""},
		{"on one line", drawn("abc-1", "xyz-1"), drawn("abc-2", "xyz-2"), "(generated)-1 → (generated)-2"},
		{"in a generated word", drawn("abc", "xyz"), drawn("abcd", "wxyz"), "(generated, old) → (generated)"},
		{"no longer generated", drawn("abc", "xyz"), holding("a/web", "fixed"), "(generated) → fixed"},
		{
			"a date that agrees in part",
			drawn("2025-03-04 05:06 a", "2027-04-03 06:05 a"), drawn("2025-03-04 05:06 b", "2027-04-03 06:05 b"),
			"(generated) a → (generated) b",
		},
		{
			"beside a secret",
			drawn("abc red-herring-1 a", "xyz red-herring-1 a"), drawn("abc red-herring-1 b", "xyz red-herring-1 b"),
			"(generated) (sensitive) a → (generated) (sensitive) b",
		},
		{"a record has another draw", stored("real"), drawn("abc", "xyz"), ""},
		{
			"what a record drew may be in use", stored("real\n1"), drawn("abc\n2", "xyz\n2"),
			"(generated, old)\n1 → (generated)\n2",
		},
	} {
		var got string
		for _, o := range comparison(snapshots{c.from}, snapshots{c.to}, false).Releases[0].Objects {
			got += fmt.Sprintf("%v → %v", o.Fields[0].From, o.Fields[0].To)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestComparisonListsWhatWasLeftOutOnce(t *testing.T) {
	lacking := func(id string, inputs ...string) *plan.Snapshot {
		s := holding(id, "1")
		s.LeftOut = inputs
		return s
	}
	compared := comparison(
		snapshots{lacking("a/web", "old", "shared"), lacking("a/db", "shared")},
		snapshots{lacking("a/web", "new", "shared"), lacking("a/db", "shared")}, false)
	if difference := cmp.Diff([]string{"new", "old", "shared"}, compared.LeftOut()); difference != "" {
		t.Error(difference)
	}
}

func TestValueListing(t *testing.T) {
	s := &plan.Snapshot{
		Defaults:  tree{"color": "red", "size": "small", "gone": "soon", "token": "default-herring"},
		Sensitive: []diff.Path{diff.Fields("declared")},
	}
	s.Values = tree{"color": "blue", "gone": nil, "declared": "abc", "landed": "landed-herring"}
	for withDefaults, want := range map[bool][]string{
		false: {"color=blue", "declared=(sensitive)", "gone=<nil>", "landed=(sensitive)"},
		true: {
			"color=blue yours", "declared=(sensitive) yours", "landed=(sensitive) yours", "size=small", "token=(sensitive)",
		},
	} {
		secrets := &mask.Set{}
		secrets.AddObject(tree{"apiVersion": "v1", "kind": "Secret", "stringData": tree{"a": "landed-herring"}})
		var got []string
		for _, f := range s.ValueListing(secrets, withDefaults) {
			got = append(got, strings.TrimSpace(fmt.Sprintf("%s=%v %s", f.Path, f.To, f.Source)))
		}
		if difference := cmp.Diff(want, got); difference != "" {
			t.Errorf("with defaults %t (-want +got):\n%s", withDefaults, difference)
		}
	}
}
