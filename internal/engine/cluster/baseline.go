package cluster

import (
	"context"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A Baseline is objects as they were before a run wrote. What their status said then
// is no verdict on that run.
type Baseline struct {
	taken   time.Time
	objects map[types.UID]map[string]any
}

// Baseline reads those of some objects whose readiness depends on their past.
func (c *Client) Baseline(ctx context.Context, refs []release.Ref) (Baseline, error) {
	objects, err := parallel.Map(refs, func(ref release.Ref) (object map[string]any, _ error) {
		if ref.Is("apps", "Deployment", "StatefulSet") || IsCustom(ref) {
			_ = Retry(ctx, func() (err error) { // The wait reports what cannot be read.
				object, err = c.Get(ctx, ref)
				return err
			})
		}
		return object, nil
	})
	b := Baseline{taken: time.Now(), objects: map[types.UID]map[string]any{}}
	for _, object := range objects {
		b.objects[release.UID(object)] = object
	}
	return b, err
}

// Readiness returns the judge of one object that is to be ready after a run's writes.
func (c *Client) Readiness(ctx context.Context, b Baseline) Judge {
	var early map[string]any
	return func(object map[string]any) Verdict {
		ref, before := release.RefOf(object), b.objects[release.UID(object)]
		verdict := ready(object)
		switch {
		case object == nil, release.Terminating(object):
		case keepsOldPods(before, object):
			return c.partialRollout(ctx, object)
		case verdict.Failed && before != nil:
			if b.predatesDeadline(object) {
				early = object
			}
			if sameFailure(before, object) || sameFailure(early, object) {
				return Verdict{Message: strings.TrimRight(verdict.Message, ".") + ", from before this run"}
			}
		case verdict.Done && IsCustom(ref) && c.APIs().HasStatus(ref):
			verdict.Provisional = awaitsStatus(before, object)
		}
		return verdict
	}
}

// predatesDeadline reports whether a progress deadline that has passed must have begun
// before the run. The controller counts it in whole seconds.
func (b Baseline) predatesDeadline(object map[string]any) bool {
	deadline := time.Duration(number(object, "spec", "progressDeadlineSeconds")) * time.Second
	return object["kind"] == "Deployment" && time.Since(b.taken) < deadline-time.Second
}

// sameFailure reports whether an object's controller has said nothing new of its failure.
func sameFailure(before, now map[string]any) bool {
	if now["kind"] == "Deployment" { // It carries the condition over to later generations.
		return diff.Equal(condition(before, "Progressing"), condition(now, "Progressing"))
	}
	return diff.Equal(condition(before, "Stalled"), condition(now, "Stalled")) &&
		number(before, "status", "observedGeneration") == number(now, "status", "observedGeneration")
}

// awaitsStatus reports whether an object is new or changed, and nobody has written its status
// since. The defaults of its CRD change a status too, but have no writer.
func awaitsStatus(before, now map[string]any) bool {
	return number(before, "metadata", "generation") != number(now, "metadata", "generation") &&
		(diff.Equal(before["status"], now["status"]) || slices.Equal(statusWrites(before), statusWrites(now)))
}

// statusWrites returns who has written an object's status, and when.
func statusWrites(object map[string]any) []string {
	var writes []string
	for _, entry := range release.Maps(object, "metadata", "managedFields") {
		if entry["subresource"] == "status" {
			writes = append(writes, release.Text(entry, "manager")+" "+release.Text(entry, "time"))
		}
	}
	return writes
}
