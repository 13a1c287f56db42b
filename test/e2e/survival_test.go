package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
)

func TestSurvival(t *testing.T) {
	more := truthCommands()
	more["stages"] = stages
	more["capture"] = captureOutput
	more["history"] = assertHistory
	more["elsewhere"] = movePlan
	runScripts(t, "survival", more)
}

// elsewhere PLAN COPY writes a saved plan as if another cluster had made it.
func movePlan(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) == 2, "elsewhere PLAN COPY")
	namespaces := cluster.Client.CoreV1().Namespaces()
	system, err := namespaces.Get(context.Background(), metav1.NamespaceSystem, metav1.GetOptions{})
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(ts.ReadFile(args[0])), 0o600))
	replaceInPlan(ts, args[1], strings.NewReplacer(string(system.UID), "another"))
}

// history NAME STATUS... asserts the status of each revision, oldest first.
func assertHistory(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) > 0, "history NAME STATUS...")
	got, err := revisionStatuses(context.Background(), ts.Getenv("NS"), args[0])
	ts.Check(err)
	if !slices.Equal(got, args[1:]) {
		ts.Fatalf("got %q, want %q", got, args[1:])
	}
}

// revisionStatuses returns the status of each revision, for up to nine of them.
func revisionStatuses(ctx context.Context, namespace, release string) (statuses []string, err error) {
	options := metav1.ListOptions{LabelSelector: "owner=helm,name=" + release}
	records, err := cluster.Client.CoreV1().Secrets(namespace).List(ctx, options)
	if err != nil {
		return nil, err
	}
	for _, record := range records.Items {
		statuses = append(statuses, record.Labels["status"])
	}
	return statuses, nil
}

// gated declares the release web, whose apply lasts until openGate is called.
const gated = "name: web, timeout: 1h, values: {text: gated}, waitFor: [{kind: ConfigMap, name: gate}]"

func (s *sandbox) openGate() {
	s.t.Helper()
	gate := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "gate"}}
	_, err := cluster.Client.CoreV1().ConfigMaps(s.namespace).Create(s.t.Context(), gate, metav1.CreateOptions{})
	s.must(err)
}

func (s *sandbox) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *sandbox) history(release string) string {
	s.t.Helper()
	statuses, err := revisionStatuses(s.t.Context(), s.namespace, release)
	s.must(err)
	return strings.Join(statuses, " ")
}

func (s *sandbox) wantHistory(release, want string) {
	s.t.Helper()
	if got := s.history(release); got != want {
		s.t.Errorf("the history of %s is %q, want %q", release, got, want)
	}
}

func (s *sandbox) awaitHistory(release, want string) {
	s.t.Helper()
	s.until("the history "+want, func() bool { return s.history(release) == want })
}

func (s *sandbox) leases() []coordinationv1.Lease {
	s.t.Helper()
	list, err := cluster.Client.CoordinationV1().Leases(s.namespace).List(s.t.Context(), metav1.ListOptions{})
	s.must(err)
	return list.Items
}

func (s *sandbox) wantNoLease() {
	s.t.Helper()
	for _, lease := range s.leases() {
		s.t.Errorf("the lease %s is still there", lease.Name)
	}
}

func (s *sandbox) until(what string, holds func() bool) {
	s.t.Helper()
	condition := func(context.Context) (bool, error) { return holds(), nil }
	if wait.PollUntilContextTimeout(s.t.Context(), 50*time.Millisecond, 2*time.Minute, true, condition) != nil {
		s.t.Fatalf("gave up waiting for %s", what)
	}
}

// A backgroundRun is the plugin at work while the test goes on.
type backgroundRun struct {
	*exec.Cmd
	s              *sandbox
	stdout, stderr liveOutput
	exited         chan struct{}
}

type liveOutput struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *liveOutput) Write(text []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(text)
}

func (o *liveOutput) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

func (s *sandbox) launch(args ...string) *backgroundRun {
	s.t.Helper()
	r := &backgroundRun{Cmd: s.command("kubectl-release", args...), s: s, exited: make(chan struct{})}
	r.Stdout, r.Stderr = &r.stdout, &r.stderr
	s.must(r.Start())
	go func() {
		_ = r.Wait() // The exit code tells.
		close(r.exited)
	}()
	return r
}

func (r *backgroundRun) hasExited() bool {
	select {
	case <-r.exited:
		return true
	default:
		return false
	}
}

// awaitProgress waits for a text on standard error.
func (r *backgroundRun) awaitProgress(text string) {
	r.s.t.Helper()
	shown := func() bool { return strings.Contains(r.stderr.String(), text) }
	if r.s.until(text, func() bool { return shown() || r.hasExited() }); !shown() {
		r.s.t.Fatalf("the run ended without saying %q: %s", text, r.result())
	}
}

func (r *backgroundRun) awaitOrExit(happened <-chan struct{}) {
	select {
	case <-happened:
	case <-r.exited:
	}
}

func (r *backgroundRun) awaitGate() {
	r.s.t.Helper()
	r.awaitProgress("ConfigMap gate  does not exist")
}

func (r *backgroundRun) result() result {
	r.s.t.Helper()
	r.s.until("the end of the run", r.hasExited)
	return result{r.ProcessState.ExitCode(), r.stdout.String(), r.stderr.String()}
}

// wantExit waits for the run to end with a code, having printed the texts.
func (r *backgroundRun) wantExit(code int, texts ...string) {
	r.s.t.Helper()
	got := r.result()
	missing := func(text string) bool { return !strings.Contains(got.stdout+got.stderr, text) }
	if got.code != code || slices.ContainsFunc(texts, missing) {
		r.s.t.Fatalf("want exit %d with %q, got %s", code, texts, got)
	}
}

// asHolder is how other runs name this one.
func (r *backgroundRun) asHolder() string { return fmt.Sprintf("process %d", r.Process.Pid) }

// A subtest is a test with its name.
type subtest struct {
	name string
	run  func(t *testing.T)
}

// runAtOnce is for subtests that mostly wait. t.Parallel would run only as many
// at a time as there are processors.
func runAtOnce(t *testing.T, limit int, subtests []subtest) {
	t.Helper()
	var running sync.WaitGroup
	slots := make(chan struct{}, limit)
	for _, sub := range subtests {
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			t.Run(sub.name, sub.run)
		})
	}
	running.Wait()
}

// newGatedSandbox declares the gated release, of the chart of newReviewSandbox.
func newGatedSandbox(t *testing.T) *sandbox {
	t.Helper()
	s := newSandbox(t)
	s.write("app/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}")
	s.write("app/values.yaml", "text: none")
	s.write("app/templates/all.yaml", reviewedTemplate)
	s.declare(gated)
	return s
}
