package cluster

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/client-go/rest"
)

// A loginClock stands still while a request waits for a credential plugin. That may be
// waiting for a person, and says nothing of the cluster.
type loginClock struct {
	mu sync.Mutex
	// waiting counts the requests that stop the clock, which they have done since stopped.
	waiting int
	stopped time.Time
	behind  time.Duration
}

func (c *loginClock) now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiting > 0 {
		return c.stopped.Add(-c.behind)
	}
	return time.Now().Add(-c.behind)
}

func (c *loginClock) stop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiting++; c.waiting == 1 {
		c.stopped = time.Now()
	}
}

func (c *loginClock) start() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiting--; c.waiting == 0 {
		c.behind += time.Since(c.stopped)
	}
}

// WithTimeout is context.WithTimeoutCause, except that time spent logging in does not count.
func (c *Client) WithTimeout(ctx context.Context, limit time.Duration, cause error) (context.Context, func()) {
	const resolution = 10 * time.Millisecond
	ctx, cancel := context.WithCancelCause(ctx)
	deadline := c.clock.now().Add(limit)
	go func() {
		for left := limit; left > 0; left = deadline.Sub(c.clock.now()) {
			select {
			case <-ctx.Done():
				return
			case <-time.After(max(left, resolution)):
			}
		}
		cancel(cause)
	}()
	return ctx, func() { cancel(nil) }
}

// httpClient returns the client of a configuration. client-go runs a credential plugin
// within a request, in a layer of its own. The clock stops above that layer, and runs
// again below it.
func (c *loginClock) httpClient(config *rest.Config) (*http.Client, error) {
	if config.ExecProvider == nil && config.AuthProvider == nil {
		return rest.HTTPClientFor(config)
	}
	config = rest.CopyConfig(config)
	config.Wrap(around(func(request *http.Request, next http.RoundTripper) (*http.Response, error) {
		c.start()
		defer c.stop()
		return next.RoundTrip(request)
	}))
	next, err := rest.TransportFor(config)
	return &http.Client{Transport: &loginTransport{next: next, clock: c}, Timeout: config.Timeout}, err
}

// A loginTransport is the layer above that of a credential plugin.
type loginTransport struct {
	next  http.RoundTripper
	clock *loginClock
	// accepted says that the server has accepted the plugin's credentials before.
	accepted atomic.Bool
}

// RoundTrip repeats a request whose credentials have run out. client-go then gets new
// ones, but only for later requests.
func (t *loginTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.send(request.Clone(request.Context()))
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusUnauthorized {
		t.accepted.Store(true)
		return response, nil
	}
	if !t.accepted.Load() || request.Body != nil && request.GetBody == nil {
		return response, nil
	}
	_ = response.Body.Close()
	again := request.Clone(request.Context())
	if request.Body != nil {
		if again.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	return t.send(again)
}

// send ends with the request's context, which the plugin knows nothing of.
func (t *loginTransport) send(request *http.Request) (*http.Response, error) {
	var response *http.Response
	sent := make(chan error, 1)
	go func() {
		t.clock.stop()
		defer t.clock.start()
		var err error
		response, err = t.next.RoundTrip(request) //nolint:bodyclose // It is passed on, or the context ends it.
		sent <- err
	}()
	select {
	case err := <-sent:
		return response, err
	case <-request.Context().Done():
		return nil, request.Context().Err()
	}
}

func (t *loginTransport) WrappedRoundTripper() http.RoundTripper { return t.next }
