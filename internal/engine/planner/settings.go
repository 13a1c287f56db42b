package planner

import (
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// inheriting fills in what a command without a manifest does not say from what the
// release was last applied with.
func inheriting(spec release.Spec, stored helm.Settings) release.Spec {
	unstated := func(option string) bool { return !slices.Contains(spec.Stated, option) }
	spec.KeepResources = spec.KeepResources || stored.KeepResources && unstated("keepResources")
	spec.KeepHistory = spec.KeepHistory || stored.KeepHistory && unstated("keepHistory")
	if spec.ImpersonateServiceAccount == "" && unstated("impersonateServiceAccount") {
		spec.ImpersonateServiceAccount = stored.ServiceAccount
	}
	return spec
}

func settingsOf(spec release.Spec, ownership Ownership) helm.Settings {
	return helm.Settings{
		Owner:          ownership.Owner,
		Environment:    ownership.Environment,
		KeepResources:  spec.KeepResources,
		KeepHistory:    spec.KeepHistory,
		ServiceAccount: spec.ImpersonateServiceAccount,
	}
}

// outdatedSettings returns what later commands would get wrong from the deployed
// revision's stamp. A release that Helm wrote has none to be wrong.
func outdatedSettings(stored, wanted helm.Stamp) []string {
	known := diff.SetOf(stored.Sensitive)
	newPath := func(path diff.Path) bool { return !known.Contains(path) }
	newField := func(f helm.SensitiveField) bool {
		return !diff.AnyContains(helm.SensitiveIn(stored.SensitiveFields, f.Kind, f.Name), f.Path)
	}
	var outdated []string
	for name, differs := range map[string]bool{
		"owner":                     stored.Owner != wanted.Owner,
		"keepResources":             stored.KeepResources != wanted.KeepResources,
		"keepHistory":               stored.KeepHistory != wanted.KeepHistory,
		"impersonateServiceAccount": stored.ServiceAccount != wanted.ServiceAccount,
		"sensitive paths": slices.ContainsFunc(wanted.Sensitive, newPath) ||
			slices.ContainsFunc(wanted.SensitiveFields, newField),
	} {
		if differs && stored.Version > 0 {
			outdated = append(outdated, name)
		}
	}
	slices.Sort(outdated)
	return outdated
}

// stillSensitive returns the declared paths, and those that were declared before
// and hold the same value.
func stillSensitive(declaredBefore []diff.Path, old map[string]any, values *release.Values) []diff.Path {
	declared := diff.SetOf(values.Sensitive)
	return slices.Concat(values.Sensitive, slices.DeleteFunc(slices.Clone(declaredBefore), func(path diff.Path) bool {
		before, _ := path.In(old)
		now, _ := path.In(values.Tree)
		return declared.Contains(path) || !diff.Equal(before, now)
	}))
}
