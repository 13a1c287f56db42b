package bounded

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

// A Transport limits each answer.
type Transport struct {
	Next http.RoundTripper
	// Time runs until the body is read.
	Time time.Duration
	// Budget returns the budget for an answer, which may be shared with others.
	Budget func() *Budget
	// Watches exempts Kubernetes watches, which are meant not to end.
	Watches bool
}

// Each gives every answer a budget of its own.
func Each(limit int64) func() *Budget { return func() *Budget { return &Budget{Limit: limit} } }

// RoundTrip implements http.RoundTripper.
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if t.Watches && request.URL.Query().Get("watch") == "true" {
		return t.Next.RoundTrip(request)
	}
	ctx, cancel := context.WithTimeoutCause(request.Context(), t.Time, fmt.Errorf("no whole answer in %s", t.Time))
	response, err := t.Next.RoundTrip(request.WithContext(ctx))
	if err != nil {
		defer cancel()
		return nil, explained(ctx, err)
	}
	response.Body = &body{t.Budget().Reader(response.Body), response.Body, ctx, cancel}
	return response, nil
}

// WrappedRoundTripper lets client-go find the connections below.
func (t *Transport) WrappedRoundTripper() http.RoundTripper { return t.Next }

type body struct {
	reader io.Reader
	closer io.Closer
	ctx    context.Context
	cancel context.CancelFunc
}

func (b *body) Read(p []byte) (int, error) {
	n, err := b.reader.Read(p)
	return n, explained(b.ctx, err)
}

func (b *body) Close() error {
	defer b.cancel()
	return b.closer.Close()
}

// explained names the limit that ran out, which HTTP/2 leaves out.
func explained(ctx context.Context, err error) error {
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
