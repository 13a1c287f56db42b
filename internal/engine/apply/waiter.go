package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

const (
	// firstDiagnosis is how long an object may be unready before its pods and events are
	// read, and diagnosisPause the least time between two such readings.
	firstDiagnosis = time.Second
	diagnosisPause = 1500 * time.Millisecond
	// firstStatus is how long a controller has to speak of a new or changed custom
	// resource. Many kinds have none that does.
	firstStatus = 3 * time.Second
	// diagnosisTimeout bounds one search for a cause.
	diagnosisTimeout = 5 * time.Second
	// eventSlack allows for events whose time is in whole seconds, and by another clock.
	eventSlack = 2 * time.Second
)

// A waiter waits for one object.
type waiter struct {
	x *executor
	awaited
	err error

	object    map[string]any
	verdict   cluster.Verdict
	diagnosis cluster.Diagnosis
	// reported is the last message that the user saw.
	reported string
	// silentSince is when the object was first seen without a status of its own.
	silentSince   time.Time
	nextDiagnosis time.Time
}

func (w *waiter) wait(ctx context.Context) error {
	err := w.findKind(ctx)
	if err == nil {
		w.nextDiagnosis = time.Now().Add(firstDiagnosis)
		err = w.x.cluster.Until(ctx, w.Ref, func(object map[string]any) bool { return w.see(ctx, object) })
	}
	switch {
	case w.verdict.Done, w.verdict.Provisional && errors.Is(err, errTimedOut):
		return nil
	case err != nil && w.x.ctx.Err() != nil:
		return fmt.Errorf("%s was not waited for to the end (%s)", w.Ref, w.state())
	case errors.Is(err, errTimedOut):
		return w.failure(fmt.Sprintf("timed out after %s", time.Duration(w.x.Timeout)))
	case w.verdict.Failed:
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
			w.verdict.Message = "the cluster has no such kind"
			w.report()
			_ = w.x.cluster.Discover(ctx) // The next round shows.
		}
		return found, nil
	}) != nil {
		return context.Cause(ctx)
	}
	return nil
}

// see judges a state of the object, and reports whether the wait is over.
func (w *waiter) see(ctx context.Context, object map[string]any) (over bool) {
	w.object, w.verdict = object, w.judge(object)
	if w.verdict.Provisional {
		w.silentSince = cmp.Or(w.silentSince, time.Now())
		if time.Since(w.silentSince) < firstStatus {
			w.verdict.Done, w.verdict.Message = false, "waiting for its status"
		}
	}
	if !w.verdict.Done && !w.verdict.Failed && time.Now().After(w.nextDiagnosis) {
		w.verdict.Failed = w.diagnose(ctx).Hopeless && !w.verdict.Blameless
		w.nextDiagnosis = time.Now().Add(diagnosisPause)
	}
	w.report()
	return w.verdict.Done || w.verdict.Failed
}

// diagnose looks into the object. A search that is cut short does not replace the last.
func (w *waiter) diagnose(ctx context.Context) cluster.Diagnosis {
	if w.object == nil || release.Terminating(w.object) {
		return cluster.Diagnosis{}
	}
	ctx, cancel := w.x.cluster.WithTimeout(ctx, diagnosisTimeout, errTimedOut)
	defer cancel()
	diagnosis := w.x.cluster.Diagnose(ctx, w.Ref, w.object, w.x.started.Add(-eventSlack))
	if ctx.Err() == nil {
		w.diagnosis = diagnosis
	}
	return diagnosis
}

// report tells the user what is new. An object that is done at first sight is not worth a line.
func (w *waiter) report() {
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
	ctx, cancel := w.x.cluster.WithTimeout(w.x.ctx, diagnosisTimeout, errTimedOut)
	defer cancel()
	diagnosis := w.diagnose(ctx)
	if len(diagnosis.Events) > 0 {
		w.x.addEvidence("Events of "+w.Ref.String()+":", strings.Join(diagnosis.Events, "\n"))
	}
	if title, text := w.x.cluster.CrashLog(ctx, diagnosis); text != "" && !w.x.testing { // A test gets all its logs.
		w.x.addEvidence(title, text)
	}
	// Of a pod, the state may begin with its phase, which has just been said.
	if state := strings.TrimPrefix(w.state(), what+"; "); state != "" && state != what {
		what += ": " + state
	}
	return fmt.Errorf("%s %s", w.Ref, what)
}
