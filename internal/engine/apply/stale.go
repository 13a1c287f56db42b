package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/engine/target"
	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

var errMadeByCommand = errors.New("it has been created since the plan was made, perhaps by one of the run's " +
	"commands; leave it to either the command or the release, or set takeOwnership: true and plan again")

func stale(format string, args ...any) error {
	return Refusal("the plan is stale: " + fmt.Sprintf(format, args...) + "; plan again")
}

// Check returns a Refusal if the cluster has left what the work was planned on, and
// names the run that is at work on the release, if one is. With needsPending, what the
// releases that it needs will write is not looked at.
func (w *Work) Check(ctx context.Context, c *target.Cluster, needsPending bool) error {
	if err := w.checkPrograms(); err != nil {
		return err
	}
	err := w.checkFresh(ctx, c, needsPending)
	if !Refused(err) {
		return err
	}
	if holder, _ := c.Holder(ctx, w.ID); holder != nil {
		if dead, _ := c.IsDead(ctx, w.ID, holder); !dead {
			return fmt.Errorf("%w, and %w", &cluster.HeldError{Holder: holder.Name}, err)
		}
	}
	return err
}

func (w *Work) checkFresh(ctx context.Context, c *target.Cluster, needsPending bool) error {
	switch head, err := c.Store.Head(ctx, w.ID); {
	case err != nil:
		return err
	case head.Revision == 0 && w.Head.Revision > 0:
		return stale("the release was uninstalled")
	case head.Revision == w.Head.Revision && head.UID != w.Head.UID:
		return stale("the release was uninstalled and installed again")
	case head != w.Head:
		return stale("the release is now at revision %d, %s", head.Revision, head.Status)
	}
	if err := parallel.Each(w.Inputs, func(input target.Input) error {
		// Another release of this run may have made what both would make.
		shared := slices.ContainsFunc(w.Prerequisites, func(s *Step) bool {
			return s.Shared && s.Action != "" && input.Query.Selects(s.Ref)
		})
		if shared || input.Foreseen && needsPending {
			return nil
		}
		return w.checkInput(ctx, c, input)
	}); err != nil {
		return err
	}
	if err := parallel.Each(w.Displaced, func(s *Step) error { return w.checkDisplaced(ctx, c, s) }); err != nil {
		return err
	}
	return parallel.Each(slices.Concat(w.Prerequisites, w.Steps), func(s *Step) error { return w.checkStep(ctx, c, s) })
}

func (w *Work) checkInput(ctx context.Context, c *target.Cluster, input target.Input) error {
	if !c.APIs().Serves(input.Query) {
		return nil
	}
	answer, err := c.Read(ctx, input.Query)
	switch now := target.NewInput(w.ID, input.Query, answer); {
	case err != nil:
		return err
	case input.Foreseen && now.Data != input.Data:
		return stale("%s, which the release reads, is not as the plan of a release it needs would leave it", input.Query)
	case now.Data != input.Data, !input.Foreseen && input.Content != "" && now.Content != input.Content:
		return stale("%s, which the release reads, has changed", input.Query)
	case !input.Foreseen && input.Content != "" && input.UIDs != "" && now.UIDs != input.UIDs:
		return stale("%s, which the release reads, was replaced", input.Query)
	default:
		return nil
	}
}

func (w *Work) checkStep(ctx context.Context, c *target.Cluster, s *Step) error {
	if s.Shared && s.Action != plan.Update || s.Unreadable || s.Action == plan.Keep || s.Action == "" && s.Changes == "" {
		return nil
	}
	live, err := c.Get(ctx, s.Ref)
	if err != nil {
		return err
	}
	switch uid := release.UID(live); {
	case live == nil && (s.Action == plan.Create || s.Action == plan.Delete || s.NewSchema):
		return nil
	case live == nil:
		return stale("%s was deleted", s.Ref)
	case s.UID == "" && s.Action == plan.Create && plan.CameWithNamespace(live): // Another release may have made that.
		return nil
	case s.UID == "" && w.AfterPrepare:
		if owner, _ := release.Owner(live); owner == w.ID {
			return nil
		}
		return Refusal(s.Ref.String() + ": " + errMadeByCommand.Error())
	case s.UID == "":
		return stale("%s was created by someone else", s.Ref)
	case uid != s.UID:
		return stale("%s was replaced", s.Ref)
	case s.Action == plan.Delete && release.MarkedToKeep(live):
		return stale("%s is now marked to be kept", s.Ref)
	case s.Shared && len(s.Merge(live).Estimate()) == 0: // Another release has made the same write.
		return nil
	case s.Changes != "" && !s.NewSchema && s.Digest(s.Merge(live)) != s.Changes:
		return stale("%s was changed in fields that release %s sets", s.Ref, w.Name)
	default:
		return nil
	}
}
