package apply

import (
	"cmp"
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
	// lookEvery is how often an unready object is judged again. Every other time, its
	// pods and events are read.
	lookEvery = time.Second
	// firstStatus is how long a controller has to speak of a new or changed custom
	// resource. Many kinds have none that does.
	firstStatus = 3 * time.Second
	// lastLook bounds the search for the cause of a failure.
	lastLook = 5 * time.Second
)

// A waiter waits for one object.
type waiter struct {
	x *executor
	awaited
	err error

	// judging keeps verdicts in the order of their states. It guards silentSince, when
	// the object was first seen without a status of its own.
	judging     sync.Mutex
	silentSince time.Time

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
		var looking sync.WaitGroup
		looking.Go(func() { w.lookUntilDone(ctx, giveUp) })
		err = w.x.cluster.Until(ctx, w.Ref, w.see)
		giveUp(nil)
		looking.Wait()
	}
	giveUp(nil)

	switch {
	case w.verdict.Done, w.verdict.Provisional && errors.Is(err, errTimedOut):
		return nil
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

// see judges a state of the object, and reports whether the wait is over.
func (w *waiter) see(object map[string]any) (over bool) {
	w.judging.Lock()
	defer w.judging.Unlock()
	return w.decide(object)
}

// seeAgain is see for the last state, since a verdict may depend on time or on other objects.
func (w *waiter) seeAgain() (over bool) {
	w.judging.Lock()
	defer w.judging.Unlock()
	return w.object != nil && w.decide(w.object)
}

func (w *waiter) decide(object map[string]any) (over bool) {
	if w.verdict.Done || w.verdict.Failed {
		return true
	}
	verdict := w.judge(object)
	if verdict.Provisional {
		w.silentSince = cmp.Or(w.silentSince, time.Now())
		if time.Since(w.silentSince) < firstStatus {
			verdict.Done, verdict.Message = false, "waiting for its status"
		}
	}
	w.update(func() { w.object, w.verdict = object, verdict })
	return verdict.Done || verdict.Failed
}

// lookUntilDone does what a watch of the object cannot.
func (w *waiter) lookUntilDone(ctx context.Context, stop context.CancelCauseFunc) {
	for look := 0; ; look++ {
		select {
		case <-ctx.Done():
			return
		case <-time.After(lookEvery):
		}
		if w.seeAgain() {
			stop(errDecided)
		} else if look%2 == 0 && w.diagnose(ctx).Hopeless {
			stop(errHopeless)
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
	diagnosis := w.x.cluster.Diagnose(ctx, w.Ref, object, w.x.started.Add(-2*lookEvery))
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
	if title, text := w.x.cluster.CrashLog(ctx, diagnosis); text != "" {
		w.x.addEvidence(title, text)
	}
	return fmt.Errorf("%s %s: %s", w.Ref, what, w.state())
}
