package manifest_test

import (
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/manifest"
)

func TestFaultInAKeyOfARelease(t *testing.T) {
	for line, want := range map[string]string{
		"wait: maybe":         `wait must be true or false, not "maybe"`,
		`wait: ""`:            `wait must be true or false, not ""`,
		`wait: "null"`:        `wait must be true or false, not "null"`,
		"wait: [true]":        "wait must be a single value, not a list",
		"needs: db":           "needs must be a list, not a single value",
		"needs: [~]":          "needs has an empty item",
		"needs: [wbe]":        `needs: the manifest has no release "wbe". Did you mean web?`,
		"needs: [web]":        "needs form a cycle: web → web",
		"values: [a]":         "values must be a map, not a list",
		"labels: {a: {b: c}}": "labels.a must be a single value, not a map",
		"maxHistory: -1":      "maxHistory must be a whole number, 0 or more",
		"timeout: soon":       `timeout: "soon" is not a length of time`,
		"timeout: 0":          `timeout: "0" is not a length of time`,
		"crds: always":        `crds must be one of create, update, skip, not "always"`,
		"state: gone":         "state must be one of present, absent",
		"allow: [data-los]": `an item of allow: "data-los" is not the code of a finding. ` +
			`Did you mean data-loss?`,
		"chart: ./other":                    "chart is already set on line 3",
		"namespace: Shop":                   `namespace "Shop" must be`,
		"version: newest":                   `version "newest" is neither a version`,
		"repository: corp":                  "chart ./app already says where it is",
		"keyring: keys.gpg":                 "keyring keys.gpg does not exist",
		"valuesFiles: [a.yaml]":             "values file a.yaml does not exist",
		"secretFiles: [{path: a.yaml}]":     "values file a.yaml does not exist",
		"valuesFiles: [{optional: true}]":   "an item of valuesFiles needs a path",
		`valuesFiles: [""]`:                 "an item of valuesFiles needs a path",
		"manifests: [k8s]":                  "file k8s does not exist",
		`manifests: [""]`:                   "an item of manifests needs a path",
		"valuesFrom: [{}]":                  "an item of valuesFrom needs a configMapKeyRef or a secretKeyRef",
		"valuesFrom: [{secretKeyRef: {}}]":  "an item of valuesFrom needs a configMapKeyRef or a secretKeyRef",
		"set: {a: [b]}":                     "a must be a single value, or a reference",
		"set: {a: {env: A, file: b}}":       "a must be a single value, or a reference",
		"set: {a: {env: A, key: b}}":        "key goes with sops only",
		`set: {a: {env: ""}}`:               "the reference of a is empty",
		"set: {a: {file: a.txt}}":           "file a.txt does not exist",
		"set: {a: {secretKeyRef: {}}}":      "secretKeyRef needs a name and a key",
		"patches: [{target: {}}]":           "an item of patches needs either patch or path",
		"patches: [{path: a.yaml}]":         "patch a.yaml does not exist",
		"postRenderer: {args: [a]}":         "postRenderer needs a command",
		"commands: [{command: a}]":          "an item of commands needs when",
		"commands: [{when: [after-apply]}]": "an item of commands needs when",
		"commands: [{when: [prepare]}]":     "an item of when must be one of before-apply,",
		"waitFor: [{kind: Job}]":            "an item of waitFor needs a kind and a name",
		"ignoreFields: [{kind: Job}]":       "an item of ignoreFields needs paths",
		"impersonateServiceAccount: a:b":    "impersonateServiceAccount must be name or namespace/name",
		"impersonateServiceAccount: a/":     "impersonateServiceAccount must be name or namespace/name",
		"description: ${var.evn}":           `unknown variable "evn"; define it under vars or with --var. Did you mean env?`,
		`values: {a: ["${var.b}"]}`:         `unknown variable "b"`,

		"commands: [{when: [after-apply], command: ./a}]": "program a does not exist",

		"nmaespace: a":                       `unknown key "nmaespace". Did you mean namespace?`,
		"replicaCount: 2":                    `unknown key "replicaCount". The nearest is`,
		"postRenderer: {cwd: a, command: b}": `unknown key "cwd". The keys here are args, command`,
		"create_namespace: true":             `unknown key "create_namespace". Did you mean createNamespace?`,
		"set_sensitive: {}":                  `unknown key "set_sensitive". Did you mean setSensitive?`,
		"force: true":                        `unknown key "force". Here that is forceReplace`,
		"force_update: true":                 `unknown key "force_update". Here that is forceReplace`,
		"installed: false":                   `unknown key "installed". Here that is state`,
		"dependsOn: []":                      `unknown key "dependsOn". Here that is needs`,
	} {
		t.Run(line, func(t *testing.T) {
			_, err := parse(t, "releases:\n  - name: web\n    chart: ./app\n    "+line, manifest.Settings{})
			wantFaults(t, err, "release.yaml:4: "+want)
		})
	}
}

