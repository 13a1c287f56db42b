package cluster

import (
	"context"
	"errors"
	"io"
	"net"
	"net/url"
	"regexp"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
)

// Retry repeats a request through conflicts and transient errors.
func Retry(ctx context.Context, request func() error) error {
	return repeat(ctx, func(err error) bool { return apierrors.IsConflict(err) || Transient(err) }, request)
}

// attempts is how often a request is sent before its error counts.
const attempts = 6

func repeat(ctx context.Context, retriable func(error) bool, request func() error) error {
	backoff := wait.Backoff{Steps: attempts, Duration: 20 * time.Millisecond, Factor: 2.5, Jitter: 0.2}
	return retry.OnError(backoff, func(err error) bool { return ctx.Err() == nil && retriable(err) }, request)
}

// Transient reports whether an error says nothing about the request itself, so
// that repeating it may succeed. The request may have taken effect.
func Transient(err error) bool {
	return apierrors.IsInternalError(err) || apierrors.IsServiceUnavailable(err) || apierrors.IsTooManyRequests(err) ||
		apierrors.IsServerTimeout(err) || apierrors.IsTimeout(err) || apierrors.IsUnexpectedServerError(err) ||
		utilnet.IsProbableEOF(err) || utilnet.IsConnectionReset(err) || utilnet.IsConnectionRefused(err) ||
		utilnet.IsHTTP2ConnectionLost(err) || isConnectionLost(err)
}

// unexportedErrors matches the errors of a lost connection that net/http does not export.
var unexportedErrors = regexp.MustCompile(`stream error|server closed idle connection`)

// isConnectionLost knows the ways to lose a connection that client-go has no name for.
func isConnectionLost(err error) bool {
	_, network := errors.AsType[*net.OpError](err)
	_, transport := errors.AsType[*url.Error](err)
	return network || errors.Is(err, io.ErrUnexpectedEOF) ||
		transport && unexportedErrors.MatchString(err.Error())
}
