package cluster

import (
	"context"
	"errors"
	"io"
	"net"
	"net/url"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilnet "k8s.io/apimachinery/pkg/util/net"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

// Try runs a dry run and returns the server's verdict. The error is for
// requests that got none.
func Try(ctx context.Context, dryRun func(context.Context) error) (plan.Trial, error) {
	var trial plan.Trial
	err := dryRun(context.WithValue(ctx, trialKey{}, &trial))
	if err == nil {
		return trial, nil
	}
	status, answered := errors.AsType[*apierrors.StatusError](err)
	if !answered || apierrors.IsTooManyRequests(err) || apierrors.IsUnauthorized(err) {
		return trial, err
	}
	trial.Refusal = &plan.Refusal{Reason: string(status.ErrStatus.Reason), Message: status.ErrStatus.Message}
	return trial, nil
}

type trialKey struct{}

// warningCollector keeps the server's warnings off the screen, and hands those
// about unknown fields to the trial that caused them.
type warningCollector struct{}

func (warningCollector) HandleWarningHeaderWithContext(ctx context.Context, _ int, _, warning string) {
	trial, trying := ctx.Value(trialKey{}).(*plan.Trial)
	field, unknown := strings.CutPrefix(warning, "unknown field ")
	field = strings.Trim(field, `"`)
	if trying && unknown && !slices.Contains(trial.UnknownFields, field) {
		trial.UnknownFields = append(trial.UnknownFields, field)
	}
}

// Transient reports whether an error says nothing about the request itself, so
// that repeating it may succeed. The request may have taken effect.
func Transient(err error) bool {
	return apierrors.IsInternalError(err) || apierrors.IsServiceUnavailable(err) || apierrors.IsTooManyRequests(err) ||
		apierrors.IsServerTimeout(err) || apierrors.IsTimeout(err) || apierrors.IsUnexpectedServerError(err) ||
		utilnet.IsProbableEOF(err) || utilnet.IsConnectionReset(err) || utilnet.IsConnectionRefused(err) ||
		utilnet.IsHTTP2ConnectionLost(err) || brokeOff(err)
}

// brokeOff knows the ways to lose a connection that client-go has no name for.
// net/http does not export the errors of the last two.
func brokeOff(err error) bool {
	_, network := errors.AsType[*net.OpError](err)
	_, transport := errors.AsType[*url.Error](err)
	return network || errors.Is(err, io.ErrUnexpectedEOF) ||
		transport && (strings.Contains(err.Error(), "stream error") || strings.Contains(err.Error(), "server closed idle connection"))
}
