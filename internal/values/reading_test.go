package values_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"pgregory.net/rapid"

	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/values"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

var (
	// No two of these are different keys to YAML and one to JSON, where Helm's winner is chance.
	oddKeys = rapid.SampledFrom([]string{
		"a", "a", "'a'", "b", "c", "on", "yes", "true", "16", "0x10", "!!int '16'", "!!bool 'y'", "!!str no", "!!binary YQ==",
		"1.50", "1e3", ".inf", "2020-01-01", "!custom d", `""`, "=", "-", "a:b",
	})
	oddScalars = rapid.OneOf(scalars, rapid.SampledFrom([]string{
		"", "<<", "-0", "-0.0", "0_7", "-0b1", "+.5", "1e", "1e400", "0x", "_1", "1__0", "190:20:30", "Y", "NULL", "nULL",
		"2001-1-2", "2001-12-14 21:59:43.10", "2001-13-40", "!!timestamp 2001-12-14", "!!int '7'", "!!bool yes", "!!null ''",
		"!!str", "!!str ~", "!!float '1e3'", "!!binary /w==", "!custom 1", "!<tag:example.com,2020:a> 1", "!!set {a, b}",
		"!!omap [a: 1]", "!!map {}", "!!seq []", "[a: 1, b]", "{a, b: }", "[http://a:1/b]", "{a:1}", "a #b", "a#b",
		`"\u00e9\x41\0\e\N\_"`, `'it''s'`, "é\t😀",
		"|\n\t a\n\n", "|-\n\t a\n\t  b", "|+\n\t a\n\n", ">\n\t a\n\t b\n\n\t c", ">-\n\t 1", "!!int |-\n\t 1",
		"a\n\t b", "1\n\t 2", "\"a\\\n\t b\n\n\t c\"",
	}))
)

// blockMap draws a map whose scalars' further lines are indented where they start with a tab.
func blockMap(t *rapid.T, indent string, anchors *[]string) string {
	var text strings.Builder
	for range rapid.IntRange(1, 4).Draw(t, "entries") {
		alias := rapid.SampledFrom(append([]string{"{a: 0, c: {b: 0}}"}, *anchors...))
		key := oddKeys.Draw(t, "key")
		switch shape := rapid.IntRange(0, 5).Draw(t, "shape"); {
		case shape == 0:
			fmt.Fprintf(&text, "%s<<: %s\n", indent, alias.Draw(t, "source"))
		case shape == 1:
			fmt.Fprintf(&text, "%s<<: [%s]\n", indent, strings.Join(rapid.SliceOfN(alias, 0, 3).Draw(t, "sources"), ", "))
		case shape <= 3 && len(indent) < 4:
			nested := blockMap(t, indent+"  ", anchors)
			name := fmt.Sprint("m", len(*anchors))
			*anchors = append(*anchors, "*"+name)
			fmt.Fprintf(&text, "%s%s: &%s\n%s", indent, key, name, nested)
		default:
			fmt.Fprintf(&text, "%s%s: %s\n", indent, key, strings.ReplaceAll(oddScalars.Draw(t, "scalar"), "\n\t", "\n"+indent))
		}
	}
	return text.String()
}

func TestReadingAgreesWithHelm(t *testing.T) {
	document := rapid.Custom(func(t *rapid.T) string { return blockMap(t, "", new([]string)) })
	rapid.Check(t, func(t *rapid.T) {
		separator := rapid.SampledFrom([]string{"---\n", "--- # next\n", "...\n---\n", "---\n# empty\n---\n"})
		text := strings.Join(rapid.SliceOfN(document, 1, 2).Draw(t, "documents"), separator.Draw(t, "separator"))
		want, err := loader.LoadValues(strings.NewReader(text))
		if err != nil {
			t.Fatalf("Helm refuses\n%s\n%v", text, err)
		}
		documents, err := yamlfile.Parse("values.yaml", []byte(text))
		got := values.NewMerged(release.Options{}, nil)
		if err == nil {
			err = got.Add(values.File{}, documents...)
		}
		if d := cmp.Diff(want, got.Tree); err != nil || d != "" {
			t.Fatalf("%s\n%v (-Helm +ours):\n%s", text, err, d)
		}
	})
}
