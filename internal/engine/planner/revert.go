package planner

import (
	"context"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// draftRollback makes an earlier revision the wanted one.
func draftRollback(ctx context.Context, s *subject, d draft) (draft, error) {
	wanted, err := s.history.Revision(s.goal.RevertTo)
	if err != nil {
		return d, err
	}
	if err := s.cluster.LearnLookedUp(ctx, s.goal.Namespace, wanted); err != nil {
		return d, err
	}
	d.Sensitive = slices.Concat(d.Sensitive, s.history.EverDeclared(wanted)) // Perhaps only later.
	declared, err := s.history.RegisterSecrets(s.cluster.Secrets, wanted, d.Sensitive)
	if err != nil {
		return d, err
	}
	d.Sensitive = append(d.Sensitive, declared...)
	d.sensitiveFields = append(d.sensitiveFields, wanted.Stamp.SensitiveFields...)
	d.revision, d.Restores, d.RestoresFailed = wanted, wanted.Number, wanted.Status == release.Failed
	d.Policy.Helm = wanted.Helm
	d.Lasting = lasting(s.history, wanted.Number)
	if len(s.history.Recent) == 0 {
		return d.aimedAt(nil, &wanted.Revision), nil
	}
	newest := s.history.Recent[0] // It may be a failed one that is taken back.
	d.Defaults = helm.DefaultsOf(newest.Record.Chart, wanted.Record.Chart)
	d.Policy.IgnoreFields = slices.Concat(d.Policy.IgnoreFields, keptPasswords(newest, wanted))
	return d.aimedAt(newest, &wanted.Revision), nil
}

// lasting returns what the revisions after one did for good.
func lasting(history *helm.History, after int) (l plan.Lasting) {
	for _, r := range history.Recent {
		if r.Number <= after {
			continue
		}
		for _, name := range r.JobsRun() {
			if !slices.Contains(l.Hooks, name) {
				l.Hooks = append(l.Hooks, name)
			}
		}
		l.CRDs = l.CRDs || len(helm.OwnCRDs(r.Record.Chart)) > 0
	}
	return l
}

// keptPasswords returns the rules that leave alone what the chart generated and keeps through
// lookup. It may have been rotated since, and a render of the wanted revision would keep it too.
func keptPasswords(newest, wanted *helm.Revision) []release.IgnoreRule {
	var rules []release.IgnoreRule
	for _, secret := range wanted.Members {
		if !secret.Is("", "Secret") || !slices.Contains(wanted.Stamp.Kept, secret.Name) {
			continue
		}
		rule := release.IgnoreRule{Kind: secret.Kind, Name: secret.Name}
		current := plan.Counterparts([]release.Document{secret}, newest.Members)[0]
		diff.Walk(diff.Fields("data"), secret.Object["data"], func(path diff.Path, then any) {
			// Other values or another chart may be why it differs.
			if now, exists := path.In(current); exists && (now == then || newest.Stamp.Inputs == wanted.Stamp.Inputs) {
				rule.Paths = append(rule.Paths, path)
			}
		})
		rules = append(rules, rule)
	}
	return rules
}
