package manifest_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// wantValues checks a release's values as JSON, followed by its sensitive paths.
func wantValues(t *testing.T, r manifest.Release, from release.Reader, want string) {
	t.Helper()
	values, err := r.ReadValues(from, nil)
	if err != nil {
		t.Fatal(err)
	}
	tree, _ := json.Marshal(values.Tree)
	if got := fmt.Sprintf("%s %v", tree, values.Sensitive); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestFreeKeysHoldAnchors(t *testing.T) {
	m := mustParse(t, `
x-web: &web {chart: ./app, atomic: true}
x-unread: ["${var.none}"]
releases: [{<<: *web, name: web}]`, manifest.Settings{})
	if !m.Releases[0].Atomic {
		t.Error("the anchor has no effect")
	}
	_, err := parse(t, "releases: [{name: web, chart: ./app, x-a: b}]", manifest.Settings{})
	wantFaults(t, err, `release.yaml:1: unknown key "x-a"`)
}

func TestVarFilesLieBelowTheirVars(t *testing.T) {
	m := mustParse(t, `
varFiles: [vars/all.yaml, "vars/${var.env}.yaml", {path: gone.yaml, optional: true}]
vars: {c: top, d: top, e: top}
environments: {prod: {varFiles: [more.yaml], vars: {e: prod}}}`+
		describedAs("${var.a} ${var.b} ${var.c} ${var.d} ${var.e} ${var.f}")+`
-- vars/all.yaml --
{a: all, b: all, c: all, f: {file: beside.txt}}
-- vars/prod.yaml --
{b: named, c: named}
-- vars/beside.txt --
beside
-- more.yaml --
{d: more, e: more}
`, manifest.Settings{Environment: "prod"})
	if got, want := m.Releases[0].Description, "all named top more prod beside\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMapsAndListsAsVariables(t *testing.T) {
	t.Setenv("WORD", "hidden")
	r := mustParse(t, `
vars:
  word: {env: WORD, sensitive: true}
  one: {value: 1}
  limits: {value: {cpu: "${var.one}", key: "${var.word}", text: "$${var.one}"}}
  same: ${var.limits}
  hosts: {value: [a, "${var.release.name}"]}
  labels: {value: {app: "${var.release.name}"}}
  layer: {value: {whole: true}}
releases:
  - name: web
    chart: ./app
    commonLabels: ${var.labels}
    valuesFiles: [values.yaml]
    values: ${var.layer}
    manifests: [object.yaml]
    commands: [{when: [before-apply], command: echo, args: "${var.hosts}"}]
-- values.yaml --
limits: ${var.same}
hosts: ${var.hosts}
-- object.yaml --
{apiVersion: v1, kind: ConfigMap, data: "${var.limits}"}
`, manifest.Settings{}).Releases[0]
	wantValues(t, r, release.Reader{},
		`{"hosts":["a","web"],"limits":{"cpu":1,"key":"hidden","text":"${var.one}"},"whole":true} [limits.key]`)
	objects, err := r.ReadObjects(release.Reader{})
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(r.CommonLabels, r.Commands[0].Args, objects[0].Sensitive)
	if want := "map[app:web] [a web] [data.key]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFaultInUsingAVariable(t *testing.T) {
	var doubling strings.Builder
	for i := range 16 {
		fmt.Fprintf(&doubling, `v%d: {value: ["${var.v%d}", "${var.v%[2]d}"]}, `, i, i+1)
	}
	const aMap = "vars: {a: {value: {b: c}}}"
	for _, c := range [][3]string{
		{aMap, `description: "x${var.a}"`, ":2: variable a is a map or a list"},
		{aMap, `description: "${var.a}"`, ":2: description must be a single value, not a map"},
		{aMap, `values: {k: !!str "${var.a}"}`, ":2: variable a is a map or a list"},
		{aMap, `values: {"${var.a}": v}`, ":2: a key cannot be a variable that is a map"},
		{aMap, `set: {k: "${var.a}"}`, ":2: variable a is a map or a list"},
		{aMap, `values: "${var.b}"`, `:2: unknown variable "b"`},
		{"vars: {a: {b: c}}", "wait: true", ":1: variable a must be a single value, or a reference"},
		{`vars: {a: {value: ["${var.a}"]}}`, `values: {k: "${var.a}"}`, ":1: variable a is defined by itself"},
		{"vars: {" + doubling.String() + "v16: x}", "wait: true", ":1: with its variables expanded, variable v0 has more"},
		{"varFiles: [gone.yaml]", "wait: true", ":1: variables file gone.yaml does not exist"},
		{`varFiles: ["${var.a}"]`, "wait: true", ":1: varFiles can use only ${var.env}"},
		{`context: "${var.release.name}"`, "wait: true", ":1: release.name has a value only in a release"},
		{aMap, `namespace: "${var.release.namespace}"`, ":2: release.namespace has a value only in a release"},
		{aMap, "set: {k: {vals: vault}}", ":2: vals needs a reference such as"},
		{aMap, "set: {k: {vals: 'ref+vault://a', default: b}}", ":2: default does not go with vals"},
	} {
		t.Run(c[1], func(t *testing.T) {
			m, err := parse(t, c[0]+"\nreleases: [{name: web, chart: ./app, "+c[1]+"}]", manifest.Settings{})
			if err == nil {
				_, err = m.Releases[0].ReadValues(release.Reader{}, nil)
			}
			wantFaults(t, err, "release.yaml"+c[2])
		})
	}
}

func TestVariablesOfARelease(t *testing.T) {
	const text = `
vars:
  host: ${var.release.name}.${var.release.namespace}
  own: {file: "${var.release.name}.txt", default: none}
defaults:
  namespace: ns-${var.release.name}
  description: ${var.host}
  maxHistory: 3
releases:
  - {name: web, chart: ./app, values: {host: "${var.host}", own: "${var.own}"}}
  - {name: db, chart: ./app, commonLabels: {in: "${var.release.namespace}"}}
environments:
  prod: {releases: {ns-db/db: {namespace: data}}}
-- web.txt --
mine
`
	m := mustParse(t, text, manifest.Settings{Environment: "prod"})
	wantValues(t, m.Releases[0], release.Reader{}, `{"host":"web.ns-web","own":"mine\n"} []`)
	db := m.Releases[1]
	got := fmt.Sprintln(ids(m.Releases), db.Description, db.CommonLabels, db.MaxHistory, m.Defaults.Namespace)
	if want := "ns-web/web data/db db.data map[in:data] 3 home\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}

	m = mustParse(t, "vars: {release.name: mine}"+describedAs("${var.release.name} ${var.release.namespace}"),
		manifest.Settings{})
	if got := m.Releases[0].Description; got != "mine home" {
		t.Errorf("the manifest's own variable has not won: %q", got)
	}
}

func TestValsIsAskedOnceAndOnlyWhenNeeded(t *testing.T) {
	const text = `
vars: {token: {vals: "ref+echo://${var.release.name}-token"}}
releases: [{name: web, chart: ./app, values: {a: "${var.token}", b: "x${var.token}"}}]
`
	t.Setenv("PATH", t.TempDir())
	r := mustParse(t, text, manifest.Settings{}).Releases[0]
	_, err := r.ReadValues(release.Reader{}, nil)
	wantFaults(t, err, "release.yaml:1: the program vals is not on PATH")
	lenient := release.Reader{Lenient: true, OnLeftOut: func(string) {}}
	wantValues(t, r, lenient, `{"a":"placeholder","b":"xplaceholder"} [a b]`)

	r = mustParse(t, text, manifest.Settings{}).Releases[0]
	const script = `#!/bin/sh
echo asked >> log
read -r input
echo "{v0: \"${input##*://}"`
	if err := os.WriteFile(os.Getenv("PATH")+"/vals", []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	wantValues(t, r, release.Reader{}, `{"a":"web-token","b":"xweb-token"} [a b]`)
	if log, err := os.ReadFile("log"); string(log) != "asked\n" {
		t.Errorf("vals was %q, %v", log, err)
	}
}
