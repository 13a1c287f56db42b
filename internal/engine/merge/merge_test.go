package merge_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/kubectlrelease/kubectl-release/internal/engine/merge"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

type tree = map[string]any

// Each kind of object, with a place for the part that a test is about.
const (
	pod        = "{apiVersion: v1, kind: Pod, spec: {%s}}"
	container  = "{apiVersion: v1, kind: Pod, spec: {containers: [{name: web, %s}]}}"
	service    = "{apiVersion: v1, kind: Service, spec: {%s}}"
	configMap  = "{apiVersion: v1, kind: ConfigMap, %s}"
	deployment = "{apiVersion: apps/v1, kind: Deployment, spec: {%s}}"
	role       = "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, %s}"
	custom     = "{apiVersion: example.com/v1, kind: Widget, spec: {%s}}"
)

func object(t *testing.T, kind, part string) tree {
	t.Helper()
	var decoded tree
	if err := yaml.Unmarshal(fmt.Appendf(nil, kind, part), &decoded); err != nil {
		t.Fatal(err)
	}
	return decoded
}

type scenario struct {
	name, kind            string
	stored, desired, live string
	// manager last wrote the live object's spec and rules.
	manager, ignored string
	want             string
	drift            []string
}

func (s scenario) input(t *testing.T) merge.Input {
	t.Helper()
	in := merge.Input{
		Stored:  []tree{object(t, s.kind, s.stored)},
		Desired: object(t, s.kind, s.desired),
		Live:    object(t, s.kind, s.live),
	}
	if s.manager != "" {
		fields := tree{"f:spec": tree{}, "f:rules": tree{}}
		in.Live["metadata"] = tree{"managedFields": []any{tree{"manager": s.manager, "fieldsV1": fields}}}
	}
	if s.ignored != "" {
		path, err := diff.ParsePath(s.ignored)
		if err != nil {
			t.Fatal(err)
		}
		in.Ignored = []diff.Path{path}
	}
	return in
}

func run(t *testing.T, scenarios []scenario) {
	t.Helper()
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			result := merge.Merge(s.input(t))
			if s.manager != "" {
				delete(result.Object, "metadata")
			}
			if d := cmp.Diff(object(t, s.kind, s.want), result.Object); d != "" {
				t.Errorf("(-want +got):\n%s", d)
			}
			var drift []string
			for _, d := range result.Drift {
				drift = append(drift, d.Path.String()+" by "+d.Manager)
			}
			if slices.Sort(drift); !slices.Equal(drift, s.drift) {
				t.Errorf("drift: got %q, want %q", drift, s.drift)
			}
		})
	}
}

func TestMergeMakesTheChartsChanges(t *testing.T) {
	const dns = "ports: [{port: 53, protocol: UDP}, {port: 53}]"
	run(t, []scenario{
		{
			name: "fields", kind: custom,
			stored: "a: 1, b: 1", desired: "a: 2, c: 1", live: "a: 1, b: 1, x: 1", want: "a: 2, c: 1, x: 1",
		},
		{
			name: "a new null clears whatever is there", kind: custom,
			stored: "a: 1", desired: "a: null, x: null", live: "a: 1, x: 1, z: 1", want: "z: 1",
		},
		{
			name: "a dropped account takes its mirror", kind: pod,
			stored: "serviceAccountName: a", live: "serviceAccountName: a, serviceAccount: a",
		},
		{
			name: "an account under its old name", kind: pod, stored: "serviceAccount: a", desired: "serviceAccount: b",
			live: "serviceAccountName: a, serviceAccount: a", want: "serviceAccount: b",
		},
		{
			name: "a dropped map keeps others' keys", kind: configMap,
			stored: "data: {a: b}", live: "data: {a: b, theirs: c}", want: "data: {theirs: c}",
		},
		{
			name: "a new order", kind: container,
			stored: "env: [{name: A}, {name: B}]", desired: "env: [{name: B}, {name: A}]",
			live: "env: [{name: A}, {name: X}, {name: B}]", want: "env: [{name: B}, {name: A}, {name: X}]",
		},
		{
			name: "one port gains a protocol", kind: service, stored: "ports: [{port: 53}]", desired: dns,
			live: "ports: [{port: 53, protocol: TCP, nodePort: 30053}]",
			want: "ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP, nodePort: 30053}]",
		},
		{
			name: "one port loses a protocol", kind: service, stored: dns, desired: "ports: [{port: 53}]",
			live: "ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]",
			want: "ports: [{port: 53, protocol: TCP}]",
		},
		{
			name: "a union drops its other member", kind: deployment,
			stored: "strategy: {type: RollingUpdate}", desired: "strategy: {type: Recreate}",
			live: "strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}", want: "strategy: {type: Recreate}",
		},
		{
			name: "a volume changes its source", kind: pod,
			stored: "volumes: [{name: v}]", desired: "volumes: [{name: v, secret: {secretName: s}}]",
			live: "volumes: [{name: v, emptyDir: {}}]", want: "volumes: [{name: v, secret: {secretName: s}}]",
		},
	})
}

