package helmfile_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/kubectlrelease/kubectl-release/internal/helmfile"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// readAll reads a helmfile.yaml.gotmpl, which further files of an archive may follow, with all its values.
func readAll(t *testing.T, text string) (*helmfile.Helmfile, error) {
	t.Helper()
	inFolder(t, txtar.Parse([]byte("-- helmfile.yaml.gotmpl --\n"+text)))
	h, err := load(t)
	if err != nil {
		return nil, err
	}
	_, err = ourOutcome(h)
	return h, err
}

const web = "releases:\n  - name: web\n    chart: corp/app\n"

func TestFaultsNameFileLineAndAWayOn(t *testing.T) {
	var chain strings.Builder
	for n := range 30 {
		fmt.Fprintf(&chain, "-- %d.yaml --\nhelmfiles: [%d.yaml]\n", n, n+1)
	}
	var fan strings.Builder
	for n := range 12 {
		fmt.Fprintf(&fan, "-- %d.yaml --\nhelmfiles: [%d.yaml, %[2]d.yaml]\n", n, n+1)
	}
	tests := []struct{ name, text, want string }{
		{"a typing error", web + "    vaules: []", `gotmpl:4: helmfile has no key "vaules" here. Did you mean values?`},
		{"a wrong type", web + `    wait: "maybe"`, "gotmpl:4: this must be true or false"},
		{"a key after a loop", "releases:\n{{ range until 9 }}\n  - name: a{{ . }}\n    chart: c/a\n{{ end }}\nbad: 1",
			"gotmpl:6:"},
		{"a later part", "values: []\n---\n\n" + web + "    version: {{ .Values.v }}",
			`gotmpl:7: at <.Values.v>: map has no entry`},
		{"a template's syntax", web + "    version: {{ if }}", "gotmpl:4: missing value for if"},
		{"a values template", web + "    values: [v.gotmpl]\n-- v.gotmpl --\na: 1\nb: {{ fail `no` }}",
			"v.gotmpl:2: at <fail `no`>: no"},
		{"what a template gives", web + "    values: [v.gotmpl]\n-- v.gotmpl --\n{{/*\n*/ -}}\na: {{ `b: c` }}",
			"v.gotmpl:3: once rendered"},
		{"a base", "bases: [b.yaml]\n-- b.yaml --\nhelmDefaults:\n  waits: true", "b.yaml:2: helmfile has no key"},
		{"a missing file", web + "    values: [v.yaml]", "gotmpl:4: there is no v.yaml; correct its path"},
		{"a missing need", web + "    needs: [wbe]", "gotmpl:4: web needs of-the-context/wbe"},
		{"a condition", web + "    condition: web.enabled", "gotmpl:4: the state values have no map web"},
		{"a name", "releases: [{name: Web, chart: c/a}]", `gotmpl:1: name "Web" must be`},
		{"a program that fails", web + `    version: {{ exec "false" (list) }}`, "gotmpl:4: "},
		{"a tag", web + "    wait: !!bool", "gotmpl:"},
		{"a map for set", web + "    set: [{name: a, value: 'ref+echo://map'}]", "gotmpl:4: vals gives no single value"},
		{"a way to wait", web + "    trackMode: kubedgo", `gotmpl:4: trackMode is "kubedgo"`},

		{"two clusters", web + "  - {name: b, chart: c/a, kubeContext: far}", "gotmpl:4: release b is for context far"},
		{"transformers", web + "    transformers: [{kind: X}]",
			"gotmpl:4: transformers is not supported; write them as patches"},
		{"dependencies", web + "    dependencies: [{chart: x}]", "gotmpl:4: dependencies is not supported; make each"},
		{"a remote file", "helmfiles: ['git::https://example.invalid/a@b']",
			"gotmpl:1: remote files are not supported; keep"},
		{"a remote chart", "releases: [{name: a, chart: 'git::https://example.invalid/a'}]",
			"gotmpl:1: a chart from go-getter"},
		{"HCL", "values: [a.hcl]\n-- a.hcl --", "a.hcl: values in HCL are not supported"},
		{"an argument", "helmDefaults:\n  args: [--kubeconfig=x]\n" + web, "gotmpl:2: these arguments cannot be honoured"},
		{"a cascade", web + "    cascade: orphan", "gotmpl:4: cascade: orphan is not supported"},

		{"a cycle of files", "helmfiles: [a.yaml]\n-- a.yaml --\nhelmfiles: [helmfile.yaml.gotmpl]",
			"a.yaml:1: helmfiles form a cycle"},
		{"a cycle of bases", "bases: [a.yaml]\n-- a.yaml --\nbases: [a.yaml]", "a.yaml:1: a base cannot have bases"},
		{"a cycle of templates", "templates: {a: {inherit: [{template: a}]}}\n" + web + "    inherit: [{template: a}]",
			"forms a cycle"},
		{"deep nesting", "helmfiles: [0.yaml]\n" + chain.String(), "nested deeper than the limit of 20"},
		{"wide nesting", "helmfiles: [0.yaml]\n" + fan.String() + "-- 12.yaml --", "more than the limit of 2000 helmfiles"},
		{"endless tpl", `{{ $t := "{{ tpl . . }}" }}{{ tpl $t $t }}`, "gotmpl:1: tpl and include are nested deeper"},
		{"endless include", `{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}`,
			"nested deeper than the limit of 100"},
		{"endless output", `{{ range 99999 }}{{ repeat 9999 "x" }}{{ end }}`, "larger than the limit of 16 MiB"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if _, err := readAll(t, tt.text); err == nil || !strings.Contains(err.Error(), tt.want) {
				t.Errorf("got %v, want %s", err, tt.want)
			}
		})
	}
}

