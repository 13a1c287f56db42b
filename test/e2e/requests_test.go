package e2e

import (
	"fmt"
	"maps"
	"math"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectlrelease/kubectl-release/test/testcluster"
)

// manyConfigMaps has count objects, of which the value text changes one.
const manyConfigMaps = `
{{- range $n := until (int .Values.count) }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ $.Release.Name }}-{{ $n }}}
data: {text: {{ if eq $n 0 }}{{ $.Values.text }}{{ else }}same{{ end }}}
{{- end }}
`

func (s *sandbox) declareConfigMaps(releases, count int, text string) {
	s.t.Helper()
	s.write("app/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}")
	s.write("app/templates/all.yaml", manyConfigMaps)
	entries := make([]string, releases)
	for i := range entries {
		entries[i] = fmt.Sprintf("name: web%d, values: {count: %d, text: %s}", i, count, text)
	}
	s.declare(entries...)
}

func tally(requests []testcluster.Request) map[string]int {
	counts := map[string]int{}
	for _, r := range requests {
		counts[strings.TrimSpace(r.Verb+" "+r.ObjectRef.Resource)]++
	}
	return counts
}

func TestAPlanReadsEachObjectOnceAndTriesOnlyWhatChanges(t *testing.T) {
	t.Parallel()
	const releases, objects = 3, 10
	s := newSandbox(t)
	for _, text := range []string{"first", "second", "third"} {
		s.declareConfigMaps(releases, objects, text)
		s.release(0, "apply", "--yes")
	}
	asAudited, requests := s.audited("planner")

	// Discovery is three requests, and a history two, however long it is.
	unchanged := map[string]int{"get": 3, "list secrets": 2 * releases, "get configmaps": releases * objects}
	s.release(0, "plan", "--detailed-exitcode", asAudited)
	if d := cmp.Diff(unchanged, tally(requests())); d != "" {
		t.Errorf("with no change (-want +got):\n%s", d)
	}

	changed := map[string]int{"patch configmaps": releases, "create secrets": releases, "update secrets": releases}
	changed["list resourcequotas"] = 1 // The new records count together.
	maps.Copy(changed, unchanged)
	s.declareConfigMaps(releases, objects, "fourth")
	s.release(2, "plan", "--detailed-exitcode", asAudited)
	if d := cmp.Diff(changed, tally(requests())); d != "" {
		t.Errorf("with one object of each release changed (-want +got):\n%s", d)
	}
}

func TestANamespaceOfManyReleasesIsListedOnce(t *testing.T) {
	t.Parallel()
	const releases = 10
	s := newSandbox(t)
	for _, text := range []string{"first", "second"} {
		s.declareConfigMaps(releases, 1, text)
		s.release(0, "apply", "--yes")
	}
	asAudited, requests := s.audited("planner")
	s.release(0, "plan", "--detailed-exitcode", asAudited)
	want := map[string]int{"get": 3, "list secrets": 1 + releases, "get configmaps": releases}
	if d := cmp.Diff(want, tally(requests())); d != "" {
		t.Errorf("(-want +got):\n%s", d)
	}
}

func TestASharedListThatIsOutOfDateIsNotTrusted(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.declareConfigMaps(10, 1, "first")
	s.release(0, "apply", "--yes")

	// Helm upgrades one release between the namespace's list and the read of its record.
	upgrade := s.command("helm3", "upgrade", "web0", "./app", "--set", "count=1,text=other")
	upgraded := sync.OnceValue(upgrade.Run)
	got := s.release(2, "plan", "--detailed-exitcode", "-o", "json",
		s.proxyAll(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			if strings.Contains(r.URL.Query().Get("fieldSelector"), ".web0.v1") {
				_ = upgraded()
			}
			server.ServeHTTP(w, r)
		}))
	s.must(upgraded())
	if !regexp.MustCompile(`"from": 2,\s+"to": 3`).MatchString(got.stdout) {
		t.Errorf("the plan does not start from Helm's revision:\n%s", got)
	}
}