func TestMergeKeepsWhatControllersAdd(t *testing.T) {
	kept := func(name, kind, chart, live string) scenario {
		return scenario{
			name: name, kind: kind,
			stored: chart, desired: chart, live: live, manager: "operator", want: live,
		}
	}
	run(t, []scenario{
		kept("sidecars", pod, "containers: [{name: web}]", "containers: [{name: first}, {name: web}, {name: last}]"),
		kept("a union's defaults", deployment,
			"strategy: {type: RollingUpdate}", "strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}"),
		kept("a CA bundle", custom, "caBundle: Cg==", "caBundle: LS0tLS1CRUdJTg=="),
		kept("an empty string filled in", service, "clusterIP: ''", "clusterIP: 10.0.0.1"),
		kept("aggregated rules", role,
			"aggregationRule: {}, rules: []", "aggregationRule: {}, rules: [{verbs: [get]}]"),
		kept("items of a custom list", custom, "l: [{a: 1}]", "l: [{a: 1, b: 2}, {c: 3}]"),
		kept("items of a list without keys", pod, "tolerations: [{key: a, value: ''}]", "tolerations: [{key: a}, {key: b}]"),
	})
}

func TestANullThatWasThereBefore(t *testing.T) {
	const defaulted = "s: {type: A, a: {size: 1}}"
	run(t, []scenario{
		{
			name: "leaves a default", kind: custom,
			stored: "s: {a: null}", desired: "s: {a: null}, b: 1", live: defaulted, want: defaulted + ", b: 1",
		},
		{
			name: "clears the default of another type", kind: custom,
			stored: "s: {type: A, a: null}", desired: "s: {type: B, a: null}", live: defaulted, want: "s: {type: B}",
		},
		{
			name: "is no reason for a repair", kind: custom, manager: "kubectl-edit",
			stored: "a: null", desired: "a: null", live: "a: 1", want: "a: 1",
		},
		{
			name: "clears a person's value in an upgrade", kind: custom, manager: "kubectl-edit",
			stored: "a: null", desired: "a: null, m: {b: 1}", live: "a: 1", want: "m: {b: 1}",
		},
		{
			name: "leaves a controller's value", kind: custom, manager: "operator",
			stored: "a: null", desired: "a: null, b: 1", live: "a: 1", want: "a: 1, b: 1",
		},
		{
			name: "goes once the chart has dropped it", kind: custom,
			stored: "a: null, b: null, c: null, d: null", live: "a: null, b: '', c: '0', d: default", want: "d: default",
		},
		{
			name: "stands for a map that a server-side apply has emptied", kind: custom,
			stored: "m: {a: null}", desired: "m: {a: null}", live: "m: null", want: "m: null",
		},
		{
			name: "leaves what was assigned", kind: pod,
			stored: "nodeName: null", desired: "nodeName: null, priority: 1",
			live: "nodeName: a", want: "nodeName: a, priority: 1",
		},
	})
}

