package manifest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/manifest"
)

func describedAs(description string) string {
	return "\nreleases: [{name: web, chart: ./app, description: '" + description + "'}]\n"
}

func TestVariablesInText(t *testing.T) {
	t.Setenv("FULL", "${var.word}")
	t.Setenv("EMPTY", "")
	const vars = `
vars:
  word: plain
  number: 1.10
  nothing: null
  nested: <${var.word}>
  full: {env: FULL}
  empty: {env: EMPTY, default: spare}
  file: {file: "${var.word}.txt"}`
	for text, want := range map[string]string{
		"${var.word}-${var.number}":     "plain-1.10",
		"${var.number}":                 "1.10",
		"${var.nested}":                 "<plain>",
		"${var.nothing}":                "",
		"a${var.nothing}b":              "ab",
		"${var.empty} ${var.file}":      "spare content\n",
		"${var.full}":                   "${var.word}",
		"${var.flag}":                   "${var.word}=a,b",
		"$${var.word} ${var.word}":      "${var.word} plain",
		"${HOME} $$ ${word} {{ .a }} $": "${HOME} $$ ${word} {{ .a }} $",
	} {
		t.Run(text, func(t *testing.T) {
			settings := manifest.Settings{Vars: []string{"flag=${var.word}=a,b"}}
			m := mustParse(t, vars+describedAs(text)+"-- plain.txt --\ncontent", settings)
			if got := m.Releases[0].Description; got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestLaterVariablesWin(t *testing.T) {
	m := mustParse(t, `
vars: {a: top, b: top, c: top, d: top, all: "${var.a} ${var.b} ${var.c} ${var.d}"}
environments: {prod: {vars: {b: prod, c: prod, d: prod}}}`+describedAs("${var.all}")+`
-- vars.yaml --
{c: file, d: file}
`, manifest.Settings{Environment: "prod", VarFiles: []string{"vars.yaml"}, Vars: []string{"d=first", "d=flag"}})
	if got, want := m.Releases[0].Description, "top prod file flag"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestReferenceMayUseAnotherReference(t *testing.T) {
	t.Setenv("REGION", "north")
	// Several, since a map's order would let one pass by chance.
	m := mustParse(t, `
vars:
  a: {env: KUBECTL_RELEASE_UNSET, default: "${var.b}"}
  b: {env: KUBECTL_RELEASE_UNSET, default: "${var.c}"}
  c: {env: KUBECTL_RELEASE_UNSET, default: "${var.d}"}
  d: {file: "${var.file}"}
  file: ${var.region}.txt
  region: {env: REGION}`+describedAs("${var.a}")+"-- north.txt --\ncold", manifest.Settings{})
	if got, want := m.Releases[0].Description, "cold\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFaultInAVariable(t *testing.T) {
	t.Setenv("SET", "hidden")
	var doubling strings.Builder
	for i := range 30 {
		fmt.Fprintf(&doubling, `v%d: "${var.v%d}${var.v%[2]d}", `, i, i+1)
	}
	for name, c := range map[string]struct {
		vars     string
		settings manifest.Settings
		want     string
	}{
		"a cycle": {
			vars: `a: "${var.b}", b: "x${var.a}"`,
			want: "release.yaml:1: variable a is defined by itself",
		},
		"a cycle of references": {vars: `a: {file: "${var.a}"}`, want: "release.yaml:1: variable a is defined by itself"},
		"unknown":               {vars: `a: "${var.b}"`, want: `release.yaml:1: unknown variable "b"`},
		"unset": {
			vars: "a: {env: KUBECTL_RELEASE_UNSET}",
			want: "release.yaml:1: the environment variable KUBECTL_RELEASE_UNSET is unset",
		},
		"sensitive": {
			vars: `a: "x${var.b}", b: {env: SET, sensitive: true}`,
			want: "release.yaml:2: description would show a sensitive variable",
		},
		"in the cluster": {
			vars: "a: {secretKeyRef: {name: a, key: b}}",
			want: "release.yaml:1: a secretKeyRef can only be used in values",
		},
		"endless": {
			vars: doubling.String() + `v30: 1234567890123456789012345678901234567890, a: "${var.v0}"`,
			want: "release.yaml:1: with its variables expanded, this value is longer",
		},
		"a flag with no value": {
			vars:     "a: b",
			settings: manifest.Settings{Vars: []string{"c"}},
			want:     "--var: write NAME=VALUE",
		},
		"a missing file": {
			vars:     "a: b",
			settings: manifest.Settings{VarFiles: []string{"gone.yaml"}},
			want:     "gone.yaml: ",
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := parse(t, "vars: {"+c.vars+"}"+describedAs("${var.a}"), c.settings)
			if err == nil || !strings.HasPrefix(err.Error(), c.want) {
				t.Errorf("got %v, want %s", err, c.want)
			}
		})
	}
}

func TestVariableNeverBecomesStructureInAPatch(t *testing.T) {
	const tricky = "a\nreplicas: 0"
	m := mustParse(t, `
releases:
  - name: web
    chart: ./app
    patches:
      - patch: {note: "${var.note}", size: "${var.size}"}
      - patch: |
          note: ${var.note}
          size: ${var.size}
`, manifest.Settings{Vars: []string{"note=" + tricky, "size=2"}})
	for _, patch := range m.Releases[0].Patches {
		var got map[string]any
		if err := yaml.Unmarshal([]byte(patch.Patch), &got); err != nil {
			t.Fatal(err)
		}
		if d := cmp.Diff(map[string]any{"note": tricky, "size": 2}, got); d != "" {
			t.Error(d)
		}
	}
}
