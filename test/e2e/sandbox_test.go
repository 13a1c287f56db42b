package e2e

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectlrelease/kubectl-release/test/testcluster"
)

var namespaces atomic.Int64

// isolate makes a namespace, and returns it with an environment in which
// programs see nothing of the user's: home is dir, and the kubeconfig an
// administrator's with that namespace.
func isolate(dir string) (namespace string, env []string, err error) {
	namespace = fmt.Sprintf("ns%03d", namespaces.Add(1))
	_, err = cluster.Client.CoreV1().Namespaces().Create(context.Background(),
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}, metav1.CreateOptions{})
	kubeconfig := filepath.Join(dir, ".kube", "config")
	env = []string{
		"PATH=" + binDir + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HOME=" + dir, "KUBECONFIG=" + kubeconfig, "NS=" + namespace,
		"GORACE=halt_on_error=1", // Else a race goes unseen where the plugin exits with an error.
	}
	err = errors.Join(err, testcluster.WriteKubeconfig(kubeconfig, contextName, namespace, cluster.Config))
	return namespace, env, err
}

// A sandbox is a folder and a namespace for a test that is written in Go.
type sandbox struct {
	t              testing.TB
	dir, namespace string
	env            []string
}

func newSandbox(t testing.TB) *sandbox {
	t.Helper()
	s := &sandbox{t: t, dir: t.TempDir()}
	var err error
	if s.namespace, s.env, err = isolate(s.dir); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *sandbox) write(name, content string) {
	s.t.Helper()
	path := filepath.Join(s.dir, name)
	err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o600))
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *sandbox) read(name string) string {
	s.t.Helper()
	content, err := os.ReadFile(filepath.Join(s.dir, name))
	s.must(err)
	return string(content)
}

// command prepares one of the programs of binDir.
func (s *sandbox) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.t.Context(), filepath.Join(binDir, program), args...)
	cmd.Dir = s.dir
	cmd.Env = s.env
	return cmd
}

type result struct {
	code           int
	stdout, stderr string
}

func (r result) String() string {
	return fmt.Sprintf("exit %d\nstdout:\n%s\nstderr:\n%s", r.code, r.stdout, r.stderr)
}

// start starts a command, and returns a function that waits for its result.
func (s *sandbox) start(cmd *exec.Cmd) (wait func() result) {
	s.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Start(); err != nil {
		s.t.Fatal(err)
	}
	return func() result {
		_ = cmd.Wait() // The exit code tells.
		return result{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
	}
}

// expect runs a program, which must exit with the given code.
func (s *sandbox) expect(code int, program string, args ...string) result {
	s.t.Helper()
	got := s.start(s.command(program, args...))()
	if got.code != code {
		s.t.Fatalf("%s %q: want exit %d, got %s", program, args, code, got)
	}
	return got
}

// release runs the plugin, which must exit with the given code.
func (s *sandbox) release(code int, args ...string) result {
	s.t.Helper()
	return s.expect(code, "kubectl-release", args...)
}