func TestMergeRepairsDrift(t *testing.T) {
	repaired := func(name, kind, chart, live string, drift ...string) scenario {
		return scenario{
			name: name, kind: kind,
			stored: chart, desired: chart, live: live, manager: "kubectl-edit", want: chart, drift: drift,
		}
	}
	run(t, []scenario{
		repaired("an image", container, "image: a", "image: b", "spec.containers[name=web].image by kubectl-edit"),
		repaired("a removed map", custom, "m: {a: 1, b: 2}", "", "spec.m by "),
		repaired("an item added to a custom list", custom, "l: [a]", "l: [a, b]", "spec.l by kubectl-edit"),
		repaired("an item added to a list without keys", container, "args: [a]", "args: [a, b]",
			"spec.containers[name=web].args by kubectl-edit"),
		repaired("an order", container, "env: [{name: A}, {name: B}]", "env: [{name: B}, {name: A}]",
			"spec.containers[name=web].env by kubectl-edit"),
		{
			name: "under a change", kind: custom,
			stored: "a: 1", desired: "a: 2", live: "a: 3", manager: "k9s", want: "a: 2",
			drift: []string{"spec.a by k9s"},
		},
	})
}

// The server refuses two ports of one name, and a variable with two sources.
func TestRepairLeavesAValidObject(t *testing.T) {
	for _, s := range []scenario{
		{
			name: "a renumbered port", kind: service,
			stored: "ports: [{name: http, port: 80}]", live: "ports: [{name: http, port: 81}]",
		},
		{
			name: "a variable's source", kind: container,
			stored: "env: [{name: A, value: a}]", live: "env: [{name: A, valueFrom: {secretKeyRef: {name: s}}}]",
		},
	} {
		t.Run(s.name, func(t *testing.T) {
			s.desired = s.stored
			s.manager = "kubectl-edit"
			result := merge.Merge(s.input(t))
			if d := cmp.Diff(result.Desired["spec"], result.Object["spec"]); d != "" {
				t.Errorf("(-want +got):\n%s", d)
			}
		})
	}
}

func TestMergeLeavesIgnoredFields(t *testing.T) {
	run(t, []scenario{
		{
			name: "changed", kind: custom, ignored: "spec.a",
			stored: "a: 1", desired: "a: 2, b: 2", live: "a: 5", want: "a: 5, b: 2",
		},
		{name: "dropped", kind: custom, ignored: "spec.a", stored: "a: 1", live: "a: 5", want: "a: 5"},
		{
			name: "dropped with its parent", kind: custom, ignored: "spec.m.a",
			stored: "m: {a: 1, b: 1}", live: "m: {a: 5, b: 1}", want: "m: {a: 5}",
		},
		{
			name: "in every item but a new one", kind: pod, ignored: "spec.containers[*].image",
			stored:  "containers: [{name: a, image: v1}]",
			desired: "containers: [{name: a, image: v2}, {name: b, image: v2}]",
			live:    "containers: [{name: a, image: v5}]",
			want:    "containers: [{name: a, image: v5}, {name: b, image: v2}]",
		},
		{
			name: "a dropped item", kind: container, ignored: "spec.containers[*].env[name=B]",
			stored:  "env: [{name: A}, {name: B}]",
			desired: "env: [{name: A}]", live: "env: [{name: A}, {name: B}]", want: "env: [{name: A}, {name: B}]",
		},
		{
			name: "an item that is dropped with its list", kind: container, ignored: "spec.containers[*].env[name=B]",
			stored:  "image: a, env: [{name: A}, {name: B}]",
			desired: "image: a", live: "image: a, env: [{name: A}, {name: B}]", want: "image: a, env: [{name: B}]",
		},
	})
}

func TestMergeRemovesWhatAFailedRevisionLeft(t *testing.T) {
	stored := []tree{object(t, custom, "a: 1"), object(t, custom, "a: 2, b: 2")}
	result := merge.Merge(merge.Input{Stored: stored, Desired: stored[0], Live: stored[1]})
	if d := cmp.Diff(stored[0], result.Object); d != "" || len(result.Drift) > 0 {
		t.Errorf("drift %v, and (-want +got):\n%s", result.Drift, d)
	}
}
