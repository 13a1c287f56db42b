package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A refusal is why a release must not be applied. Nothing of it was written.
type refusal struct{ reason string }

func (r *refusal) Error() string { return r.reason }

func stale(format string, args ...any) error {
	return &refusal{"the plan is stale: " + fmt.Sprintf(format, args...) + "; plan again"}
}

// checkFresh returns a refusal if the cluster has left what the job was planned on.
// With needsPending, what they will write is not looked at.
func (e *Engine) checkFresh(ctx context.Context, j *job, needsPending bool) error {
	switch head, err := e.store.Head(ctx, j.ID); {
	case err != nil:
		return err
	case head.Revision == 0 && j.Head.Revision > 0:
		return stale("the release was uninstalled")
	case head.Revision == j.Head.Revision && head.UID != j.Head.UID:
		return stale("the release was uninstalled and installed again")
	case head != j.Head:
		return stale("the release is now at revision %d, %s", head.Revision, head.Status)
	}
	if err := forEach(j.Inputs, func(input clusterInput) error {
		// Another release of this run may have made what both would make.
		shared := slices.ContainsFunc(j.Prerequisites, func(s *step) bool { return s.Shared && s.Action != "" && matches(input.Query, s.Ref) })
		if shared || input.Foreseen && needsPending {
			return nil
		}
		return e.checkInput(ctx, j.ID, input)
	}); err != nil {
		return err
	}
	if err := forEach(j.Displaced, func(s *step) error { return e.checkDisplaced(ctx, j, s) }); err != nil {
		return err
	}
	return forEach(slices.Concat(j.Prerequisites, j.Steps), func(s *step) error { return e.checkStep(ctx, j.ID, s) })
}

func (e *Engine) checkInput(ctx context.Context, reader release.ID, input clusterInput) error {
	if !e.cluster.APIs().Serves(input.Query) {
		return nil
	}
	answer, err := e.read(ctx, input.Query)
	switch now := newClusterInput(reader, input.Query, answer); {
	case err != nil:
		return err
	case input.Foreseen && now.Data != input.Data:
		return stale("%s, which the release reads, is not as the plan of a release it needs would leave it", input.Query)
	case now.Data != input.Data, !input.Foreseen && input.Content != "" && now.Content != input.Content:
		return stale("%s, which the release reads, has changed", input.Query)
	default:
		return nil
	}
}

func (e *Engine) checkStep(ctx context.Context, id release.ID, s *step) error {
	if s.Shared && s.Action != plan.Update || s.Unreadable || s.Action == plan.Keep || s.Action == "" && s.Changes == "" {
		return nil
	}
	live, err := e.cluster.Get(ctx, s.Ref)
	if err != nil {
		return err
	}
	switch uid := string(release.UID(live)); {
	case live == nil && (s.Action == plan.Create || s.Action == plan.Delete || s.NewSchema):
		return nil
	case live == nil:
		return stale("%s was deleted", s.Ref)
	case s.UID == "":
		return stale("%s was created by someone else", s.Ref)
	case uid != s.UID:
		return stale("%s was replaced", s.Ref)
	case s.Action == plan.Delete && release.MarkedToKeep(live):
		return stale("%s is now marked to be kept", s.Ref)
	case s.Shared && len(s.merge(live).Estimate()) == 0: // Another release has made the same write.
		return nil
	case s.Changes != "" && !s.NewSchema && s.digest(s.merge(live)) != s.Changes:
		return stale("%s was changed in fields that release %s sets", s.Ref, id.Name)
	default:
		return nil
	}
}
