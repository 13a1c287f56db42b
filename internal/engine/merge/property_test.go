package merge_test

import (
	"encoding/json"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime"
	"pgregory.net/rapid"

	"github.com/kubectlrelease/kubectl-release/internal/engine/merge"
)

// pods draws from few names, so that merge keys often repeat.
var pods = rapid.Custom(func(t *rapid.T) tree {
	letter := rapid.SampledFrom([]string{"a", "b", "c"})
	variable := rapid.Custom(func(t *rapid.T) any {
		return tree{"name": letter.Draw(t, "name"), "value": letter.Draw(t, "value")}
	})
	port := rapid.Custom(func(t *rapid.T) any {
		return tree{
			"containerPort": rapid.Int64Range(53, 54).Draw(t, "port"),
			"protocol":      rapid.SampledFrom([]string{"TCP", "UDP"}).Draw(t, "protocol"),
		}
	})
	var containers []any
	for _, name := range rapid.SliceOfNDistinct(letter, 1, 3, rapid.ID).Draw(t, "containers") {
		fields := tree{"name": name, "image": letter.Draw(t, "image")}
		if env := rapid.SliceOfN(variable, 0, 4).Draw(t, "env"); len(env) > 0 {
			fields["env"] = env
		}
		if ports := rapid.SliceOfN(port, 0, 3).Draw(t, "ports"); len(ports) > 0 {
			fields["ports"] = ports
		}
		containers = append(containers, fields)
	}
	labels := tree{letter.Draw(t, "label"): letter.Draw(t, "value")}
	return tree{
		"apiVersion": "v1",
		"kind":       "Pod",
		"metadata":   tree{"labels": labels},
		"spec":       tree{"containers": containers},
	}
})

var inputs = rapid.Custom(func(t *rapid.T) merge.Input {
	return merge.Input{
		Stored:  []tree{pods.Draw(t, "stored")},
		Desired: pods.Draw(t, "desired"),
		Live:    pods.Draw(t, "live"),
	}
})

func encode(t *rapid.T, value any) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestMergingTwiceChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		first := merge.Merge(inputs.Draw(t, "input"))
		second := merge.Merge(merge.Input{Stored: []tree{first.Desired}, Desired: first.Desired, Live: first.Object})
		if !second.Empty() || len(second.Drift) > 0 {
			t.Fatalf("drift %v, and (-first +second):\n%s", second.Drift, cmp.Diff(first.Object, second.Object))
		}
	})
}

func TestUpgradeGivesTheChartAndWhatOthersAdded(t *testing.T) {
	injected := func(pod tree) tree {
		pod = runtime.DeepCopyJSON(pod)
		pod["metadata"].(tree)["labels"].(tree)["mesh"] = "on"
		spec := pod["spec"].(tree)
		spec["nodeName"] = "node"
		spec["containers"] = append([]any{tree{"name": "proxy"}}, spec["containers"].([]any)...)
		return pod
	}
	rapid.Check(t, func(t *rapid.T) {
		stored, desired := pods.Draw(t, "stored"), pods.Draw(t, "desired")
		result := merge.Merge(merge.Input{Stored: []tree{stored}, Desired: desired, Live: injected(stored)})
		if d := cmp.Diff(injected(desired), result.Object); d != "" || len(result.Drift) > 0 {
			t.Fatalf("drift %v, and (-want +got):\n%s", result.Drift, d)
		}
	})
}

func TestPatchLeadsToTheMergedObject(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		result := merge.Merge(inputs.Draw(t, "input"))
		patch, err := result.Patch()
		if err != nil {
			t.Fatal(err)
		}
		got, err := jsonpatch.MergePatch(encode(t, result.Live), patch)
		if want := encode(t, result.Object); err != nil || !jsonpatch.Equal(got, want) {
			t.Fatalf("got %s, %v; want %s", got, err, want)
		}
	})
}

func TestMergeLeavesItsInput(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in := inputs.Draw(t, "input")
		before := string(encode(t, in))
		merge.Merge(in).Estimate()
		if after := string(encode(t, in)); after != before {
			t.Fatalf("%s became %s", before, after)
		}
	})
}
