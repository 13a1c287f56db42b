package apply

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

// A waiter waits for one object.
type waiter struct {
	x *executor
	awaited
	err error

	mu        sync.Mutex
	object    map[string]any
	verdict   cluster.Verdict
	diagnosis cluster.Diagnosis
	// reported is the last message that the user saw.
	reported string
}

func (w *waiter) wait(ctx context.Context) error {
	ctx, giveUp := context.WithCancelCause(ctx)
	err := w.findKind(ctx)
	if err == nil {
		var diagnosing sync.WaitGroup
		diagnosing.Go(func() { w.diagnoseUntilDone(ctx, giveUp) })
		err = w.x.cluster.Until(ctx, w.Ref, func(object map[string]any) bool {
			verdict := w.judge(object)
			w.update(func() { w.object, w.verdict = object, verdict })
			return verdict.Done || verdict.Failed
		})
		giveUp(nil)
		diagnosing.Wait()
	}
	giveUp(nil)

	switch {
	case err != nil && w.x.ctx.Err() != nil:
		return fmt.Errorf("%s was not waited for to the end (%s)", w.Ref, w.state())
	case errors.Is(err, errTimedOut):
		return w.failure(fmt.Sprintf("timed out after %s", time.Duration(w.x.Timeout)))
	case errors.Is(err, errHopeless), w.verdict.Failed:
		return w.failure("failed")
	default:
		return w.x.blame(w.Ref, err)
	}
}

// findKind waits for a kind that waitFor names to be served.
func (w *waiter) findKind(ctx context.Context) error {
	if w.APIVersion != "" {
		return nil
	}
	if wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (bool, error) {
		kind, found := w.x.cluster.APIs().Find(w.Kind)
		if found {
			w.APIVersion, w.Kind = kind.APIVersion, kind.Kind
		} else {
			w.update(func() { w.verdict.Message = "the cluster has no such kind" })
			_ = w.x.cluster.Discover(ctx) // The next round shows.
		}
		return found, nil
	}) != nil {
		return context.Cause(ctx)
	}
	return nil
}

func (w *waiter) diagnoseUntilDone(ctx context.Context, giveUp context.CancelCauseFunc) {
	for pause := diagnoseEvery / 2; ; pause = diagnoseEvery {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		if w.diagnose(ctx).Hopeless {
			giveUp(errHopeless)
		}
	}
}

func (w *waiter) diagnose(ctx context.Context) cluster.Diagnosis {
	w.mu.Lock()
	object, verdict := w.object, w.verdict
	w.mu.Unlock()
	if object == nil || release.Terminating(object) {
		return cluster.Diagnosis{}
	}
	diagnosis := w.x.cluster.Diagnose(ctx, w.Ref, object, w.x.started.Add(-diagnoseEvery))
	diagnosis.Hopeless = diagnosis.Hopeless && !verdict.Blameless
	if ctx.Err() == nil {
		w.update(func() { w.diagnosis = diagnosis })
	}
	return diagnosis
}

// update makes a change, and reports what is new. An object that is done at
// first sight is not worth a line.
func (w *waiter) update(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
	state := w.state()
	if !w.verdict.Failed && (w.verdict.Done && w.reported != "" || !w.verdict.Done && state != w.reported) {
		w.x.report(w.Ref, w.verdict.Done, state)
		w.reported = state
	}
}

func (w *waiter) state() string {
	state := w.verdict.Message
	if w.diagnosis.Reason != "" && !w.verdict.Done {
		state = strings.TrimRight(state, ".") + "; " + w.diagnosis.Reason
	}
	return w.x.cluster.Secrets.Message(state)
}

// failure words the failure in one line, and leaves the evidence with the executor.
func (w *waiter) failure(what string) error {
	ctx, cancel := w.x.cluster.WithTimeout(w.x.ctx, lastLook, errTimedOut)
	defer cancel()
	w.verdict.Failed = true
	diagnosis := w.diagnose(ctx)
	if len(diagnosis.Events) > 0 {
		w.x.addEvidence("Events of "+w.Ref.String()+":", strings.Join(diagnosis.Events, "\n"))
	}
	if title, text := w.x.cluster.Log(ctx, diagnosis); text != "" {
		w.x.addEvidence(title, text)
	}
	return fmt.Errorf("%s %s: %s", w.Ref, what, w.state())
}
