package engine

import (
	"context"
	"slices"

	"helm.sh/helm/v3/pkg/release"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

func (p *planner) draftRollback(ctx context.Context) error {
	target, err := p.history.Revision(p.goal.RevertTo)
	if err != nil {
		return err
	}
	p.facts.Sensitive = append(p.facts.Sensitive, p.history.EverDeclared(target)...) // Perhaps only later.
	wanted, err := p.learnFrom(target)
	if err != nil {
		return err
	}
	if len(p.history.Recent) > 0 { // It may be a failed one that is taken back.
		p.startFrom(p.history.Recent[0])
		p.facts.Defaults = helm.DefaultsOf(p.history.Recent[0].Chart, target.Chart)
	}
	p.facts.Action, p.facts.Restores, p.facts.RestoresFailed = plan.Rollback, target.Version, target.Info.Status == release.StatusFailed
	p.aimAt(target)
	p.noteLasting()
	p.keepPasswords(target, wanted)
	return p.observeMembers(ctx, wanted.members)
}

// noteLasting notes what the revisions that are taken back did for good.
func (p *planner) noteLasting() {
	for _, r := range p.history.Recent {
		if r.Version <= p.facts.Restores {
			continue
		}
		for _, hook := range r.Hooks {
			if !hook.LastRun.StartedAt.IsZero() && (hook.Kind == "Job" || hook.Kind == "Pod") && !slices.Contains(p.facts.Lasting.Hooks, hook.Name) {
				p.facts.Lasting.Hooks = append(p.facts.Lasting.Hooks, hook.Name)
			}
		}
		p.facts.Lasting.CRDs = p.facts.Lasting.CRDs || len(ownCRDs(r.Chart)) > 0
	}
}

// keepPasswords leaves alone what the chart generated and keeps through lookup. It
// may have been rotated since, and a render of that revision would keep it too.
func (p *planner) keepPasswords(target *release.Release, wanted *contents) {
	stamp, _ := helm.StampOf(target)
	for _, secret := range wanted.members {
		if len(p.stored) == 0 || !secret.Is("", "Secret") || !slices.Contains(stamp.Kept, secret.Name) {
			continue
		}
		rule := manifest.IgnoreRule{Kind: secret.Kind, Name: secret.Name}
		current := counterparts([]helm.Document{secret}, p.stored[0].members)[0]
		diff.Walk(diff.Fields("data"), secret.Object["data"], func(path diff.Path, then any) {
			// Other values or another chart may be why it differs.
			if now, exists := path.In(current); exists && (now == then || p.sameInputs(stamp)) {
				rule.Paths = append(rule.Paths, path)
			}
		})
		p.goal.IgnoreFields = append(slices.Clip(p.goal.IgnoreFields), rule)
	}
}

func (p *planner) sameInputs(stamp helm.Stamp) bool {
	newest, _ := helm.StampOf(p.history.Recent[0])
	return newest.Inputs == stamp.Inputs
}
