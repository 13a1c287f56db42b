package cluster

import (
	"context"
	"errors"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// Try runs a dry run and returns the server's verdict. The error is for
// requests that got none.
func Try(ctx context.Context, dryRun func(context.Context) error) (release.DryRunResult, error) {
	var result release.DryRunResult
	err := dryRun(context.WithValue(ctx, resultKey{}, &result))
	if err == nil {
		return result, nil
	}
	status, answered := errors.AsType[*apierrors.StatusError](err)
	if !answered || apierrors.IsTooManyRequests(err) || apierrors.IsUnauthorized(err) {
		return result, err
	}
	result.Refusal = &release.Refusal{Reason: status.ErrStatus.Reason, Message: status.ErrStatus.Message}
	return result, nil
}

type resultKey struct{}

// warningCollector keeps the server's warnings off the screen, and hands those
// about unknown fields to the dry run that caused them.
type warningCollector struct{}

func (warningCollector) HandleWarningHeaderWithContext(ctx context.Context, _ int, _, warning string) {
	result, trying := ctx.Value(resultKey{}).(*release.DryRunResult)
	field, unknown := strings.CutPrefix(warning, "unknown field ")
	field = strings.Trim(field, `"`)
	if trying && unknown && !slices.Contains(result.UnknownFields, field) {
		result.UnknownFields = append(result.UnknownFields, field)
	}
}
