package engine

import (
	"cmp"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/values"
)

// inheritSettings fills in what a revert or a removal does not say from what the
// release was last applied with.
func (p *planner) inheritSettings() (err error) {
	if len(p.history.Recent) == 0 || p.goal.undoes != nil || !p.goal.Revert && p.goal.State == manifest.Present {
		return nil
	}
	stamp, _ := helm.StampOf(p.history.Recent[0]) // Reading the history has checked it.
	o := &p.goal.Options
	o.KeepResources = o.KeepResources || stamp.KeepResources && !p.goal.Sets("keepResources")
	o.KeepHistory = o.KeepHistory || stamp.KeepHistory && !p.goal.Sets("keepHistory")
	if o.ImpersonateServiceAccount == "" && !p.goal.Sets("impersonateServiceAccount") {
		o.ImpersonateServiceAccount = stamp.ServiceAccount
		p.Engine, err = p.as(stamp.ServiceAccount, p.facts.Namespace)
	}
	return err
}

func (p *planner) settings() helm.Settings {
	return helm.Settings{
		Owner: p.request.Ownership.Owner, KeepResources: p.goal.KeepResources, KeepHistory: p.goal.KeepHistory,
		ServiceAccount: p.goal.ImpersonateServiceAccount, Environment: p.request.Ownership.Environment,
	}
}

// outdatedSettings returns what later commands would get wrong from the deployed
// revision's stamp. A release that Helm wrote has none to be wrong.
func (p *planner) outdatedSettings(wanted helm.Stamp) []string {
	stored, _ := helm.StampOf(p.history.Base())
	newPath := func(path diff.Path) bool { return !diff.AnyContains(stored.Sensitive, path) }
	newField := func(f helm.SensitiveField) bool {
		return !diff.AnyContains(sensitiveIn(stored.SensitiveFields, f.Kind, f.Name), f.Path)
	}
	var outdated []string
	for name, differs := range map[string]bool{
		"owner":                     stored.Owner != wanted.Owner,
		"keepResources":             stored.KeepResources != wanted.KeepResources,
		"keepHistory":               stored.KeepHistory != wanted.KeepHistory,
		"impersonateServiceAccount": stored.ServiceAccount != wanted.ServiceAccount,
		"sensitive paths":           slices.ContainsFunc(wanted.Sensitive, newPath) || slices.ContainsFunc(wanted.SensitiveFields, newField),
	} {
		if differs && stored.Version > 0 {
			outdated = append(outdated, name)
		}
	}
	slices.Sort(outdated)
	return outdated
}

// restamp turns a repair into a revision that differs from the deployed one only
// in its stamp. It renders nothing and runs no hook, so it rotates nothing.
func (p *planner) restamp(wanted helm.Stamp) error {
	deployed := *p.history.Base()
	stored, _ := helm.StampOf(&deployed)
	stored.Settings, stored.Commit = wanted.Settings, cmp.Or(p.request.Commit(), stored.Commit)
	stored.Sensitive, stored.SensitiveFields, stored.Derived = wanted.Sensitive, wanted.SensitiveFields, wanted.Derived
	p.facts.Action, p.draft, p.goal.NoHooks, p.goal.RecreatePods = plan.Upgrade, &deployed, true, false
	return stored.Attach(p.draft)
}

// stillSensitive returns the declared paths, and those that were declared before
// and hold the same value.
func (p *planner) stillSensitive(merged *values.Merged) []diff.Path {
	return slices.Concat(merged.Sensitive, slices.DeleteFunc(slices.Clone(p.declaredInBase), func(path diff.Path) bool {
		before, _ := path.In(p.facts.OldValues)
		now, _ := path.In(merged.Tree)
		return diff.AnyContains(merged.Sensitive, path) || !diff.Equal(before, now)
	}))
}
