package kustomize_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"
	"pgregory.net/rapid"

	"github.com/kubectlrelease/kubectl-release/internal/kustomize"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/test/proptest"
)

func TestMain(m *testing.M) {
	proptest.Seed()
	m.Run()
}

// objectsOf reads a manifest as Helm does, which trims each document.
func objectsOf(t rapid.TB, manifest string) (objects []map[string]any) {
	t.Helper()
	for text := range strings.SplitSeq("\n"+manifest, "\n---") {
		var object map[string]any
		if err := kubeyaml.Unmarshal([]byte(strings.TrimSpace(text)+"\n"), &object); err != nil {
			t.Fatalf("%v in\n%s", err, text)
		}
		if object != nil {
			objects = append(objects, object)
		}
	}
	return objects
}

const (
	pod       = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\n"
	configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
)

var pods = &release.PatchTarget{Kind: "Pod"}

// awkward is a Pod full of what a build respells, drops or refuses. Its EDITME may be patched.
const awkward = `apiVersion: v1
kind: Pod
metadata:
  name: a
  namespace: ""
  labels: {}
  annotations: {config.kubernetes.io/local-config: "true", config.kubernetes.io/index: "1", unset: null}
spec:
  hostPID: no
  hostname: first
  hostname: 2020-01-01
  volumes:
  tolerations: [null]
  odd: {"<<": 1, on: 0644, large: 9007199254740993, control: "\x7f\N", lines: "\ta\n\n", merged: {a: 1, <<: {a: 2}}}
  containers:
    - name: app
      image: EDITME
      args:
      env: [{name: B, value: EDITME}, {name: A, value: "1"}, {name: A, value: "2"}, {}, {value: nameless}, null]
      ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}, {containerPort: 53, name: again}]
    - {name: other, env: [{name: B, value: "1"}, {name: B, value: "2"}]}
`

func TestApplyChangesOnlyWhatIsPatched(t *testing.T) {
	for name, text := range map[string]string{
		"a merge": pod + "spec: {containers: [{name: app, image: new, env: [{name: B, value: new}]}]}",
		"operations": `[{"op": "replace", "path": "/spec/containers/0/image", "value": "new"},
			{"op": "replace", "path": "/spec/containers/0/env/0/value", "value": "new"}]`,
	} {
		t.Run(name, func(t *testing.T) {
			got, err := apply(awkward, []kustomize.Patch{{Text: text, Target: pods}})
			if err != nil {
				t.Fatal(err)
			}
			if d := cmp.Diff(objectsOf(t, strings.ReplaceAll(awkward, "EDITME", "new")), objectsOf(t, got)); d != "" {
				t.Errorf("(-want +got):\n%s", d)
			}
		})
	}
}

func TestApplyKeepsTheTextOfOtherDocuments(t *testing.T) {
	others := "---\n# Source: a.yaml\n" + awkward + "---\n" + awkward + "---\n# empty\n---\nnot: [yaml\n" +
		"---\n{apiVersion: v1, kind: Pod, metadata: {generateName: a-}}\n---\n" + pod + "text: |+\n  a\n\n"
	source := "---\n# Source: b.yaml\n"
	got, err := apply(others+source+configMap, []kustomize.Patch{{Text: configMap + "data: {a: b}"}})
	want := others + source + "apiVersion: v1\ndata:\n  a: b\nkind: ConfigMap\nmetadata:\n  name: a\n"
	if d := cmp.Diff(want, got); err != nil || d != "" {
		t.Errorf("%v (-want +got):\n%s", err, d)
	}
}

func TestApply(t *testing.T) {
	const head = "apiVersion: v1\nkind: Pod\nmetadata: "
	const addHost = "- {op: add, path: /host, value: b}"
	tests := []struct{ name, manifest, patch, want string }{
		{"a date in a patch", pod, pod + "day: 2020-01-01", pod + `day: "2020-01-01"`},
		{"a null annotation", head + "{name: a, annotations: {x: a, z: b}}", head + "{name: a, annotations: {x: null}}",
			head + "{name: a, annotations: {z: b}}"},
		{"empty annotations", head + "{name: a, annotations: null}", addHost, head + "{name: a, annotations: null}\nhost: b"},
		{"a number as a label", pod, head + "{name: a, labels: {v: 1.10}}", head + `{name: a, labels: {v: "1.10"}}`},
		{"a list", "{apiVersion: v1, kind: PodList, items: [{metadata: {name: a}}]}", addHost, pod + "host: b"},
		{"no name", head + "{generateName: a}", pod + "host: b", head + "{generateName: a}\nhost: b"},
		{"a BOM", pod, "\ufeff" + addHost, pod + "host: b"},
		{"flow style", pod, "[{op: add, path: /host, value: b}]", pod + "host: b"},
		{"a rename", awkward, "- {op: add, path: /metadata/name, value: b}",
			strings.Replace(awkward, "name: a", "name: b", 1)},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got, err := apply(tt.manifest, []kustomize.Patch{{Text: tt.patch, Target: pods}})
			if d := cmp.Diff(objectsOf(t, tt.want), objectsOf(t, got)); err != nil || d != "" {
				t.Errorf("%v (-want +got):\n%s", err, d)
			}
		})
	}
}

func TestSubjectsFollowAMovedAccount(t *testing.T) {
	manifest := `{apiVersion: v1, kind: ServiceAccount, metadata: {name: a%[1]s}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: b},
  subjects: [{kind: ServiceAccount, name: a%[1]s}]}`
	got, err := apply(fmt.Sprintf(manifest, ""), []kustomize.Patch{
		{Text: "- {op: add, path: /metadata/namespace, value: shop}", Target: &release.PatchTarget{Name: "a"}},
	})
	want := fmt.Sprintf(manifest, ", namespace: shop")
	if d := cmp.Diff(objectsOf(t, want), objectsOf(t, got)); err != nil || d != "" {
		t.Errorf("%v (-want +got):\n%s", err, d)
	}
}

