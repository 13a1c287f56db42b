package e2e

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage/driver"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	ours "github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/test/testcluster"
)

var (
	allFaults = flag.Bool("all-faults", false, "break every write in every way, not only a sample")
	faultSeed = flag.Uint64("fault-seed", commitSeed(), "the seed of that sample; by default taken from git's HEAD")
)

// commitSeed gives each commit its own sample, so that CI covers every fault over time.
func commitSeed() uint64 {
	const outsideRepository = 1
	head, err := exec.Command("git", "rev-parse", "HEAD").Output()
	if err != nil {
		return outsideRepository
	}
	return uint64(crc32.ChecksumIEEE(bytes.TrimSpace(head)))
}

// Going from one edition to another creates, patches and deletes an object.
const faultedTemplate = `
apiVersion: v1
kind: ConfigMap
metadata: {name: web}
data: {edition: {{ .Values.edition }} }
---
apiVersion: v1
kind: ConfigMap
metadata: {name: only-{{ .Values.edition }} }
data: {edition: {{ .Values.edition }} }
---
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations:
    helm.sh/hook: pre-install,pre-upgrade,pre-rollback,pre-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: migrate, image: migrate}]
`

// An operation is a command whose writes are broken.
type operation struct {
	name string
	// earlier are the editions that are applied first, a revision each.
	earlier []string
	args    []string
	// edition is what it leads to, or empty for no release.
	edition string
}

var operations = []operation{
	{"install", nil, []string{"apply", "--set", "edition=a"}, "a"},
	{"upgrade", []string{"a"}, []string{"apply", "--set", "edition=b"}, "b"},
	{"revert", []string{"a", "b"}, []string{"revert", "web", "--to", "1"}, "a"},
	{"uninstall", []string{"a", "b"}, []string{"destroy", "web"}, ""},
}

// A fault is a way to break a write.
type fault struct {
	name   string
	inject func(w http.ResponseWriter, r *http.Request, server http.Handler, run *backgroundRun)
	// lasting also breaks every later request with the same method and path.
	lasting bool
	// exits are the codes that the run may end with. -1 stands for a signal.
	exits []int
}

var faults = []fault{
	{name: "500", exits: []int{0}, inject: injectServerError},
	{name: "lasting 500", exits: []int{0, 1}, lasting: true, inject: injectServerError},
	{name: "429", exits: []int{0}, inject: injectThrottling},
	{name: "dropped", exits: []int{0}, inject: injectDroppedConnection},
	{name: "unanswered", exits: []int{0}, inject: injectLostResponse},
	{name: "killed", exits: []int{-1}, inject: injectKill},
}

func injectServerError(w http.ResponseWriter, r *http.Request, _ http.Handler, _ *backgroundRun) {
	answerInternalError(w, r)
}

func injectThrottling(w http.ResponseWriter, _ *http.Request, _ http.Handler, _ *backgroundRun) {
	answerStatus(w, http.StatusTooManyRequests, metav1.StatusReasonTooManyRequests)
}

func injectDroppedConnection(_ http.ResponseWriter, r *http.Request, _ http.Handler, _ *backgroundRun) {
	testcluster.DropConnection(r)
}

func injectLostResponse(_ http.ResponseWriter, r *http.Request, server http.Handler, _ *backgroundRun) {
	deliverUnanswered(r, server)
	resetStream()
}

func injectKill(_ http.ResponseWriter, r *http.Request, server http.Handler, run *backgroundRun) {
	deliverUnanswered(r, server)
	_ = run.Process.Kill() // Its exit code tells.
	<-run.exited
}

// TestFaults breaks each write of each operation in each way. The sample has one
// write for each pair of operation and fault.
func TestFaults(t *testing.T) {
	t.Parallel()
	t.Logf("replay this sample with -fault-seed=%d", *faultSeed)
	random := rand.New(rand.NewPCG(*faultSeed, 0))
	var cases []subtest
	for _, op := range operations {
		baseline, writes := op.attempt(op.prepare(t), fault{}, 0)
		if baseline.code != 0 || len(writes) == 0 {
			t.Fatalf("%s made %d writes without a fault: %s", op.name, len(writes), baseline)
		}
		t.Logf("%s makes %d writes", op.name, len(writes))
		for _, f := range faults {
			sampled := random.IntN(len(writes))
			for i := range writes {
				if *allFaults || i == sampled {
					name := fmt.Sprintf("%s/%s/write %d", op.name, f.name, i+1)
					cases = append(cases, subtest{name, func(t *testing.T) { op.checkRecovery(t, f, i+1) }})
				}
			}
		}
	}
	t.Logf("%d cases", len(cases))
	runAtOnce(t, 12, cases)
}

func (op operation) prepare(t *testing.T) *sandbox {
	t.Helper()
	s := newSandbox(t)
	s.write("app/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}")
	s.write("app/templates/all.yaml", faultedTemplate)
	s.declare("name: web, noHooks: true")
	for _, edition := range op.earlier {
		s.release(0, "apply", "--yes", "--set", "edition="+edition)
	}
	s.declare("name: web")
	return s
}

// attempt runs the operation with its nth write broken, and returns its writes.
// Renewals of the lease are left alone, since the clock decides their number.
func (op operation) attempt(s *sandbox, f fault, n int) (result, []string) {
	s.t.Helper()
	var (
		mu     sync.Mutex
		run    *backgroundRun
		writes []string
	)
	kubeconfig := s.proxy(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if isRenewal(r) {
			server.ServeHTTP(w, r)
			return
		}
		write := r.Method + " " + r.URL.Path
		mu.Lock()
		writes = append(writes, write)
		broken := len(writes) == n || f.lasting && len(writes) > n && write == writes[n-1]
		mu.Unlock()
		if broken {
			f.inject(w, r, server, run)
		} else {
			server.ServeHTTP(w, r)
		}
	})
	mu.Lock()
	run = s.launch(slices.Concat(op.args, []string{"--yes", "-o", "json", kubeconfig})...)
	mu.Unlock()
	got := run.result()
	mu.Lock()
	defer mu.Unlock()
	return got, slices.Clone(writes)
}

