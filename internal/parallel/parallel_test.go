package parallel

import (
	"slices"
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
