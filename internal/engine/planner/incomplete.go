package planner

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
)

// An IncompleteError says that some releases cannot be planned. Nothing may then be applied.
type IncompleteError struct {
	err error
	// Plan shows those releases with their errors, beside the plans of the others.
	Plan *plan.Plan
}

func (e *IncompleteError) Error() string { return e.err.Error() }

func (e *IncompleteError) Unwrap() error { return e.err }

// errNeedFailed is the error of a release whose own would only repeat that of one that it needs.
var errNeedFailed = errors.New("a release that it needs cannot be planned")

func errorsOf(releases []*planned) error {
	var errs []error
	for _, r := range releases {
		if r.err != nil && !errors.Is(r.err, errNeedFailed) {
			errs = append(errs, fmt.Errorf("%s: %w", r.ID, r.err))
		}
	}
	return errors.Join(errs...)
}

// incomplete puts the releases that failed in their places in the plan of the others.
func incomplete(p *plan.Plan, all []*planned, secrets *mask.Set) *IncompleteError {
	for i, r := range all {
		if r.err != nil {
			p.Releases = slices.Insert(p.Releases, i, plan.Unplanned(r.ID, secrets.Error(r.err)))
		}
	}
	return &IncompleteError{secrets.Error(errors.Join(errorsOf(all), confinement(all))), p}
}

// unreadable marks the error of a release whose records the user may not read.
type unreadable struct{ error }

// confinement tells a user who may read only some of the namespaces how to plan just those.
func confinement(all []*planned) error {
	readable, forbidden := sets.New[string](), sets.New[string]()
	for _, r := range all {
		readable.Insert(r.ID.Namespace)
		if _, is := errors.AsType[unreadable](r.err); is {
			forbidden.Insert(r.ID.Namespace)
		}
	}
	own := sets.List(readable.Difference(forbidden))
	if len(forbidden) == 0 || len(own) == 0 {
		return nil
	}
	selector := "namespace=" + own[0]
	if len(own) > 1 {
		selector = "'namespace in (" + strings.Join(own, ",") + ")'"
	}
	return fmt.Errorf("this account may not read the releases in %s; to plan just the others, add -l %s",
		strings.Join(sets.List(forbidden), ", "), selector)
}
