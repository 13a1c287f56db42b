package bounded_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/kubectlrelease/kubectl-release/internal/bounded"
)

func TestReadAllTakesTheLimitAndNoMore(t *testing.T) {
	const limit = 1 << 20
	if got, err := bounded.ReadAll(strings.NewReader(strings.Repeat("x", limit)), limit); len(got) != limit || err != nil {
		t.Errorf("at the limit: got %d bytes, %v", len(got), err)
	}
	_, err := bounded.ReadAll(strings.NewReader(strings.Repeat("x", limit+1)), limit)
	if err == nil || err.Error() != "it is larger than the limit of 1 MiB" {
		t.Errorf("past the limit: got %v", err)
	}
}

func TestWithinGivesUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, err := bounded.Within(t.Context(), time.Minute, "the registry", func() (int, error) {
			<-t.Context().Done()
			return 0, nil
		})
		if err == nil || err.Error() != "the registry has not answered in 1m0s" {
			t.Errorf("got %v", err)
		}
	})
}

// fetcher serves a handler, and returns a function that reads a path through the transport.
func fetcher(t *testing.T, transport bounded.Transport, handler http.HandlerFunc) func(path string) error {
	server := httptest.NewUnstartedServer(handler)
	server.EnableHTTP2 = true
	server.StartTLS()
	t.Cleanup(server.Close)
	transport.Next = server.Client().Transport
	return func(path string) error {
		response, err := (&http.Client{Transport: &transport}).Get(server.URL + path)
		if err != nil {
			return err
		}
		_, err = io.Copy(io.Discard, response.Body)
		return errors.Join(err, response.Body.Close())
	}
}

func TestAnswersMayShareABudgetWhichAWatchDoesNotSpend(t *testing.T) {
	budget := &bounded.Budget{Limit: 10}
	transport := bounded.Transport{Time: time.Hour, Budget: func() *bounded.Budget { return budget }, Watches: true}
	fetch := fetcher(t, transport, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "123456") })
	if err := errors.Join(fetch("/"), fetch("/?watch=true")); err != nil {
		t.Error(err)
	}
	if fetch("/") == nil {
		t.Error("the second answer was within the budget")
	}
}

func TestAStalledAnswerNamesTheLimit(t *testing.T) {
	fetch := fetcher(t, bounded.Transport{Time: 50 * time.Millisecond, Budget: bounded.Each(10)},
		func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/body" {
				w.(http.Flusher).Flush()
			}
			<-r.Context().Done()
		})
	for _, path := range []string{"/headers", "/body"} {
		if err := fetch(path); err == nil || !strings.Contains(err.Error(), "no whole answer in 50ms") {
			t.Errorf("%s: got %v", path, err)
		}
	}
}