func TestAPlanKeepsItsRequestsInFlightBounded(t *testing.T) {
	t.Parallel()
	const bound = 24 + 3 // Discovery does not queue.
	s := newSandbox(t)
	s.declareConfigMaps(3, 2*bound, "text")
	var mu sync.Mutex
	var inFlight, peak int
	count := func(change int) {
		mu.Lock()
		defer mu.Unlock()
		inFlight += change
		peak = max(peak, inFlight)
	}
	s.release(0, "plan", s.proxyAll(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		count(+1)
		server.ServeHTTP(headerWatcher{w, func() { count(-1) }}, r)
	}))
	if mu.Lock(); peak < 2 || peak > bound {
		t.Errorf("%d requests were in flight at once; want several, and at most %d", peak, bound)
	}
}

// A headerWatcher reports that an answer begins.
type headerWatcher struct {
	http.ResponseWriter
	begins func()
}

func (w headerWatcher) WriteHeader(code int) {
	w.begins()
	w.ResponseWriter.WriteHeader(code)
}

func TestAPlanAsksAgainWhenToldToRetry(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.declareConfigMaps(2, 3, "old")
	s.release(0, "apply", "--yes")
	s.declareConfigMaps(2, 3, "new")
	want := s.release(0, "plan")

	var refused sync.Map
	got := s.release(0, "plan", s.proxyAll(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if _, again := refused.LoadOrStore(r.Method+r.URL.String(), true); again {
			server.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Retry-After", "1")
		answerStatus(w, http.StatusTooManyRequests, metav1.StatusReasonTooManyRequests)
	}))
	if got != want {
		t.Errorf("with every request refused once, got %s\nwant %s", got, want)
	}
}

const oneDeployment = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {edition: {{ .Values.edition }}}}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: web, image: {{ .Values.image }}, envFrom: [{secretRef: {name: theirs}}]}]
`

func TestAPlanTriesAPodOnlyIfThereWillBeNewOnes(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("app/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}")
	s.write("app/templates/all.yaml", oneDeployment)
	s.expect(0, "kubectl", "create", "secret", "generic", "theirs")
	s.declare("name: web, values: {edition: first, image: old}")
	s.release(0, "apply", "--yes")
	asAudited, requests := s.audited("planner")

	for values, want := range map[string]int{
		"{edition: first, image: old}": 0, "{edition: second, image: old}": 0, "{edition: first, image: new}": 1,
	} {
		s.declare("name: web, values: " + values)
		s.release(0, "plan", asAudited)
		got := tally(requests())
		for _, request := range []string{"create pods", "get secrets", "list resourcequotas"} {
			if got[request] != want {
				t.Errorf("with %s: %d times %s, want %d", values, got[request], request, want)
			}
		}
	}
}

func TestAFailedDryRunIsRepeatedAndThenAnError(t *testing.T) {
	t.Parallel()
	for code, reason := range map[int]metav1.StatusReason{
		http.StatusInternalServerError: metav1.StatusReasonInternalError,
		http.StatusServiceUnavailable:  metav1.StatusReasonServiceUnavailable,
	} {
		t.Run(string(reason), func(t *testing.T) {
			t.Parallel()
			s := newSandbox(t)
			s.declareConfigMaps(1, 1, "text")
			var failures atomic.Int64
			failing := s.proxyAll(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
				if r.URL.Query().Has("dryRun") && failures.Add(-1) >= 0 {
					answerStatus(w, code, reason)
					return
				}
				server.ServeHTTP(w, r)
			})
			failures.Store(2)
			s.release(2, "plan", "--detailed-exitcode", failing)

			failures.Store(math.MaxInt64)
			got := s.release(1, "plan", failing)
			if !regexp.MustCompile(`ConfigMap web0-0: .*a dry run 6 times.*injected fault`).MatchString(got.stderr) {
				t.Errorf("the error does not say what happened: %s", got)
			}
		})
	}
}
