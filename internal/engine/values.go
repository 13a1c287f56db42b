package engine

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/values"
)

// Values returns a release's merged values, masked, each with its source.
// connect is called only if they need the cluster.
func (o Offline) Values(ctx context.Context, r *manifest.Release, connect func() (*Engine, error)) ([]plan.Field, error) {
	reach := sync.OnceValues(func() (*Engine, error) {
		e, err := connect()
		if err != nil {
			return nil, err
		}
		if err := e.contact(ctx); err != nil {
			return nil, err
		}
		return e.as(r.ImpersonateServiceAccount, r.Namespace)
	})
	parts := assembler{release: r}
	var live map[string]any
	var sensitive []diff.Path
	if r.ReuseValues {
		e, err := reach()
		if err != nil {
			return nil, err
		}
		history, err := e.store.History(ctx, r.ID())
		if err != nil {
			return nil, err
		}
		if base := history.Base(); base != nil {
			parts.deployed, live = base, base.Config
			if sensitive, err = e.learnRevision(history, base); err != nil {
				return nil, err
			}
		}
	}
	parts.resolver = resolverOf(r, o.Secrets, func(query release.Ref) (map[string]any, error) {
		e, err := reach()
		if err != nil {
			return nil, err
		}
		return e.read(ctx, query)
	})
	merged, err := values.Merge(r, parts.resolver, live)
	if err != nil {
		return nil, o.Secrets.Error(err)
	}
	// Only a render shows which values land in a Secret.
	if err := o.render(parts, &Rendered{}); err != nil && !o.Secrets.Reveal {
		return nil, fmt.Errorf("%s: %w\nWithout a render it is not known which values are secret; --show-secrets prints them all", r.ID(), o.Secrets.Error(err))
	}
	sensitive = slices.Concat(sensitive, merged.Sensitive, o.Secrets.AddLanded(merged.Tree))
	o.Secrets.AddValues(merged.Tree, merged.Sensitive)
	return plan.ValueFields(nil, merged.Tree, merged.Sources, o.Secrets, mask.Rules{Declared: sensitive}), nil
}
