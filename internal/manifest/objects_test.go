package manifest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

func named(name string) string {
	return "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}}\n"
}

func readObjects(t *testing.T, text string) ([]release.PlainObject, error) {
	t.Helper()
	return declared(t, text).ReadObjects(fromFiles)
}

func TestObjectsOfAFolder(t *testing.T) {
	objects, err := readObjects(t, "manifests: [k8s]\n"+
		"-- k8s/b.yaml --\n"+named("one")+"---\n---\n"+named("two")+
		"-- k8s/a/deep.yml --\n"+named("deep")+
		"-- k8s/built/kustomization.yaml --\n{namePrefix: built-, resources: [used.yaml]}\n"+
		"-- k8s/built/used.yaml --\n"+named("used")+
		"-- k8s/built/unused.yaml --\n"+named("unused")+
		"-- k8s/c.YAML --\n"+named("shouted")+
		"-- k8s/.git/hidden.yaml --\n"+named("hidden")+
		"-- k8s/.sops.yaml --\ncreation_rules: []\n"+
		"-- k8s/README.md --\nText.\n")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, object := range objects {
		got = append(got, fmt.Sprint(object.File, " ", object.Fields["metadata"].(map[string]any)["name"]))
	}
	wantJSON(t, got, `["deep.yml deep","b.yaml one","b.yaml two","kustomization.yaml built-used","c.YAML shouted"]`)
}

func TestItemsOfAListAreObjectsWithTheirOwnSecrets(t *testing.T) {
	objects, err := readObjects(t, `manifests:
- apiVersion: v1
  kind: List
  items:
  - {apiVersion: v1, kind: ConfigMap, data: {a: "${var.word}", b: "{{ .b }}"}}`)
	if err != nil {
		t.Fatal(err)
	}
	wantJSON(t, objects, `[{"File":"release.yaml",`+
		`"Fields":{"apiVersion":"v1","data":{"a":"hidden","b":"{{ .b }}"},"kind":"ConfigMap"},`+
		`"Sensitive":["data.a"]}]`)
}

func TestObjectsKeepLargeNumbers(t *testing.T) {
	objects, err := readObjects(t, "manifests: [{apiVersion: a/v1, kind: A, spec: [9007199254740993, 0644, 1.5]}]")
	if err != nil {
		t.Fatal(err)
	}
	wantJSON(t, objects[0].Fields["spec"], `[9007199254740993,420,1.5]`)
}

func TestObjectsFaults(t *testing.T) {
	for files, want := range map[string]string{
		"-- k8s/a.yaml --\n- a":                              "a.yaml:1: this is not a Kubernetes object",
		"-- k8s/a.yaml --\n" + named("a") + "---\nkind: Pod": "a.yaml:3: an object needs apiVersion and kind",
		"-- k8s/a.yaml --\nkind: {{ .kind }}":                "a.yaml:1: a key must be plain text",
		"-- k8s/a.txt --":                                    "release.yaml:5: k8s holds no objects",
		"-- k8s/kustomization.yaml --\nresources: [gone]":    "kustomization k8s",
	} {
		t.Run(want, func(t *testing.T) {
			if _, err := readObjects(t, "manifests: [k8s]\n"+files); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %s", err, want)
			}
		})
	}
}
