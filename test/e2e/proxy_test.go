package e2e

import (
	"bytes"
	"context"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/kubectlrelease/kubectl-release/internal/testcluster"
)

// An interceptor decides what becomes of a write on its way to the server.
type interceptor func(w http.ResponseWriter, r *http.Request, server http.Handler)

// proxy starts a reverse proxy to the API server on loopback, and returns the
// flag that makes the plugin use it. Reads and dry runs pass untouched.
func (s *sandbox) proxy(intercept interceptor) (flag string) {
	s.t.Helper()
	target, err := url.Parse(cluster.Config.Host)
	s.must(err)
	server := httputil.NewSingleHostReverseProxy(target)
	server.FlushInterval, server.ErrorLog = -1, log.New(io.Discard, "", 0)
	server.Transport, err = rest.TransportFor(cluster.Config)
	s.must(err)

	proxy := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // The plugin has gone.
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		dryRun := r.URL.Query().Has("dryRun") || r.Method == http.MethodDelete && bytes.Contains(body, []byte(`"dryRun"`))
		if r.Method == http.MethodGet || dryRun {
			server.ServeHTTP(w, r)
		} else {
			intercept(w, r, server)
		}
	}))
	proxy.EnableHTTP2, proxy.Config.ErrorLog = true, server.ErrorLog
	proxy.Config.ConnContext = func(ctx context.Context, c net.Conn) context.Context {
		return context.WithValue(ctx, connectionKey{}, c)
	}
	proxy.StartTLS()
	s.t.Cleanup(proxy.Close)

	config := rest.CopyConfig(cluster.Config)
	config.Host, config.CAData = proxy.URL, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: proxy.Certificate().Raw})
	kubeconfig := filepath.Join(s.dir, "proxied")
	s.must(testcluster.WriteKubeconfig(kubeconfig, contextName, s.namespace, config))
	return "--kubeconfig=" + kubeconfig
}

func answerStatus(w http.ResponseWriter, code int, reason metav1.StatusReason) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	fmt.Fprintf(w, `{"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": %d, "reason": %q, "message": "injected fault"}`, code, reason)
}

func answerInternalError(w http.ResponseWriter, _ *http.Request) {
	answerStatus(w, http.StatusInternalServerError, metav1.StatusReasonInternalError)
}

type connectionKey struct{}

// dropConnection also ends the other requests that share the connection.
func dropConnection(r *http.Request) {
	_ = r.Context().Value(connectionKey{}).(net.Conn).Close() // The plugin may have been first.
}

// resetStream ends the request that is being served, and no other.
func resetStream() { panic(http.ErrAbortHandler) }

// deliverUnanswered lets a write take effect, and keeps the answer from its sender.
func deliverUnanswered(r *http.Request, server http.Handler) {
	server.ServeHTTP(httptest.NewRecorder(), r)
}
