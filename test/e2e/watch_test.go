package e2e

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectlrelease/kubectl-release/test/testcluster"
)

func TestWaitDoesNotDependOnAWatch(t *testing.T) {
	t.Parallel()
	for name, answer := range map[string]testcluster.Interceptor{
		"forbidden": func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			answerStatus(w, http.StatusForbidden, metav1.StatusReasonForbidden)
		},
		"dropped": func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			ctx, cancel := context.WithTimeout(r.Context(), 100*time.Millisecond)
			defer cancel()
			defer testcluster.DropConnection(r)
			server.ServeHTTP(w, r.WithContext(ctx))
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newGatedSandbox(t)
			var attempts atomic.Int32
			kubeconfig := s.proxyAll(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
				// A list or a watch.
				if r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, "/configmaps") {
					attempts.Add(1)
					answer(w, r, server)
				} else {
					server.ServeHTTP(w, r)
				}
			})
			run := s.launch("apply", "--yes", kubeconfig)
			run.awaitGate()
			s.until("a second watch", func() bool { return attempts.Load() >= 2 || run.hasExited() })
			s.openGate()
			run.wantExit(0)
		})
	}
}
