package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectlrelease/kubectl-release/test/testcluster"
)

// proxy starts a reverse proxy to the API server on loopback, and returns the
// flag that makes the plugin use it. Reads and dry runs pass untouched.
func (s *sandbox) proxy(intercept testcluster.Interceptor) (flag string) {
	s.t.Helper()
	return s.proxyAll(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // The plugin has gone.
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		dryRun := r.URL.Query().Has("dryRun") ||
			r.Method == http.MethodDelete && bytes.Contains(body, []byte(`"dryRun"`))
		if r.Method == http.MethodGet || dryRun {
			server.ServeHTTP(w, r)
		} else {
			intercept(w, r, server)
		}
	})
}

// proxyAll is proxy for every request.
func (s *sandbox) proxyAll(intercept testcluster.Interceptor) (flag string) {
	s.t.Helper()
	proxy, err := testcluster.StartProxy(cluster.Config, intercept)
	s.must(err)
	s.t.Cleanup(proxy.Close)
	kubeconfig := filepath.Join(s.dir, "proxied")
	s.must(testcluster.WriteKubeconfig(kubeconfig, contextName, s.namespace, proxy.Config))
	return "--kubeconfig=" + kubeconfig
}

func answerStatus(w http.ResponseWriter, code int, reason metav1.StatusReason) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	fmt.Fprintf(w, `{"apiVersion": "v1", "kind": "Status", "status": "Failure", `+
		`"code": %d, "reason": %q, "message": "injected fault"}`, code, reason)
}

func answerInternalError(w http.ResponseWriter, _ *http.Request) {
	answerStatus(w, http.StatusInternalServerError, metav1.StatusReasonInternalError)
}

// resetStream ends the request that is being served, and no other.
func resetStream() { panic(http.ErrAbortHandler) }

// deliverUnanswered lets a write take effect, and keeps the answer from its sender.
func deliverUnanswered(r *http.Request, server http.Handler) {
	server.ServeHTTP(httptest.NewRecorder(), r)
}
