package merge_test

import (
	"slices"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/engine/merge"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

func TestEstimate(t *testing.T) {
	const (
		cpu = "resources: {limits: {cpu: 1000m}}"
		crd = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, " +
			"spec: {versions: [{name: v1, schema: {openAPIV3Schema: {properties: {same: {type: string}, %s}}}}]}}"
		properties = "spec.versions[name=v1].schema.openAPIV3Schema.properties."
	)
	tests := []struct {
		name, kind, stored, desired, live string
		want                              []string
	}{
		{"another spelling", container, cpu, cpu, "resources: {limits: {cpu: '1'}}", nil},
		{"zeros that the server drops", pod, "", "hostNetwork: false, tolerations: []", "", nil},
		{
			"defaults in a replaced list", pod,
			"tolerations: [{key: a}]", "tolerations: [{key: a}]", "tolerations: [{key: a, operator: Equal}]", nil,
		},
		{"a change", deployment, "replicas: 1", "replicas: 2", "replicas: 1", []string{"spec.replicas"}},
		{"a removal", pod, "hostname: a", "", "hostname: a", []string{"spec.hostname"}},
		{
			"a removed false", pod,
			"automountServiceAccountToken: false", "", "automountServiceAccountToken: false",
			[]string{"spec.automountServiceAccountToken"},
		},
		{"a removed zero", custom, "size: 0", "", "size: 0", []string{"spec.size"}},
		{"zeros that a schema drops", crd, "", "a: {type: string, nullable: false}", "a: {type: string}", nil},
		{"a new property", crd, "", "a: {type: string}", "", []string{properties + "a"}},
		{
			"a property called properties", crd,
			"", "properties: {type: string, format: uri}", "properties: {type: string}",
			[]string{properties + "properties.format"},
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			var got []string
			in := scenario{kind: tt.kind, stored: tt.stored, desired: tt.desired, live: tt.live}.input(t)
			for _, change := range merge.Merge(in).Estimate() {
				got = append(got, change.Path.String())
			}
			if !slices.Equal(got, tt.want) {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

func TestPatchNamesTheVersionItIsFor(t *testing.T) {
	in := scenario{
		kind:    custom,
		stored:  "a: 1, b: 1",
		desired: "a: 9007199254740993",
		live:    "a: 1, b: 1, x: 1",
	}.input(t)
	in.Live["metadata"] = tree{"resourceVersion": "7"}
	got, err := merge.Merge(in).Patch()
	want := `{"metadata":{"resourceVersion":"7"},"spec":{"a":9007199254740993,"b":null}}`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestChangesSkipBookkeeping(t *testing.T) {
	before := object(t, configMap, "metadata: {uid: a, generation: 1, resourceVersion: '1'}, status: {a: 1}")
	after := object(t, configMap, "metadata: {uid: b, generation: 2, resourceVersion: '2', managedFields: []}")
	if got := merge.Changes(before, after); got != nil {
		t.Errorf("got %v", got)
	}
}

func TestManager(t *testing.T) {
	in := merge.Input{Live: object(t, configMap, `metadata: {managedFields: [
		{manager: helm, fieldsV1: {"f:a": {}, "f:b": {}, "f:c": {}, "f:l": {'k:{"name":"x"}': {"f:v": {}}}}},
		{manager: operator, fieldsV1: {"f:b": {}, "f:c": {}}},
		{manager: kubectl-set, fieldsV1: {"f:c": {}, "f:l": {'k:{"name":"z"}': {"f:v": {}}}}}]},
		l: [{name: x, v: 1}, {name: z, v: 1}]`)}
	for text, want := range map[string]string{
		"a": "helm", "a.below": "helm", "b": "operator", "c": "kubectl-set", "d": "",
		"l[name=x].v": "helm", "l[name=z].v": "kubectl-set",
	} {
		path, err := diff.ParsePath(text)
		if got := in.Manager(path); err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", text, got, err, want)
		}
	}
}
