package cluster

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"k8s.io/client-go/transport"
)

// unqueued marks the context of a discovery or of a lease's renewal, whose short
// timeouts must not run out in the queue.
func unqueued(ctx context.Context) context.Context {
	return context.WithValue(ctx, unqueuedKey{}, true)
}

type unqueuedKey struct{}

// A layer does something with a request on its way to the next transport.
type layer func(request *http.Request, next http.RoundTripper) (*http.Response, error)

// around returns the wrapper that puts a layer around a transport.
func around(l layer) transport.WrapperFunc {
	return func(next http.RoundTripper) http.RoundTripper { return layered{l, next} }
}

type layered struct {
	layer layer
	next  http.RoundTripper
}

func (t layered) RoundTrip(request *http.Request) (*http.Response, error) {
	return t.layer(request, t.next)
}

func (t layered) WrappedRoundTripper() http.RoundTripper { return t.next }

// slots bound the requests in flight.
type slots chan struct{}

// send holds a slot until the answer's headers, so a watch does not keep it.
func (s slots) send(request *http.Request, next http.RoundTripper) (*http.Response, error) {
	if request.Context().Value(unqueuedKey{}) == nil {
		select {
		case s <- struct{}{}:
			defer func() { <-s }()
		case <-request.Context().Done():
			return nil, request.Context().Err()
		}
	}
	start := time.Now()
	response, err := next.RoundTrip(request)
	outcome := slog.Any("error", err)
	if err == nil {
		outcome = slog.Int("status", response.StatusCode)
	}
	slog.Debug("request", "method", request.Method, "url", request.URL.RequestURI(), outcome, "took", time.Since(start))
	return response, err
}
