// Command kubectl-release plans, reviews and applies a manifest of Helm
// releases. It runs as `kubectl release` and as `helm release`.
package main

import (
	"context"
	"net/http"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/kubectlrelease/kubectl-release/internal/bounded"
	_ "github.com/kubectlrelease/kubectl-release/internal/headroom"
)

func main() {
	// A crash then ends in SIGABRT. Go's own exit code for it, 2, would tell a
	// script that the plan has changes.
	debug.SetTraceback("crash")
	// A reader that goes away must not stop an apply halfway. Unlike ignoring the
	// signal, catching it does not pass on to the programs that we start.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	// kustomize fetches remote files through it, and takes no other.
	http.DefaultTransport = &bounded.Transport{
		Next: http.DefaultTransport, Time: bounded.Time, Budget: bounded.Each(bounded.Size),
	}

	a := newApp()
	stop := a.watchSignals()
	ended := make(chan error, 1)
	root := newRootCommand(a)
	root.SetArgs(arguments(os.Args))
	go func() { ended <- root.ExecuteContext(stop) }()
	os.Exit(a.exitCode(stop, a.await(stop, ended)))
}

// await returns the command's error. Only one that may write is waited for after a
// signal, and after the second only while it says what it left.
func (a *app) await(stop context.Context, ended <-chan error) error {
	select {
	case err := <-ended:
		return err
	case <-stop.Done():
	}
	if !a.mayWrite.Load() {
		return errInterrupted
	}
	const lastWords = 2 * time.Second
	overdue := make(chan struct{})
	context.AfterFunc(a.abandon, func() { time.AfterFunc(lastWords, func() { close(overdue) }) })
	select {
	case err := <-ended:
		return err
	case <-overdue:
		return errInterrupted
	}
}

// echo is how long after its cause a signal may still come.
const echo = 500 * time.Millisecond

// yieldInterrupts leaves the interrupt key to an editor, for which it may be an ordinary key.
func (a *app) yieldInterrupts() (reclaim func()) {
	a.editors.Add(1)
	return func() { time.AfterFunc(echo, func() { a.editors.Add(-1) }) }
}

// watchSignals ends a context at each of the first two signals. The first asks to stop
// and record the truth, and the second, which ends a.abandon, to leave at once.
func (a *app) watchSignals() (stop context.Context) {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	stop, first := context.WithCancel(context.Background())
	abandon, second := context.WithCancel(context.Background())
	go func() {
		for received := range signals {
			if received != os.Interrupt || a.editors.Load() == 0 {
				break
			}
		}
		start := time.Now()
		first()
		// A closing terminal sends more than one hang-up. timeout and its like signal
		// both us and our process group.
		for received := range signals {
			if received != syscall.SIGHUP && time.Since(start) > echo {
				second()
			}
		}
	}()
	a.abandon = abandon
	return stop
}
