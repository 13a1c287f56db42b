package apply

import (
	"slices"
	"strings"
	"time"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// patience returns how long a refused write is worth repeating.
func (x *executor) patience(s *Step, err error) time.Duration {
	switch {
	case err == nil:
		return 0
	case strings.Contains(err.Error(), "failed calling webhook"):
		hasWebhook := slices.ContainsFunc(x.Steps, func(s *Step) bool {
			return strings.HasSuffix(s.Kind, "WebhookConfiguration")
		})
		if hasWebhook || s.Excused != "" || s.NewSchema {
			return time.Duration(x.Timeout) // Its pods are still starting.
		}
	case s.NewSchema && strings.Contains(err.Error(), "could not find the requested resource"):
		return establishment // One of several servers has yet to learn of it.
	case s.Excused != "" && strings.Contains(err.Error(), s.Excused):
		return propagation
	}
	return quotaPatience(err)
}

// quotaPatience is the patience for a full quota. The plan has counted on room, which any
// write of the run may have made, and a quota's controller learns of that only afterwards.
func quotaPatience(err error) time.Duration {
	if err != nil && (&release.Refusal{Message: err.Error()}).OverQuota() {
		return propagation
	}
	return 0
}

// awaitQuota makes a write, and repeats it while a quota may still count what is gone.
func (x *executor) awaitQuota(ref release.Ref, write func() error) error {
	if err := write(); quotaPatience(err) == 0 {
		return err
	}
	return x.awaitAdmission(ref, write, quotaPatience)
}

// writePatiently repeats a step that was refused.
func (x *executor) writePatiently(s *Step) error {
	patience := func(err error) time.Duration { return x.patience(s, err) }
	return x.awaitAdmission(s.Ref, func() error { return x.write(s) }, patience)
}

// awaitAdmission repeats a refused write until the patience for its error has run out.
func (x *executor) awaitAdmission(ref release.Ref, write func() error, patience func(error) time.Duration) error {
	x.report(ref, false, "waiting to be admitted")
	for start := time.Now(); ; {
		err := write()
		if err == nil {
			x.report(ref, true, "admitted")
		}
		if time.Since(start) >= patience(err) {
			return err
		}
		select {
		case <-x.ctx.Done():
			return err
		case <-time.After(retryDelay):
		}
	}
}
