package cluster

import (
	"context"
	"regexp"
	"strings"
	"time"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// eventAge is how old an event may be and still explain why an object is not ready.
const eventAge = time.Hour

// saysNothing matches what kstatus says of an object that is simply fine.
var saysNothing = regexp.MustCompile(`^\w+ is (always )?(?i:ready|current)$`)

// HasHealth reports whether an object's status tells how it is.
func HasHealth(ref release.Ref) bool { return HasReadiness(ref) || ref.Is("batch", "Job") }

// Health judges a live object that no run is waiting for, and looks for the cause if it is not ready.
func (c *Client) Health(ctx context.Context, ref release.Ref, object map[string]any) Verdict {
	var verdict Verdict
	switch {
	case release.Terminating(object):
		return Gone(object)
	case !HasHealth(ref):
		return Verdict{Done: true}
	case ref.Is("batch", "Job"):
		verdict = Finished(object)
		verdict.Done = !verdict.Failed // To be running is no fault.
	case ref.Is("", "PersistentVolumeClaim"):
		verdict = c.Bound(ctx)(object)
	default:
		verdict = ready(object)
	}
	if verdict.Done {
		if saysNothing.MatchString(verdict.Message) {
			verdict.Message = ""
		}
		return verdict
	}
	if diagnosis := c.Diagnose(ctx, ref, object, time.Now().Add(-eventAge)); diagnosis.Reason != "" {
		verdict.Message = strings.TrimRight(verdict.Message, ".") + "; " + diagnosis.Reason
		verdict.Failed = verdict.Failed || diagnosis.Hopeless
	}
	return verdict
}
