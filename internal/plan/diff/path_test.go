package diff_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

func parse(t *testing.T, text string) diff.Path {
	t.Helper()
	path, err := diff.ParsePath(text)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestPathsRoundTrip(t *testing.T) {
	awkward := rapid.StringMatching(`[ab.\[\]\\= "é]{1,5}`)
	steps := rapid.Custom(func(t *rapid.T) diff.Step {
		return rapid.SampledFrom([]diff.Step{
			{Field: awkward.Draw(t, "field")},
			{IsItem: true, Index: rapid.IntRange(0, 99).Draw(t, "index")},
			{IsItem: true, Key: "name", Name: awkward.Draw(t, "name")},
		}).Draw(t, "step")
	})
	rapid.Check(t, func(t *rapid.T) {
		path := append(diff.Fields(awkward.Draw(t, "root")), rapid.SliceOfN(steps, 0, 5).Draw(t, "steps")...)
		var got diff.Path
		err := got.UnmarshalText([]byte(path.String()))
		if err != nil || !got.Is(path) || got.String() != path.String() {
			t.Fatalf("%s came back as %s, %v", path, got, err)
		}
	})
}

func TestEmptyKeyRoundTrips(t *testing.T) {
	if path := diff.Fields("routes", "", "token"); !parse(t, path.String()).Is(path) {
		t.Errorf("%s came back as another path", path)
	}
}

func TestKeyThatIsAStarIsNoWildcard(t *testing.T) {
	star, other := diff.Fields("hosts", "*"), diff.Fields("hosts", "shop")
	if star.Is(other) || parse(t, star.String()).Is(other) {
		t.Errorf("%s is taken for %s", star, other)
	}
}

func TestParsePathExplainsMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"": "empty field name", "a..b": "empty field name", "a.": "empty field name", "[0]": "empty field name",
		"a[0": "without its ]", "a[0]b": "needs a dot",
		"a[]": "[name=web]", "a[-1]": "[name=web]", "a[=x]": "[name=web]",
	} {
		if _, err := diff.ParsePath(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("ParsePath(%q): got %v, want %q", text, err, want)
		}
	}
}

func TestPatterns(t *testing.T) {
	image := diff.Fields("containers").With(diff.Step{IsItem: true, Index: 1, Key: "name", Name: "web"}).Child("image")
	for pattern, want := range map[string]struct{ contains, overlaps bool }{
		"containers":                   {true, true},
		"containers[name=web].image":   {true, true},
		"containers[1].image":          {true, true},
		"containers[*].*":              {true, true},
		"containers[name=web].image.x": {false, true},
		"containers[name=db]":          {},
		"containers[0]":                {},
		"containers.*":                 {},
	} {
		if p := parse(t, pattern); p.Contains(image) != want.contains || p.Overlaps(image) != want.overlaps {
			t.Errorf("%s: contains %t, overlaps %t; want %+v", pattern, p.Contains(image), p.Overlaps(image), want)
		}
	}
}

func TestSiblingsShareNoStorage(t *testing.T) {
	parent := append(make(diff.Path, 0, 4), diff.Step{Field: "a"})
	first, second := parent.Child("b"), parent.Child("c")
	if first.String() != "a.b" || second.String() != "a.c" {
		t.Errorf("got %s and %s", first, second)
	}
}
