package helm

import (
	"cmp"
	"slices"

	"helm.sh/helm/v3/pkg/release"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

var hookEvents = map[plan.Action][]release.HookEvent{
	plan.Install:   {release.HookPreInstall, release.HookPostInstall},
	plan.Upgrade:   {release.HookPreUpgrade, release.HookPostUpgrade},
	plan.Rollback:  {release.HookPreRollback, release.HookPostRollback},
	plan.Uninstall: {release.HookPreDelete, release.HookPostDelete},
}

// A HookRun is one run of a hook.
type HookRun struct {
	*release.Hook
	Event release.HookEvent
}

// HookRuns returns the hooks that an action runs, in Helm's order.
func HookRuns(r *release.Release, action plan.Action) []HookRun {
	hooks := slices.SortedStableFunc(slices.Values(r.Hooks), func(a, b *release.Hook) int {
		return cmp.Or(cmp.Compare(a.Weight, b.Weight), cmp.Compare(a.Name, b.Name))
	})
	var runs []HookRun
	for _, event := range hookEvents[action] {
		for _, hook := range hooks {
			if slices.Contains(hook.Events, event) {
				runs = append(runs, HookRun{hook, event})
			}
		}
	}
	return runs
}

// Replaces reports whether Helm deletes an object of the hook's name first.
func (h HookRun) Replaces() bool {
	return h.Kind != "CustomResourceDefinition" &&
		(len(h.DeletePolicies) == 0 || slices.Contains(h.DeletePolicies, release.HookBeforeHookCreation))
}

// DeletedAfter reports whether Helm may delete the hook's object once it has run.
func (h HookRun) DeletedAfter() bool {
	return slices.Contains(h.DeletePolicies, release.HookSucceeded) || slices.Contains(h.DeletePolicies, release.HookFailed)
}
