package apply

import (
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

// A phase is a part of a release's steps. Custom resources and their definitions are
// deleted ahead of the rest, which may be the operator that has to finalize them.
type phase int

const (
	writing phase = iota
	deletingCustomResources
	deletingDefinitions
	deletingTheRest
)

func (s *Step) phase() phase {
	switch {
	case s.Action != plan.Delete:
		return writing
	case s.IsCRD():
		return deletingDefinitions
	case cluster.IsCustom(s.Ref):
		return deletingCustomResources
	default:
		return deletingTheRest
	}
}

// batches returns the steps in their order, in groups of one phase and kind.
func batches(steps []*Step) [][]*Step {
	var groups [][]*Step
	byPhase := func(a, b *Step) int { return int(a.phase() - b.phase()) }
	for _, s := range slices.SortedStableFunc(slices.Values(steps), byPhase) {
		if last := len(groups) - 1; last >= 0 && groups[last][0].Kind == s.Kind && groups[last][0].phase() == s.phase() {
			groups[last] = append(groups[last], s)
		} else {
			groups = append(groups, []*Step{s})
		}
	}
	return groups
}

// mayStopOperator reports whether a step deletes a program, or the rights of one.
func (s *Step) mayStopOperator() bool {
	group := s.Group()
	return s.Action == plan.Delete &&
		(group == "apps" || group == "rbac.authorization.k8s.io" || s.Is("", "Pod", "ServiceAccount"))
}

// finalizations returns the deletions to await before a phase of the steps begins.
func (w *Work) finalizations(steps []*Step, next phase) []awaited {
	waitsAnyway := w.Action == plan.Uninstall && w.Waits()
	if !waitsAnyway && !slices.ContainsFunc(steps, (*Step).mayStopOperator) {
		return nil
	}
	var goals []awaited
	for _, s := range steps {
		if s.phase() != writing && s.phase() < next && !s.Unreadable {
			goals = append(goals, awaited{s.Ref, cluster.Finalized})
		}
	}
	return goals
}