func TestFaultInAWholeManifest(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"empty":           {"# Nothing yet.", ": the manifest is empty"},
		"a list":          {"- name: web", ":1: the manifest must be a map, not a list"},
		"no releases":     {"name: shop", ":1: the manifest needs a list of releases"},
		"two documents":   {"releases: []\n---\nreleases: []", ":3: a manifest is one YAML document"},
		"a tab":           {"releases:\n\t- name: web", ":2: not valid YAML: this line is indented with a tab"},
		"a later version": {"apiVersion: kubectl-release/v2\nreleases: []", `:1: apiVersion "kubectl-release/v2" is not`},
		"a typo":          {"relases: []", `:1: unknown key "relases". Did you mean releases?`},

		"a helmfile": {
			"helmDefaults: {wait: true}\nreleases: []",
			": this is not a manifest of releases but seems to be a helmfile",
		},
		"values": {
			"name: web\nreplicaCount: 2\nimage: {tag: a}",
			": this is not a manifest of releases but seems to be a values file",
		},
		"an object": {
			"apiVersion: v1\nkind: Pod",
			": this is not a manifest of releases but seems to be a Kubernetes object",
		},
		"a Chart.yaml": {
			"apiVersion: v2\nname: web\nversion: 1.0.0",
			": this is not a manifest of releases but seems to be a Chart.yaml",
		},

		"no name":            {"releases:\n- chart: ./app", ":2: this release needs a name"},
		"a bad name":         {"releases:\n- {name: Web, chart: ./app}", `:2: name "Web" must be`},
		"a name alone":       {"releases:\n- web", ":2: an item of releases must be a map"},
		"no chart":           {"releases:\n- name: web", ":2: this release needs a chart, manifests, or state: absent"},
		"a missing chart":    {"releases:\n- {name: web, chart: ./gone}", ":2: chart gone does not exist"},
		"values of no chart": {"releases:\n- name: web\n  manifests: [app]\n  set: {a: b}", ":4: set needs a chart"},
		"a release twice": {
			"releases:\n- {name: a, chart: ./app}\n- {name: a, chart: ./app}",
			":3: release home/a is already defined at release.yaml:2",
		},
		"an absent need": {
			"releases:\n- {name: a, state: absent}\n- {name: b, chart: ./app, needs: [a]}",
			":3: b needs a, whose state is absent",
		},

		"no url": {"releases: []\nrepositories: [{name: a}]", ":2: a repository needs a url"},
		"no password": {
			"releases: []\nrepositories: [{url: a, username: b}]",
			":2: a repository needs both username and password",
		},
		"no key": {
			"releases: []\nrepositories: [{url: a, certFile: b}]",
			":2: a repository needs both certFile and keyFile",
		},
		"a repository twice": {
			"releases: []\nrepositories:\n- {name: a, url: b}\n- {name: a, url: c}",
			":4: repository a is already defined at release.yaml:3",
		},
		"a bad namespace":  {"releases: []\nnamespaces: {a_b: {}}", `:2: namespace "a_b" must be`},
		"the variable env": {"releases: []\nvars: {env: prod}", ":2: the variable env is the environment's name"},
		"a list variable":  {"releases: []\nvars: {a: [b]}", ":2: variable a must be a single value"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := parse(t, c.text, manifest.Settings{})
			wantFaults(t, err, "release.yaml"+c.want)
		})
	}
}

func TestHelmfileIsKnownByItsNameEvenIfItIsATemplate(t *testing.T) {
	source := manifest.Source{
		Name:    "helmfile.yaml.gotmpl",
		Content: []byte("releases:\n{{ range .Values.apps }}\n- name: {{ . }}\n{{ end }}"),
	}
	_, err := manifest.Parse([]manifest.Source{source}, manifest.Settings{})
	wantFaults(t, err, "helmfile.yaml.gotmpl: this is not a manifest of releases but seems to be a helmfile")
}

func TestAllFaultsComeAtOnceByFileAndLine(t *testing.T) {
	_, err := parse(t, `
name: shop
defaults: {timeout: soon}
releases:
  - {name: a, chart: ./app, needs: [b]}
  - {name: b, chart: ./gone, needs: [a]}
  - {name: c, chart: ./app, wait: maybe}
-- team.release.yaml --
name: till
namespaces: {Till: {}}
releases:
  - {name: c, chart: ./app}
`, manifest.Settings{})
	wantFaults(t, err,
		"release.yaml:2: timeout:",
		"release.yaml:5: chart gone does not exist",
		"release.yaml:5: needs form a cycle: a → b → a",
		"release.yaml:6: wait must be",
		`team.release.yaml:1: name is "till" here and "shop" in an earlier file`,
		`team.release.yaml:2: namespace "Till" must be`,
		"team.release.yaml:4: release home/c is already defined at release.yaml:6",
	)
}
