package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// loginPlugin waits for the file token, as a real one does for its user.
const loginPlugin = `
touch asked
until [ -s token ]; do [ -e asked ] || exit 7; sleep 0.1; done
echo '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential",
	"status": {"token": "'$(cat token)'"}}'
`

// longLogin outlasts both the first contact and a lease.
const longLogin = 11 * time.Second

// A login is a credential plugin, and a proxy that accepts only its current token.
type login struct {
	*sandbox
	flag  string
	valid atomic.Value
}

func newLogin(t *testing.T) *login {
	t.Helper()
	l := &login{sandbox: newGatedSandbox(t)}
	l.valid.Store("")
	l.flag = l.proxyAll(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Header.Get("Authorization") != l.valid.Load() {
			answerStatus(w, http.StatusUnauthorized, "Unauthorized")
			return
		}
		r.Header.Del("Authorization")
		server.ServeHTTP(w, r)
	})
	path := strings.TrimPrefix(l.flag, "--kubeconfig=")
	config, err := clientcmd.LoadFromFile(path)
	l.must(err)
	config.AuthInfos[contextName] = &clientcmdapi.AuthInfo{Exec: &clientcmdapi.ExecConfig{
		APIVersion:      "client.authentication.k8s.io/v1",
		InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
		Command:         "sh",
		Args:            []string{"-c", "exec 2>/dev/null" + loginPlugin}, // It may outlive the run, and its output.
	}}
	l.must(clientcmd.WriteToFile(*config, path))
	return l
}

func (l *login) grant(token string) {
	l.valid.Store("Bearer " + token)
	l.write("token", token)
}

// revoke returns once the plugin waits for a new token.
func (l *login) revoke() {
	l.remove("token")
	l.remove("asked")
	l.valid.Store("")
	l.awaitPlugin()
}

func (l *login) remove(file string) { l.must(os.Remove(filepath.Join(l.dir, file))) }

func (l *login) awaitPlugin() {
	l.until("the credential plugin", func() bool {
		_, err := os.Stat(filepath.Join(l.dir, "asked"))
		return err == nil
	})
}

func TestLogin(t *testing.T) {
	t.Parallel()
	runAtOnce(t, 4, []subtest{
		{"a slow one is waited for", slowLoginIsWaitedFor},
		{"a slow refresh keeps the lease", slowRefreshKeepsTheLease},
		{"a run that is taken over meanwhile writes no more", takeoverDuringARefresh},
		{"one that fails or is interrupted says so", loginThatDoesNotEnd},
	})
}

func slowLoginIsWaitedFor(t *testing.T) {
	l := newLogin(t)
	run := l.launch("plan", l.flag)
	l.awaitPlugin()
	time.Sleep(longLogin)
	l.grant("first")
	run.wantExit(0, "install")
}

func slowRefreshKeepsTheLease(t *testing.T) {
	l := newLogin(t)
	l.grant("first")
	run := l.launch("apply", "--yes", l.flag)
	run.awaitGate()
	l.revoke()
	l.openGate()
	time.Sleep(longLogin)
	l.grant("second")
	run.wantExit(0)
	l.wantHistory("web", "deployed")
	l.wantNoLease()
}

// The first run has only its record left to write, and the second is over by then.
func takeoverDuringARefresh(t *testing.T) {
	l := newLogin(t)
	l.grant("first")
	run := l.launch("apply", "--yes", l.flag)
	run.awaitGate()
	l.revoke()
	l.openGate()
	l.launch("apply", "--yes").wantExit(0, "has died")
	l.grant("second")
	run.wantExit(1, "its lease could not be renewed")
	l.wantHistory("web", "failed deployed")
}

func loginThatDoesNotEnd(t *testing.T) {
	l := newLogin(t)
	run := l.launch("plan", l.flag)
	l.awaitPlugin()
	l.must(run.Process.Signal(syscall.SIGTERM))
	run.wantExit(130)
	l.remove("asked")

	l.expect(0, "kubectl", "config", "set-credentials", contextName, "--exec-command=false", l.flag)
	l.launch("plan", l.flag).wantExit(1, "cannot log in to the cluster", "failed with exit code 1")
}
