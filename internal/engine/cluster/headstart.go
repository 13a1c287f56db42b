package cluster

import (
	"context"
	"net/http"
	"strings"
	"sync"
)

// headStart is the transport of one discovery. client-go asks for /apis only once
// /api has answered; this asks for both at once, which saves a round trip.
type headStart struct {
	next http.RoundTripper
	ctx  context.Context

	mu sync.Mutex
	// groups waits for the answer to /apis, if that is on its way.
	groups func() (*http.Response, error)
}

func (t *headStart) RoundTrip(request *http.Request) (*http.Response, error) {
	return t.senderOf(request)()
}

func (t *headStart) senderOf(request *http.Request) func() (*http.Response, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	send := func() (*http.Response, error) { return t.next.RoundTrip(request) }
	switch {
	case t.groups == nil && strings.HasSuffix(request.URL.Path, "/api"):
		// The request's own context ends with its answer.
		early := request.Clone(t.ctx)
		early.URL.Path, early.URL.RawPath = early.URL.Path+"s", ""
		t.groups = sync.OnceValues(func() (*http.Response, error) { //nolint:bodyclose // It is passed on, or ctx ends it.
			return t.next.RoundTrip(early)
		})
		go t.groups() //nolint:errcheck // It gets the error too.
	case t.groups != nil && strings.HasSuffix(request.URL.Path, "/apis"):
		send, t.groups = t.groups, nil
	}
	return send
}
