package parallel

import (
	"slices"
	"sync/atomic"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

func TestTheBiggestTaskThatIsReadyGoesFirst(t *testing.T) {
	var order []string
	newTask := func(name string, size int, after ...release.ID) Task {
		return Task{ID: release.ID{Name: name}, Size: size, After: after, Run: func() { order = append(order, name) }}
	}
	<-InOrder([]Task{
		newTask("small", 1), newTask("as small", 1, release.ID{Name: "not scheduled"}),
		newTask("biggest", 9, release.ID{Name: "small"}), newTask("big", 5),
	}, 1)
	if want := []string{"big", "small", "biggest", "as small"}; !slices.Equal(order, want) {
		t.Errorf("got %q, want %q", order, want)
	}
}

func TestAMemoComputesEachKeyOnce(t *testing.T) {
	var memo Memo[string, int32]
	var calls atomic.Int32
	results, err := Map([]string{"a", "b", "a", "a", "b"}, func(key string) (int32, error) {
		return memo.Get(key, func() (int32, error) { return calls.Add(1), nil })
	})
	if err != nil || calls.Load() != 2 || results[0] != results[3] || results[0] == results[1] {
		t.Errorf("got %v and %v from %d calls", results, err, calls.Load())
	}
	if !memo.Has("a") || memo.Has("c") {
		t.Error("Has does not tell which keys were asked for")
	}
}
