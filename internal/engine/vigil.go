package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

const (
	// diagnoseEvery is how often the pods and events of an unready object are read.
	diagnoseEvery = 2 * time.Second
	// lastLook bounds the search for the cause of a failure.
	lastLook = 5 * time.Second
)

// A vigil is the wait for one object.
type vigil struct {
	*executor
	awaited
	err error

	mu        sync.Mutex
	object    map[string]any
	verdict   cluster.Verdict
	diagnosis cluster.Diagnosis
	// reported is the last message that the user saw.
	reported string
}

func (v *vigil) keep(ctx context.Context) error {
	ctx, giveUp := context.WithCancelCause(ctx)
	err := v.findKind(ctx)
	if err == nil {
		var diagnosing sync.WaitGroup
		diagnosing.Go(func() { v.diagnoseUntilDone(ctx, giveUp) })
		err = v.cluster.Until(ctx, v.Ref, func(object map[string]any) bool {
			verdict := v.judge(object)
			v.update(func() { v.object, v.verdict = object, verdict })
			return verdict.Done || verdict.Failed
		})
		giveUp(nil)
		diagnosing.Wait()
	}
	giveUp(nil)

	switch {
	case err != nil && v.ctx.Err() != nil:
		return fmt.Errorf("%s was not waited for to the end (%s)", v.Ref, v.state())
	case errors.Is(err, errTimedOut):
		return v.culprit(fmt.Sprintf("timed out after %s", v.job.Timeout))
	case errors.Is(err, errHopeless), v.verdict.Failed:
		return v.culprit("failed")
	default:
		return v.blame(v.Ref, err)
	}
}

// findKind waits for a kind that waitFor names to be served.
func (v *vigil) findKind(ctx context.Context) error {
	if v.APIVersion != "" {
		return nil
	}
	if wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (bool, error) {
		kind, found := v.cluster.APIs().Find(v.Kind)
		if found {
			v.APIVersion, v.Kind = kind.APIVersion, kind.Kind
		} else {
			v.update(func() { v.verdict.Message = "the cluster has no such kind" })
			_ = v.cluster.Discover(ctx) // The next round shows.
		}
		return found, nil
	}) != nil {
		return context.Cause(ctx)
	}
	return nil
}

func (v *vigil) diagnoseUntilDone(ctx context.Context, giveUp context.CancelCauseFunc) {
	for pause := diagnoseEvery / 2; ; pause = diagnoseEvery {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		if v.diagnose(ctx).Hopeless {
			giveUp(errHopeless)
		}
	}
}

func (v *vigil) diagnose(ctx context.Context) cluster.Diagnosis {
	v.mu.Lock()
	object := v.object
	v.mu.Unlock()
	if object == nil || release.Terminating(object) {
		return cluster.Diagnosis{}
	}
	diagnosis := v.cluster.Diagnose(ctx, v.Ref, object, v.started.Add(-diagnoseEvery))
	if ctx.Err() == nil {
		v.update(func() { v.diagnosis = diagnosis })
	}
	return diagnosis
}

// update makes a change, and reports what is new. An object that is done at
// first sight is not worth a line.
func (v *vigil) update(change func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	change()
	if state := v.state(); !v.verdict.Failed && (v.verdict.Done && v.reported != "" || !v.verdict.Done && state != v.reported) {
		v.report(v.Ref, v.verdict.Done, state)
		v.reported = state
	}
}

func (v *vigil) state() string {
	state := v.verdict.Message
	if v.diagnosis.Reason != "" && !v.verdict.Done {
		state = strings.TrimRight(state, ".") + "; " + v.diagnosis.Reason
	}
	return v.config.Secrets.Message(state)
}

// culprit words the failure in one line, and leaves the evidence with the executor.
func (v *vigil) culprit(what string) error {
	ctx, cancel := context.WithTimeout(v.ctx, lastLook)
	defer cancel()
	v.verdict.Failed = true
	diagnosis := v.diagnose(ctx)
	if len(diagnosis.Events) > 0 {
		v.addEvidence("Events of "+v.Ref.String()+":", strings.Join(diagnosis.Events, "\n"))
	}
	if title, text := v.cluster.Log(ctx, diagnosis); text != "" {
		v.addEvidence(title, text)
	}
	return fmt.Errorf("%s %s: %s", v.Ref, what, v.state())
}
