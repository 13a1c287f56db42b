package cluster

import (
	"cmp"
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
	// Provisional says that it is Done only because its controller has not spoken yet.
	Provisional bool
}

var unseen = Verdict{Message: "its controller has not seen the change", Blameless: true}

// A Judge gives its verdict on an object, which is nil if it does not exist.
type Judge func(object map[string]any) Verdict

// ready awaits what kstatus calls current: for a workload, that the new revision
// has rolled out.
func ready(object map[string]any) Verdict {
	if object == nil {
		return Verdict{Message: "does not exist"}
	}
	if paused, _ := diff.Fields("spec", "paused").In(object); paused == true {
		return Verdict{Done: true, Message: "paused"}
	}
	if release.RefOf(object).Is("", "Pod") && Finished(object).Failed { // For kstatus, it has done its work.
		return Finished(object)
	}
	decisive := condition(object, "Stalled")
	if !holds(decisive) {
		decisive = condition(object, "Ready")
	}
	if IsCustom(release.RefOf(object)) && lags(decisive, object) { // kstatus sees only the generation of the whole status.
		return unseen
	}
	result, err := status.Compute(&unstructured.Unstructured{Object: object})
	if err != nil { // A status in a shape of its own tells nothing.
		return Verdict{Done: true}
	}
	if reconciling := condition(object, "Reconciling"); holds(reconciling) && result.Status != status.FailedStatus {
		decisive = reconciling
	}
	message := cmp.Or(result.Message, describe(decisive))
	if result.Status == status.FailedStatus {
		// A pod in a crash loop or without a node can still come up.
		return Verdict{Failed: object["kind"] != "Pod", Message: message}
	}
	done := result.Status == status.CurrentStatus
	return Verdict{Done: done, Message: cmp.Or(podCount(object, done), message)}
}

// Finished awaits the end of a Job or Pod. As for Helm, one that is gone has
// finished, and any other kind has nothing to wait for.
func Finished(object map[string]any) Verdict {
	switch object["kind"] {
	case "Job":
		if failed := condition(object, "Failed"); holds(failed) {
			return Verdict{Failed: true, Message: detail(failed)}
		}
		if !holds(condition(object, "Complete")) {
			return Verdict{Message: "running"}
		}
	case "Pod":
		if phase := release.Text(object, "status", "phase"); phase != "Succeeded" {
			message := cmp.Or(release.Text(object, "status", "message"), strings.ToLower(phase))
			return Verdict{Failed: phase == "Failed", Message: message}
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
		found := condition(object, kind)
		if status, _ := object["status"].(map[string]any); lags(status, object) || lags(found, object) {
			return unseen
		}
		state := release.Text(found, "status")
		message := cmp.Or(describe(found), kind+" is not reported")
		done := strings.EqualFold(state, cmp.Or(value, "True"))
		failed := !done && object["kind"] == "Job" && Finished(object).Failed
		return Verdict{Done: done, Failed: failed, Message: message}
	}
}

// Observed awaits that an object's controller has acted on its latest spec.
func Observed(object map[string]any) Verdict {
	if number(object, "status", "observedGeneration") < number(object, "metadata", "generation") {
		return unseen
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

// Finalized awaits the end of a deletion that has begun.
func Finalized(object map[string]any) Verdict {
	if object != nil && !release.Terminating(object) {
		return Verdict{Done: true}
	}
	return Gone(object)
}

// condition returns a status condition, or nil.
func condition(object map[string]any, kind string) map[string]any {
	for _, c := range release.Maps(object, "status", "conditions") {
		if strings.EqualFold(release.Text(c, "type"), kind) {
			return c
		}
	}
	return nil
}

func holds(condition map[string]any) bool { return condition["status"] == "True" }

func detail(condition map[string]any) string {
	return cmp.Or(release.Text(condition, "message"), release.Text(condition, "reason"))
}

// describe formats a condition as "Ready is False: no disks", or returns "" if it has no state.
func describe(condition map[string]any) string {
	state := release.Text(condition, "status")
	if state == "" {
		return ""
	}
	text := release.Text(condition, "type") + " is " + state
	if detail(condition) != "" {
		text += ": " + detail(condition)
	}
	return text
}

// lags reports whether a status or a condition says that it is of an earlier generation.
func lags(status, object map[string]any) bool {
	observed, tracked, _ := unstructured.NestedInt64(status, "observedGeneration")
	return tracked && observed < number(object, "metadata", "generation")
}

func number(object map[string]any, fields ...string) int64 {
	n, _, _ := unstructured.NestedInt64(object, fields...)
	return n
}

// IsCustom reports whether an object's kind is one that was added to Kubernetes.
func IsCustom(ref release.Ref) bool {
	group := ref.Group()
	return !scheme.Scheme.IsGroupRegistered(group) && !ref.IsCRD() && group != "apiregistration.k8s.io"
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