func TestApplyExplainsMistakes(t *testing.T) {
	for want, patch := range map[string]kustomize.Patch{
		"the patch is empty":             {Text: "\n"},
		"neither a JSON patch nor":       {Text: "spec: {}"},
		"a.yaml: line 2: not valid YAML": {Text: "a:\n\tb: 1", File: "a.yaml"},
		"a JSON patch needs a target":    {Text: "- {op: remove, path: /spec}"},
		"entry 1: Pod a: ":               {Text: "- {op: remove, path: /spec}", Target: pods},
		"no object is ConfigMap a":       {Text: configMap},
		"a target must be one document":  {Text: pod + "---\n" + configMap, Target: pods},
		"target: ":                       {Text: pod, Target: &release.PatchTarget{Name: "("}},
	} {
		if _, err := apply(pod, []kustomize.Patch{patch}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// ordinary holds nothing that a build would respell.
const ordinary = `apiVersion: v1
kind: ConfigMap
metadata: {name: a, namespace: shop, labels: {tier: web}, annotations: {owner: me}}
data: {k: v}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: account, namespace: shop}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: binding, namespace: shop}
subjects: [{kind: ServiceAccount, name: account, namespace: shop}]
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: a}
spec: {containers: [{name: app, image: old}, {name: other}]}
---
apiVersion: v1
kind: Pod
metadata: {name: a, namespace: shop, finalizers: [one, two]}
spec:
  nodeSelector: {disk: ssd, zone: a}
  volumes: [{name: config, configMap: {name: a}}, {name: data, emptyDir: {}}]
  containers:
    - {name: app, image: old, args: [a, b], env: [{name: A, value: a}, {name: B, value: b}, {name: C, value: c}]}
    - name: other
      ports:
        [{containerPort: 53, protocol: TCP}, {containerPort: 53, protocol: UDP}, {containerPort: 80, protocol: TCP}]
    - {name: third, ports: [{containerPort: 1}, {containerPort: 2, protocol: TCP}, {containerPort: 3}]}
`

func ordinaryPatches() *rapid.Generator[kustomize.Patch] {
	var texts []string
	for _, rest := range []string{
		"}\n$patch: delete",
		", labels: {app: a}, annotations: {scrape: true, version: 1.10}, finalizers: [three]}",
		"}\nspec: {nodeSelector: {zone: null, rack: no}, priority: 1000000}",
		"}\nspec: {nodeSelector: {$patch: replace, rack: b}}",
		"}\nspec: {nodeSelector: {$patch: delete}, volumes: null}",
		"}\nspec: {volumes: [{name: data, emptyDir: null, hostPath: {path: /}}, {name: new}]}",
		"}\nspec: {containers: [{name: other, image: new}]}",
		"}\nspec: {containers: [{name: app, $patch: delete}]}",
		"}\nspec: {containers: [{name: only}, {$patch: replace}]}",
		"}\nspec: {containers: [{name: app, args: [c], env: [{name: C, value: d}, {name: A, $patch: delete}, {name: D}]}]}",
		"}\nspec: {containers: [{name: other, ports: [{containerPort: 53, protocol: UDP, name: dns}]}]}",
		"}\nspec: {containers: [{name: other, ports: [{containerPort: 443, protocol: TCP}]}]}",
		"}\nspec: {containers: [{name: other, ports: [{containerPort: 443}]}]}",
		"}\nspec: {containers: [{name: third, ports: [{containerPort: 3, name: c}]}]}",
	} {
		texts = append(texts, "apiVersion: v1\nkind: Pod\nmetadata: {name: a, namespace: shop"+rest)
	}
	texts = append(texts,
		"- {op: add, path: /metadata/annotations/port, value: 8080}",
		"- {op: replace, path: /absent, value: no}",
		"- {op: replace, path: /metadata/name, value: b}",
		"- {op: add, path: /metadata/namespace, value: other}",
		"- {op: remove, path: /spec/containers/0}",
	)
	targets := []*release.PatchTarget{
		nil, pods, pods, {Name: "a"}, {Name: "b|account"}, {Group: "example.com"}, {Namespace: "default"},
		{LabelSelector: "tier in (web)"}, {AnnotationSelector: "owner"},
	}
	return rapid.Custom(func(t *rapid.T) kustomize.Patch {
		return kustomize.Patch{
			Text:   rapid.SampledFrom(texts).Draw(t, "text"),
			Target: rapid.SampledFrom(targets).Draw(t, "target"),
		}
	})
}

func TestApplyAgreesWithABuild(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		patches := rapid.SliceOfN(ordinaryPatches(), 1, 3).Draw(t, "patches")
		kustomization, _ := json.Marshal(map[string]any{"resources": []string{"all.yaml"}, "patches": patches})
		for name, content := range map[string][]byte{"all.yaml": []byte(ordinary), "kustomization.yaml": kustomization} {
			if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		want, err := kustomize.Build(dir)
		if err != nil {
			return
		}
		got, err := apply(ordinary, patches)
		if d := cmp.Diff(objectsOf(t, string(want)), objectsOf(t, got)); err != nil || d != "" {
			t.Fatalf("%s\n%v (-kustomize +ours):\n%s", kustomization, err, d)
		}
	})
}

func apply(manifest string, patches []kustomize.Patch) (string, error) {
	patched, err := kustomize.Apply([]string{manifest}, patches)
	return strings.Join(patched, ""), err
}