func (op operation) checkRecovery(t *testing.T, f fault, n int) {
	s := op.prepare(t)
	got, writes := op.attempt(s, f, n)
	if len(writes) < n {
		t.Fatalf("there were only %d writes: %s", len(writes), got)
	}
	defer func() {
		if t.Failed() {
			t.Logf("after breaking %s: %s", writes[n-1], got)
		}
	}()
	if !slices.Contains(f.exits, got.code) {
		t.Errorf("want an exit of %v, got %d", f.exits, got.code)
	}
	records := op.checkedRecords(s)
	if got.code != -1 {
		checkReport(s, got, records)
	}
	if got.code == 0 {
		op.checkDone(s)
	}

	s.release(0, slices.Concat(op.args, []string{"--yes"})...)
	op.checkDone(s)
}

// checkedRecords returns the revisions, oldest first, having checked that each is
// whole and none is lost.
func (op operation) checkedRecords(s *sandbox) []*release.Release {
	s.t.Helper()
	storage := driver.NewSecrets(cluster.Client.CoreV1().Secrets(s.namespace))
	records, err := storage.List(func(*release.Release) bool { return true })
	s.must(err)
	for i, r := range records {
		hasChart := r.Chart.Name() == "app" && len(r.Chart.Templates) == 1
		if !hasChart || len(r.Hooks) != 1 || !strings.Contains(r.Manifest, fmt.Sprint("only-", r.Config["edition"])) {
			s.t.Errorf("revision %d is not whole: it has the chart %s and the manifest %q",
				r.Version, r.Chart.Name(), r.Manifest)
		}
		if op.edition != "" && r.Version != i+1 {
			s.t.Errorf("revision %d is lost", i+1)
		}
	}
	// Only an uninstall removes records, and only once the objects are gone.
	if len(records) < len(op.earlier) && (op.edition != "" || len(editionsOf(s)) > 0) {
		s.t.Errorf("only %d of %d records are left", len(records), len(op.earlier))
	}
	return records
}

// checkReport compares the last event with the exit code and the records.
func checkReport(s *sandbox, got result, records []*release.Release) {
	s.t.Helper()
	lines := slices.Collect(strings.Lines(got.stdout))
	var report plan.Event
	if len(lines) == 0 || json.Unmarshal([]byte(lines[len(lines)-1]), &report) != nil {
		s.t.Fatal("there is no report")
	}
	want := plan.Event{Stage: plan.Applied, Status: "not installed"}
	if got.code != 0 {
		want.Stage = plan.Failed
		if !strings.Contains(report.Message, "injected fault") {
			s.t.Errorf("the report does not give the cause: %q", report.Message)
		}
	}
	if len(records) > 0 {
		head := records[len(records)-1]
		want.Revision = head.Version
		want.Status = ours.Status(head.Info.Status)
	}
	reported := plan.Event{Stage: report.Stage, Revision: report.Revision, Status: report.Status}
	if diff := cmp.Diff(want, reported); diff != "" {
		s.t.Errorf("the report is not true (-want +got):\n%s", diff)
	}
}

// checkDone asserts that the cluster is where the operation leads.
func (op operation) checkDone(s *sandbox) {
	s.t.Helper()
	records := op.checkedRecords(s)
	want := map[string]string{}
	if op.edition != "" {
		want["web"], want["only-"+op.edition] = op.edition, op.edition
	}
	if got := editionsOf(s); !maps.Equal(got, want) {
		s.t.Errorf("the objects are %v, want %v", got, want)
	}
	if (len(records) == 0) != (op.edition == "") {
		s.t.Errorf("there are %d records", len(records))
	}
	for i, r := range records {
		status := r.Info.Status
		newest := i == len(records)-1
		if status.IsPending() || newest != (status == release.StatusDeployed) ||
			newest && r.Config["edition"] != op.edition {
			s.t.Errorf("revision %d of %d is %s, with the values %v", r.Version, len(records), status, r.Config)
		}
	}
}

// editionsOf returns the edition of each of the release's objects.
func editionsOf(s *sandbox) map[string]string {
	s.t.Helper()
	options := metav1.ListOptions{LabelSelector: "app.kubernetes.io/managed-by=Helm"}
	list, err := cluster.Client.CoreV1().ConfigMaps(s.namespace).List(s.t.Context(), options)
	s.must(err)
	editions := map[string]string{}
	for _, object := range list.Items {
		editions[object.Name] = object.Data["edition"]
	}
	return editions
}

const generatedHook = `
apiVersion: v1
kind: ServiceAccount
metadata:
  generateName: once-
  labels: {hook: once}
  annotations: {helm.sh/hook: pre-install}
`

func TestUnansweredHookWithAGeneratedNameRunsOnce(t *testing.T) {
	s := newReviewSandbox(t, "name: web")
	s.write("app/templates/hook.yaml", generatedHook)
	var first sync.Once
	s.release(0, "apply", "--yes", s.proxy(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/serviceaccounts") {
			first.Do(func() {
				deliverUnanswered(r, server)
				resetStream()
			})
		}
		server.ServeHTTP(w, r)
	}))
	names := s.expect(0, "kubectl", "get", "serviceaccounts", "-l", "hook=once", "-o", "name").stdout
	if strings.Count(names, "/once-") != 1 {
		t.Errorf("want one hook, got:\n%s", names)
	}
}
