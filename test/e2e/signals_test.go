package e2e

import (
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestFirstSignalRecordsTheTruth(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			s := newReviewSandbox(t, "name: web")
			s.release(0, "apply", "--yes")
			s.declare(gated, "name: next, needs: [web]")

			run := s.launch("apply", "--yes", "--revert-on-failure")
			run.awaitGate()
			s.must(run.Process.Signal(signal))
			s.must(run.Process.Signal(signal)) // As timeout does, by way of the process group.
			run.wantExit(130, "web  upgrade interrupted  revision 2, failed", "next  install skipped")
			s.wantHistory("web", "deployed failed")
			s.wantHistory("next", "")
			s.wantNoLease()

			s.openGate()
			s.release(0, "apply", "--yes")
			s.wantHistory("web", "superseded failed deployed")
		})
	}
}

const endlessHook = `
apiVersion: batch/v1
kind: Job
metadata:
  name: endless
  annotations: {helm.sh/hook: "pre-rollback,pre-delete", helm.sh/hook-delete-policy: "before-hook-creation,hook-failed"}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: endless, image: hang}]
`

func TestSignalDuringAHookLeavesNothingPending(t *testing.T) {
	t.Parallel()
	for command, history := range map[string]string{
		"revert":  "superseded deployed failed",
		"destroy": "superseded uninstalling",
	} {
		t.Run(command, func(t *testing.T) {
			s := newReviewSandbox(t, "name: web")
			s.write("app/templates/hook.yaml", endlessHook)
			s.release(0, "apply", "--yes")
			s.release(0, "apply", "--yes", "--set", "text=second")

			run := s.launch(command, "web", "--yes")
			run.awaitProgress("Job endless  running")
			s.must(run.Process.Signal(os.Interrupt))
			run.wantExit(130, "Job endless was not waited for to the end")
			s.wantHistory("web", history)
			s.wantText("web", "second")
		})
	}
}

func TestSecondSignalSaysWhatItLeft(t *testing.T) {
	s := newReviewSandbox(t, gated)
	// The write that would record the first signal gets no answer.
	recording := make(chan struct{})
	kubeconfig := s.proxy(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == http.MethodPut && strings.Contains(r.URL.Path, "/secrets/") {
			close(recording)
			<-r.Context().Done()
			return
		}
		server.ServeHTTP(w, r)
	})

	run := s.launch("apply", "--yes", kubeconfig)
	run.awaitGate()
	s.must(run.Process.Signal(os.Interrupt))
	run.awaitOrExit(recording)
	time.Sleep(time.Second) // Sooner, it would count as the first one's echo.
	s.must(run.Process.Signal(os.Interrupt))
	run.wantExit(130, "left in the middle of "+s.namespace+"/web, which may stay pending")
	s.wantHistory("web", "pending-install")
}

func TestClosedOutputDoesNotStopAnApply(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"text", "json"} {
		t.Run(format, func(t *testing.T) {
			s := newReviewSandbox(t, "name: db", "name: web, needs: [db]")
			reader, writer, err := os.Pipe()
			s.must(err)
			defer writer.Close()
			s.must(reader.Close())

			cmd := s.command("kubectl-release", "apply", "--yes", "-o", format)
			cmd.Stdout, cmd.Stderr = writer, writer
			s.must(cmd.Run())
			s.wantHistory("db", "deployed")
			s.wantHistory("web", "deployed")
		})
	}
}