func TestKeysWithoutEffectAreTold(t *testing.T) {
	const inheriting = "templates: {t: {wait: true, timeout: 1}}\n" + web + "    inherit: [{template: t}]\n"
	tests := []struct{ text, want string }{
		{web + "    missingFileHandler: Warn\n    values: [a.yaml, b.yaml]", "gotmpl:5: there is no a.yaml"},
		{"", "has no releases in environment default"},
		{web + "    suppressDiff: true", "gotmpl:4: suppressDiff has no effect here"},
		{web + "    hooks: [{events: [presinc], command: a}]", "gotmpl:4: the event presinc never comes"},
		{"helmDefaults: {args: [--debug]}\n" + web, "gotmpl:1: --debug has no effect here"},
		{inheriting + "    wait: false", "gotmpl:6: as in helmfile, wait: false does not override"},
		{inheriting + "    timeout: 2\n  - {name: b, chart: c/a, inherit: [{template: t}]}",
			"gotmpl:6: as in helmfile, this timeout also"},
	}
	for _, tt := range tests {
		t.Run(tt.want, func(t *testing.T) {
			h, err := readAll(t, tt.text)
			must(t, err)
			if len(h.Warnings) != 1 || !strings.Contains(h.Warnings[0], tt.want) {
				t.Errorf("got %q", h.Warnings)
			}
		})
	}
}

