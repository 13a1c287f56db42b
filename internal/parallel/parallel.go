// Package parallel runs work at once, and turns its panics into errors.
package parallel

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A Task is the work on one release.
type Task struct {
	ID    release.ID
	After []release.ID
	// Size is how much work it is, if that is known.
	Size int
	Run  func()
}

// InOrder starts each task once those it comes after have ended, at most limit
// at a time. The biggest go first, so that none is left to run alone at the end.
// The channel is closed when all have ended.
func InOrder(tasks []Task, limit int) <-chan struct{} {
	tasks = slices.SortedStableFunc(slices.Values(tasks), func(a, b Task) int { return cmp.Compare(b.Size, a.Size) })
	followers := make(map[release.ID][]int, len(tasks))
	for _, t := range tasks {
		followers[t.ID] = nil
	}
	var ready []int
	awaited := make([]int, len(tasks))
	for i, t := range tasks {
		for _, id := range t.After {
			if others, isTask := followers[id]; isTask {
				followers[id] = append(others, i)
				awaited[i]++
			}
		}
		if awaited[i] == 0 {
			ready = append(ready, i)
		}
	}
	ended, all := make(chan release.ID), make(chan struct{})
	go func() {
		defer close(all)
		for running, left := 0, len(tasks); left > 0; running, left = running-1, left-1 {
			for ; len(ready) > 0 && running < limit; ready, running = ready[1:], running+1 {
				go func(t Task) {
					t.Run()
					ended <- t.ID
				}(tasks[ready[0]])
			}
			for _, i := range followers[<-ended] {
				if awaited[i]--; awaited[i] == 0 {
					at, _ := slices.BinarySearch(ready, i)
					ready = slices.Insert(ready, at, i)
				}
			}
		}
	}()
	return all
}

// Each calls do for all items at once, and returns the first error. The
// cluster's client bounds the requests that this causes.
func Each[T any](items []T, do func(T) error) error {
	_, err := Map(items, func(item T) (struct{}, error) { return struct{}{}, do(item) })
	return err
}

// Map is Each for calls that have results, which it returns in order.
func Map[T, R any](items []T, do func(T) (R, error)) ([]R, error) {
	results := make([]R, len(items))
	var group errgroup.Group
	for i, item := range items {
		group.Go(func() error {
			return Guarded(func() (err error) {
				results[i], err = do(item)
				return err
			})
		})
	}
	return results, group.Wait()
}

// Compute calls do for all items, on as many processors as there are. It is for work that waits
// for nothing and cannot fail, so it passes a panic on.
func Compute[T any](items []T, do func(T)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, item := range items {
		group.Go(func() error {
			return Guarded(func() error {
				do(item)
				return nil
			})
		})
	}
	if err := group.Wait(); err != nil {
		panic(err)
	}
}

// Start starts a call, and returns a function that waits for its error. failed
// is told of that at once.
func Start(do func() error, failed func(error)) (wait func() error) {
	var group errgroup.Group
	group.Go(func() error {
		err := Guarded(do)
		if err != nil {
			failed(err)
		}
		return err
	})
	return group.Wait
}

// Await returns the result of work, or leaves it running once ctx ends.
func Await[T any](ctx context.Context, work func() (T, error)) (none T, _ error) {
	var result T
	ended := make(chan error, 1)
	go func() {
		ended <- Guarded(func() (err error) {
			result, err = work()
			return err
		})
	}()
	select {
	case err := <-ended:
		return result, err
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}

// Guarded turns a panic into an error, so that a bug met in one release neither
// leaves the others half applied nor the terminal in raw mode.
func Guarded(run func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("this is a bug, please report it: %v\n%s", cause, debug.Stack())
		}
	}()
	return run()
}
