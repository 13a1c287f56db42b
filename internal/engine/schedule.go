package engine

import (
	"fmt"
	"runtime/debug"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

// A task is the work on one release.
type task struct {
	id    plan.ID
	after []plan.ID
	run   func()
}

// runInOrder starts each task once those it comes after have ended, at most limit
// at a time. The channel is closed when all have ended.
func runInOrder(tasks []task, limit int) <-chan struct{} {
	ended := make(map[plan.ID]chan struct{}, len(tasks))
	for _, t := range tasks {
		ended[t.id] = make(chan struct{})
	}
	slots := make(chan struct{}, limit)
	var running sync.WaitGroup
	for _, t := range tasks {
		running.Go(func() {
			defer close(ended[t.id])
			for _, id := range t.after {
				if earlier, scheduled := ended[id]; scheduled {
					<-earlier
				}
			}
			slots <- struct{}{}
			defer func() { <-slots }()
			t.run()
		})
	}
	all := make(chan struct{})
	go func() {
		running.Wait()
		close(all)
	}()
	return all
}

// forEach calls do for all items at once, and returns the first error. The
// cluster's client bounds the requests that this causes.
func forEach[T any](items []T, do func(T) error) error {
	var group errgroup.Group
	for _, item := range items {
		group.Go(func() error { return guarded(func() error { return do(item) }) })
	}
	return group.Wait()
}

// guarded turns a panic into an error, so that a bug met in one release neither
// leaves the others half applied nor the terminal in raw mode.
func guarded(run func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("this is a bug, please report it: %v\n%s", cause, debug.Stack())
		}
	}()
	return run()
}
