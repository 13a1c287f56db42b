package cluster

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A Verdict says how an object stands towards what is awaited of it.
type Verdict struct {
	Done bool
	// Failed says that waiting longer is of no use.
	Failed  bool
	Message string
	// Blameless says that its pods have no bearing on what is awaited.
	Blameless bool
}

// A Judge gives its verdict on an object, which is nil if it does not exist.
type Judge func(object map[string]any) Verdict

// Ready awaits what kstatus calls current: for a workload, that the new revision
// has rolled out.
func Ready(object map[string]any) Verdict {
	if object == nil {
		return Verdict{Message: "does not exist"}
	}
	if paused, _ := diff.Fields("spec", "paused").In(object); paused == true {
		return Verdict{Done: true, Message: "paused"}
	}
	result, err := status.Compute(&unstructured.Unstructured{Object: object})
	if err != nil { // A status in a shape of its own tells nothing.
		return Verdict{Done: true}
	}
	if result.Status == status.FailedStatus {
		// A pod in a crash loop or without a node can still come up.
		return Verdict{Failed: object["kind"] != "Pod", Message: result.Message}
	}
	done := result.Status == status.CurrentStatus
	return Verdict{Done: done, Message: cmp.Or(podCount(object, done), result.Message)}
}

// podCount formats a workload's progress as "2/3 ready".
func podCount(object map[string]any, done bool) string {
	number := func(fields ...string) int64 {
		n, _, _ := unstructured.NestedInt64(object, fields...)
		return n
	}
	var wanted, updated, ready, present int64
	switch object["kind"] {
	case "Deployment", "StatefulSet":
		wanted = number("spec", "replicas")
		present = number("status", "replicas")
		updated = number("status", "updatedReplicas")
		ready = number("status", "readyReplicas")
	case "DaemonSet":
		wanted = number("status", "desiredNumberScheduled")
		present = number("status", "currentNumberScheduled")
		updated = number("status", "updatedNumberScheduled")
		ready = number("status", "numberReady")
	default:
		return ""
	}
	if number("status", "observedGeneration") < number("metadata", "generation") {
		ready = 0
	} else if !done {
		ready = max(0, ready-(present-updated)) // Old pods do not count.
		if ready >= wanted {
			return fmt.Sprintf("%d/%d ready, finishing the rollout", wanted, wanted)
		}
	}
	return fmt.Sprintf("%d/%d ready", min(ready, wanted), wanted)
}

// Finished awaits the end of a Job or Pod. As for Helm, one that is gone has
// finished, and any other kind has nothing to wait for.
func Finished(object map[string]any) Verdict {
	switch object["kind"] {
	case "Job":
		if failed := condition(object, "Failed"); failed.Status == "True" {
			return Verdict{Failed: true, Message: cmp.Or(failed.Message, failed.Reason)}
		}
		if condition(object, "Complete").Status != "True" {
			return Verdict{Message: "running"}
		}
	case "Pod":
		if phase, _, _ := unstructured.NestedString(object, "status", "phase"); phase != "Succeeded" {
			return Verdict{Failed: phase == "Failed", Message: strings.ToLower(phase)}
		}
	}
	return Verdict{Done: true, Message: "finished"}
}

// Condition awaits a status condition, written as Ready or Degraded=False.
func Condition(wanted string) Judge {
	kind, value, _ := strings.Cut(wanted, "=")
	return func(object map[string]any) Verdict {
		if object == nil {
			return Verdict{Message: "does not exist"}
		}
		_, tracked, _ := unstructured.NestedInt64(object, "status", "observedGeneration")
		if tracked && !Observed(object).Done {
			return Observed(object)
		}
		found := condition(object, kind)
		message := kind + " is " + cmp.Or(string(found.Status), "not reported")
		if detail := cmp.Or(found.Message, found.Reason); detail != "" {
			message += ": " + detail
		}
		done := strings.EqualFold(string(found.Status), cmp.Or(value, "True"))
		failed := !done && object["kind"] == "Job" && Finished(object).Failed
		return Verdict{Done: done, Failed: failed, Message: message}
	}
}

// Observed awaits that an object's controller has acted on its latest spec.
func Observed(object map[string]any) Verdict {
	generation, _, _ := unstructured.NestedInt64(object, "metadata", "generation")
	if observed, _, _ := unstructured.NestedInt64(object, "status", "observedGeneration"); observed < generation {
		return Verdict{Message: "its controller has not seen the change", Blameless: true}
	}
	return Verdict{Done: true}
}

// Gone awaits the end of a deletion.
func Gone(object map[string]any) Verdict {
	if object == nil {
		return Verdict{Done: true, Message: "deleted"}
	}
	if finalizers := (&unstructured.Unstructured{Object: object}).GetFinalizers(); len(finalizers) > 0 {
		return Verdict{Message: "being deleted, held by " + strings.Join(finalizers, ", ")}
	}
	return Verdict{Message: "being deleted"}
}

// condition returns a status condition, which is empty if the object lacks it.
func condition(object map[string]any, kind string) status.BasicCondition {
	if parsed, err := status.GetObjectWithConditions(object); err == nil {
		for _, c := range parsed.Status.Conditions {
			if strings.EqualFold(c.Type, kind) {
				return c
			}
		}
	}
	return status.BasicCondition{}
}

// HasReadiness reports whether an object can exist without being ready. As with
// Helm, a Job is not waited for.
func HasReadiness(ref release.Ref) bool {
	switch group := ref.Group(); {
	case group == "":
		return ref.Is("", "Pod", "PersistentVolumeClaim", "Service", "ReplicationController")
	case group == "apps", ref.IsCRD():
		return true
	default:
		return !scheme.Scheme.IsGroupRegistered(group)
	}
}
