package cluster

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// Try runs a dry run and returns the server's verdict. The error is for
// requests that got none, even when repeated.
func Try(ctx context.Context, dryRun func(context.Context) error) (release.DryRunResult, error) {
	var result release.DryRunResult
	err := repeat(ctx, inconclusive, func() error { return dryRun(context.WithValue(ctx, resultKey{}, &result)) })
	if err == nil {
		return result, nil
	}
	if inconclusive(err) {
		return result, fmt.Errorf("the API server failed to answer a dry run %d times; try again once it is well: %w",
			attempts, err)
	}
	status, answered := errors.AsType[*apierrors.StatusError](err)
	if !answered || apierrors.IsUnauthorized(err) {
		return result, err
	}
	result.Refusal = &release.Refusal{Reason: status.ErrStatus.Reason, Message: status.ErrStatus.Message}
	return result, nil
}

// verdictWords are in the refusals that come with the status of a server's failure.
var verdictWords = regexp.MustCompile(`(?:calling|admission|conversion) webhook|range is full`)

func inconclusive(err error) bool { return Transient(err) && !verdictWords.MatchString(err.Error()) }

type resultKey struct{}

// warningCollector keeps the server's warnings off the screen, and hands them
// to the dry run that caused them.
type warningCollector struct{}

func (warningCollector) HandleWarningHeaderWithContext(ctx context.Context, _ int, _, warning string) {
	result, trying := ctx.Value(resultKey{}).(*release.DryRunResult)
	if !trying {
		return
	}
	list := &result.Warnings
	if field, unknown := strings.CutPrefix(warning, "unknown field "); unknown {
		list, warning = &result.UnknownFields, strings.Trim(field, `"`)
	}
	if !slices.Contains(*list, warning) {
		*list = append(*list, warning)
	}
}
