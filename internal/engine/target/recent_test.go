package target

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestRecentLists(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var lists recentLists
		var asked int
		var failure error
		expect := func(what, namespace string, after time.Time, want int) {
			t.Helper()
			_, err := lists.get(namespace, after, func() (map[string]any, error) {
				asked++
				return map[string]any{}, failure
			})
			if asked != want || !errors.Is(err, failure) {
				t.Fatalf("%s: %d lists and the error %v, want %d and %v", what, asked, err, want, failure)
			}
		}
		expect("the first", "shop", time.Time{}, 1)
		expect("another release", "shop", time.Time{}, 1)
		expect("another namespace", "mail", time.Time{}, 2)
		expect("a newer revision", "shop", time.Now(), 3)

		time.Sleep(listLife + time.Second) // The clock is the bubble's.
		failure = context.Canceled
		expect("later", "shop", time.Time{}, 4)
		failure = nil
		expect("after a failure", "shop", time.Time{}, 5)
	})
}
