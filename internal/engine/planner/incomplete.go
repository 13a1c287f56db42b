package planner

import (
	"errors"
	"fmt"
	"slices"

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
	return &IncompleteError{secrets.Error(errorsOf(all)), p}
}