func TestValuesKnowTheirPlaceAndTheirSecrecy(t *testing.T) {
	h, err := readAll(t, `environments: {default: {secrets: [secret.yaml]}}
---
`+web+`    values:
      - inline: {{ .Values.word | b64enc }}
        open: 1
      - v.yaml.gotmpl
    secrets: [secret.yaml]
    set: [{name: set, value: "ref+echo://x"}]
-- secret.yaml --
word: marmalade
-- v.yaml.gotmpl --
{{ range list "a" "b" -}}
{{ . }}: 1
{{ end -}}
fetched: {{ fetchSecretValue "ref+echo://y" | upper }}
`)
	must(t, err)
	values, err := h.Releases[0].Content.ReadValues(release.Reader{}, nil)
	must(t, err)
	var got []string
	for _, source := range values.Sources {
		got = append(got, fmt.Sprint(source.Path, " ", source.Place, " ", diff.AnyContains(values.Sensitive, source.Path)))
	}
	want := []string{
		"inline helmfile.yaml.gotmpl:7 true", "open helmfile.yaml.gotmpl:8 false",
		"a v.yaml.gotmpl:2 false", "b v.yaml.gotmpl:2 false", "fetched v.yaml.gotmpl:4 true",
		"word secret.yaml:1 true", "set helmfile.yaml.gotmpl:11 true",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestSecretsAreMarkedWhereStandInsCannotTell(t *testing.T) {
	h, err := readAll(t, `environments: {default: {secrets: [secret.yaml]}}
---
`+web+`    values:
      - decoded: {{ (mustFromJson .Values.json).key | upper }}
        written: plainly
        whole: ref+echo://map
    set: [{name: pin, value: {{ (mustFromJson .Values.json).pin }} }]
-- secret.yaml --
json: '{"key": "marmalade", "pin": 4711, "then": true}'
`)
	must(t, err)
	values, err := h.Releases[0].Content.ReadValues(release.Reader{}, nil)
	must(t, err)
	for key, want := range map[string]bool{"decoded": true, "written": false, "whole": true, "pin": true} {
		if got := diff.AnyContains(values.Sensitive, diff.Fields(key)); got != want {
			t.Errorf("%s is sensitive: %t", key, got)
		}
	}
}

func TestEachCallOfAProgramRuns(t *testing.T) {
	_, err := readAll(t, `{{ range 2 }}{{ exec "sh" (list "-c" "echo >> log") }}{{ end }}`)
	must(t, err)
	if log, _ := os.ReadFile("log"); len(log) != 2 {
		t.Errorf("it ran %d times", len(log))
	}
}

func TestReleasesWithoutAContextGoWithTheCurrentOne(t *testing.T) {
	const releases = "releases: [{name: any, chart: c/a}, {name: far, chart: c/a, kubeContext: far}]"
	inFolder(t, txtar.Parse([]byte("-- helmfile.yaml --\n"+releases)))
	for contexts, want := range map[[2]string]string{
		{"far", "near"}: "far", {"far", "far"}: "any far", {"near", "near"}: "any", {"other", "near"}: "any",
	} {
		h, err := helmfile.Load([]string{"helmfile.yaml"}, helmfile.Settings{
			Context: contexts[0], CurrentContext: contexts[1], DefaultNamespace: func(string) string { return "a" },
		})
		must(t, err)
		var names []string
		for _, r := range h.Releases {
			names = append(names, r.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("--context %s from %s gives %s", contexts[0], contexts[1], got)
		}
	}
}

func TestNothingRunsWhereProgramsAreOff(t *testing.T) {
	inFolder(t, txtar.Parse([]byte("-- helmfile.yaml.gotmpl --\n"+`# {{ exec "touch" (list "ran") }}`)))
	_, err := helmfile.Load([]string{helmfile.Default(".")}, helmfile.Settings{NoPrograms: true})
	if _, missing := os.Stat("ran"); err == nil || missing == nil {
		t.Errorf("got %v, and the program's file: %v", err, missing)
	}
}

func TestAnyTrueValueForbidsPrograms(t *testing.T) {
	for value, forbids := range map[string]bool{"true": true, "1": true, "TRUE": true, "false": false} {
		t.Setenv("HELMFILE_DISABLE_INSECURE_FEATURES", value)
		_, err := readAll(t, `# {{ exec "touch" (list "ran") }}`)
		if (err != nil) != forbids || exists("ran") == forbids {
			t.Errorf("with %s: got %v, and the program has run: %t", value, err, exists("ran"))
		}
	}
}

func TestALeftOutReferenceIsNamedWithoutItsParameters(t *testing.T) {
	inFolder(t, txtar.Parse([]byte("-- helmfile.yaml --\n"+web+"    values: [{a: 'ref+echo://a?token=hidden'}]")))
	var leftOut []string
	h, err := helmfile.Load([]string{"helmfile.yaml"}, helmfile.Settings{
		NoPrograms: true, DefaultNamespace: func(string) string { return "a" },
		OnLeftOut: func(what string) { leftOut = append(leftOut, what) },
	})
	must(t, err)
	_, err = ourOutcome(h)
	if err != nil || !slices.Equal(leftOut, []string{"the reference ref+echo://a"}) {
		t.Errorf("got %q, %v", leftOut, err)
	}
}

func TestWhatIsAHelmfile(t *testing.T) {
	tests := []struct {
		path, content string
		want          bool
	}{
		{"helmfile.yaml", web, true},
		{"helmfile.d/1.yaml", web, true},
		{"apps.yaml.gotmpl", web, true},
		{"apps.yaml", web + "    values: [a.yaml]", true},
		{"apps.yaml", web + "    installed: false", true},
		{"apps.yaml", "environments: {prod: {values: [a.yaml]}}\n---\n" + web, true},
		{"apps.yaml", "helmDefaults: {}\r\n" + web, true},
		{"apps.yaml", "releases:\n{{ range .Values.a }}\n- a\n{{ end }}", true},
		{"apps.yaml", web, false},
		{"apps.yaml", web + "    values: {a: '{{ .Release.Name }}'}", false},
		{"helmfile.yaml", "defaults: {wait: true}\n" + web, false},
		{"helmfile_habits.yaml", web, false},
	}
	for _, tt := range tests {
		if got := helmfile.Is(tt.path, []byte(tt.content)); got != tt.want {
			t.Errorf("%s with %q: got %t", tt.path, tt.content, got)
		}
	}
}
