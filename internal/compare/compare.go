// Package compare reads the two sides of a comparison: stored revisions, environments, commits or the files.
package compare

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/engine"
	"github.com/kubectlrelease/kubectl-release/internal/engine/render"
	"github.com/kubectlrelease/kubectl-release/internal/git"
	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/source"
)

// A Request asks how some releases differ between two sides.
type Request struct {
	From, To Side
	// Names and Source choose the releases.
	Names  []string
	Source source.Source
	// Offline renders the sides that are not stored.
	Offline render.Offline
	// Connect is called only for a stored side, with the context that the source names, if any.
	Connect func(context string) (*engine.Engine, error)
}

// Copies reports whether Run makes temporary files, and so must be left to return.
func (r Request) Copies() bool { return r.From.kind == commit || r.To.kind == commit }

// Run returns the masked differences, in the form of a plan.
func (r Request) Run(ctx context.Context) (*plan.Plan, error) {
	if r.From.kind == revision && r.To.kind == files {
		r.To.kind = revision
	}
	if r.stored() && (len(r.Names) == 0 || r.Source.Selector != "") {
		return nil, fmt.Errorf("name the release whose revision is meant, as in %s diff web --from 7", r.Source.Command)
	}
	// A record lacks the CRDs of subcharts.
	r.Offline.IncludeCRDs, r.Offline.Lenient = !r.stored(), true
	from, to := r.newReading(r.From), r.newReading(r.To)
	for _, side := range []*reading{from, to} {
		if side.kind != commit {
			continue
		}
		if slices.Contains(r.Source.Files, "-") {
			return nil, side.fault(errors.New("a manifest on standard input is in no commit; name its file"))
		}
		checkout, err := git.CheckOut(ctx, r.Source.Dir(), side.name, subcharts)
		if err != nil {
			return nil, side.fault(err)
		}
		defer func() { _ = checkout.Remove() }() // The comparison is worth more than that error.
		side.checkout = checkout
	}

	// A signal does not wait for a render, which may be waiting for a chart.
	return parallel.Await(ctx, func() (*plan.Plan, error) {
		if err := r.read(ctx, from, to); err != nil {
			return nil, err
		}
		return plan.Comparison(from.result, to.result, r.acrossNamespaces(), r.Offline.Secrets), nil
	})
}

// read opens both sides before it renders either, so that a mistyped one is reported at once.
func (r Request) read(ctx context.Context, from, to *reading) error {
	var lacks []error
	for _, side := range []*reading{from, to} {
		if err := side.fault(r.open(ctx, side)); errors.Is(err, errNotInCommit) { // Such a side has no releases.
			lacks = append(lacks, err)
		} else if err != nil {
			return err
		}
	}
	if len(lacks) > 1 {
		return errors.Join(lacks...)
	}
	if err := from.fault(r.render(from, to.result.Releases)); err != nil {
		return err
	}
	if err := to.fault(r.render(to, from.result.Releases)); err != nil {
		return err
	}
	return r.checkChoice(from.result, to.result)
}

// stored reports whether a side is read from the cluster.
func (r Request) stored() bool { return r.From.kind == revision || r.To.kind == revision }

// acrossNamespaces reports whether a release is the same one in another namespace.
func (r Request) acrossNamespaces() bool {
	return r.stored() || r.environmentOf(r.From) != r.environmentOf(r.To)
}

// environmentOf returns a side's own environment, or the source's. Without either, a revision is
// looked for in the environment that it is compared with.
func (r Request) environmentOf(s Side) string {
	switch chosen := r.Source.Environment; {
	case s.kind == environment:
		return s.name
	case s.kind == revision && chosen == "" && r.From.kind == environment:
		return r.From.name
	case s.kind == revision && chosen == "" && r.To.kind == environment:
		return r.To.name
	default:
		return chosen
	}
}

// checkChoice refuses a name or a selector that neither side has a release for.
func (r Request) checkChoice(from, to plan.Side) error {
	all := slices.Concat(from.Releases, to.Releases)
	for _, name := range r.Names {
		if !slices.ContainsFunc(all, func(s *plan.Snapshot) bool { return s.Name == name || s.ID.String() == name }) {
			return fmt.Errorf("neither %s nor %s has a release %q", from.Name, to.Name, name)
		}
	}
	if selector := r.Source.Selector; len(all) == 0 && selector != "" {
		return fmt.Errorf("no release of %s or %s has labels that match %q", from.Name, to.Name, selector)
	}
	return nil
}
