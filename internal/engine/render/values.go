package render

import (
	"context"
	"fmt"
	"sync"

	"github.com/kubectlrelease/kubectl-release/internal/engine/target"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// Values returns a release's merged values, masked, each with its source.
// connect is called only if they need the cluster.
func (o Offline) Values(
	ctx context.Context, spec release.Spec, connect func() (*target.Cluster, error),
) ([]plan.Field, error) {
	fields, _, err := o.values(ctx, spec, connect)
	return fields, err
}

// values also returns the source that they were read from.
func (o Offline) values(
	ctx context.Context, spec release.Spec, connect func() (*target.Cluster, error),
) ([]plan.Field, Source, error) {
	reach := sync.OnceValues(func() (*target.Cluster, error) {
		c, err := connect()
		if err != nil {
			return nil, err
		}
		if err := c.Contact(ctx); err != nil {
			return nil, err
		}
		return c.For(spec)
	})
	source := o.source(spec, func(query release.Ref) (map[string]any, error) {
		c, err := reach()
		if err != nil {
			return nil, err
		}
		return c.Read(ctx, query)
	})
	var sensitive []diff.Path
	if spec.ReuseValues {
		c, err := reach()
		if err != nil {
			return nil, source, err
		}
		if source.Deployed, sensitive, err = c.Deployed(ctx, spec.ID); err != nil {
			return nil, source, err
		}
	}
	values, err := source.readValues()
	if err != nil {
		return nil, source, o.Secrets.Error(err)
	}
	// Only a render shows which values land in a Secret.
	if err := o.render(source, &Rendered{}); err != nil && !o.Secrets.Reveal {
		return nil, source, fmt.Errorf("%s: %w\nWithout a render it is not known which values are secret; "+
			"--show-secrets prints them all", spec.ID, o.Secrets.Error(err))
	}
	rules := mask.Rules{Declared: diff.SetOf(sensitive, values.Sensitive, o.Secrets.AddLanded(values.Tree))}
	o.Secrets.AddValues(values.Tree, values.Sensitive)
	return plan.ValueFields(nil, values.Tree, values.Sources, o.Secrets, rules), source, nil
}
