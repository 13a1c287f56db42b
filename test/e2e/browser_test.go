package e2e

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	helmrelease "helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage/driver"

	"github.com/kubectlrelease/kubectl-release/test/testcluster"
)

const browsedPassword = "Br0wsed-secret-4711"

const browsedTemplate = `
apiVersion: v1
kind: Secret
metadata: {name: "{{ .Release.Name }}"}
stringData: {login: "{{ .Values.login }}"}
---
apiVersion: v1
kind: Pod
metadata:
  name: {{ .Release.Name }}-test
  annotations: {helm.sh/hook: test}
spec:
  restartPolicy: Never
  containers: [{name: test, image: {{ .Values.testImage }}, args: ["logging in with {{ .Values.login }}"]}]
`

// newBrowserSandbox starts a parallel test with the chart app, and no manifest.
func newBrowserSandbox(t *testing.T) *sandbox {
	t.Helper()
	s := newReviewSandbox(t)
	s.must(os.Remove(filepath.Join(s.dir, "release.yaml")))
	s.write("app/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0, appVersion: v7.7}")
	s.write("app/values.yaml", "{text: none, testImage: test, login: "+browsedPassword+"}")
	s.write("app/templates/more.yaml", browsedTemplate)
	s.write("app/templates/NOTES.txt", "Log in with {{ .Values.login }}.")
	return s
}

// browse opens the browser, which must never show the password.
func (s *sandbox) browse(args ...string) *terminal {
	s.t.Helper()
	tm := s.openTerminal(args...)
	s.t.Cleanup(func() {
		if strings.Contains(tm.transcript(), browsedPassword) {
			s.t.Error("the password was shown")
		}
	})
	return tm
}

// awaitRow waits for a line of the screen that has some words, in their order.
func (tm *terminal) awaitRow(words string) {
	tm.t.Helper()
	pattern := regexp.MustCompile(strings.Join(strings.Fields(regexp.QuoteMeta(words)), " .*"))
	tm.awaitScreen("a row with "+words, pattern.MatchString)
}

// applyAndReturn applies a plan of one release, and goes back to the list.
func (tm *terminal) applyAndReturn() {
	tm.t.Helper()
	tm.await("a apply 1")
	tm.approve("1 release")
	tm.await("Done")
	tm.press(keyEnter)
	tm.await("Releases in")
}

func TestBrowserShowsAndActsOnWhatHelmInstalled(t *testing.T) {
	t.Parallel()
	for _, helm := range []string{"helm3", "helm4"} {
		t.Run(helm, func(t *testing.T) {
			s := newBrowserSandbox(t)
			s.useEditor(`stat -c %a "$2" > mode; cp "$2" edited; sed -i s/second/third/ "$2"`)
			s.expect(0, helm, "install", "web", "app", "--set", "text=first,login="+browsedPassword)
			tm := s.browse()
			tm.awaitRow("✓ web 1 deployed ready app 1.0.0 v7.7")

			// It follows what others do.
			s.expect(0, helm, "upgrade", "web", "app", "--reuse-values", "--set", "text=second")
			tm.awaitRow("✓ web 2 deployed ready")
			s.expect(0, "kubectl", "patch", "configmap", "web", "--patch", `{"data": {"text": "edited"}}`)
			tm.awaitRow("~ web 2 deployed drift")
			tm.press("d")
			tm.await("text: edited", "drift, by kubectl-patch")
			tm.press("R")
			tm.applyAndReturn()
			tm.awaitRow("✓ web 2 deployed ready")
			s.wantText("web", "second")

			tm.press("v")
			tm.await("text: second", "login: (sensitive)")
			tm.press("c")
			tm.await("testImage: test")
			tm.press(keyTab)
			tm.await("Log in with (sensitive).")

			tm.press("e")
			tm.await("text: third")
			s.wantNoTemporaryFiles()
			if mode, edited := s.read("mode"), s.read("edited"); mode != "600\n" || !strings.Contains(edited, browsedPassword) {
				t.Errorf("the editor got a file of mode %s with %s", mode, edited)
			}
			tm.applyAndReturn()
			tm.awaitRow("✓ web 3 deployed ready")
			s.wantText("web", "third")

			tm.press("H")
			tm.awaitRow("3 deployed 1.0.0 by admin Upgrade complete")
			tm.press(" jj ")
			tm.await("revision 1 → 3", "text: first", "text: third")
			tm.press("q")
			tm.await("[History]")
			tm.press("r")
			tm.await("rollback to 1")
			tm.applyAndReturn()
			tm.awaitRow("✓ web 4 deployed ready")
			s.wantText("web", "first")

			tm.press("t")
			tm.await("Pod web-test  test", "a apply 1")
			tm.press("a")
			tm.await("Run the tests of 1 release")
			tm.press("y")
			tm.await("passed its tests")
			tm.press("q")
			tm.await("Releases in")

			tm.press("x")
			tm.await("1 uninstall")
			tm.press("a")
			tm.await("Type web and enter")
			tm.press("web" + keyEnter)
			tm.await("Done")
			tm.press("q")
			tm.await("This namespace has no Helm releases")
			tm.press("q")
			tm.awaitExit(0)
			tm.await("repaired", "upgraded", "rolled back", "passed its tests", "uninstalled")
			s.wantRevisions("")
		})
	}
}

func TestBrowserSaysWhatIsWrong(t *testing.T) {
	s := newBrowserSandbox(t)
	s.expect(0, "helm4", "install", "a", "app", "--set", "image=missing")
	s.expect(0, "helm3", "install", "b", "app", "--set", "testImage=crash")
	tm := s.browse("browse")
	tm.awaitRow("⚠ a 1 deployed 2/3 ready")
	tm.await("ImagePullBackOff")

	tm.press("\x1b[<65;10;5M") // The wheel turns down over the list.
	tm.awaitRow("▸✓ b")
	tm.press("t")
	tm.await("a apply 1")
	tm.press("ay")
	tm.await("Failed", "logging in with (sensitive)")
	if strings.Contains(tm.text(), "taking the run back") {
		t.Error("it offers to undo a test")
	}
	tm.press("q")

	s.expect(0, "kubectl", "delete", "configmap", "b")
	tm.awaitRow("⚠ b 1 deployed 1/2 ready, drift")
	tm.await("ConfigMap b  it does not exist")
	s.expect(0, "kubectl", "patch", "secret", "sh.helm.release.v1.b.v1", "--patch",
		`{"metadata": {"labels": {"status": "failed"}}, "stringData": {"release": "damaged"}}`)
	tm.awaitRow("✗ b 1 failed unknown")
	tm.await("is damaged")
	tm.press(keyCtrlC)
	tm.awaitExit(130)
}

// leavePending makes a revision one that has been pending for an hour.
func (s *sandbox) leavePending(name string, revision int) {
	s.t.Helper()
	records := driver.NewSecrets(cluster.Client.CoreV1().Secrets(s.namespace))
	key := fmt.Sprintf("sh.helm.release.v1.%s.v%d", name, revision)
	r, err := records.Get(key)
	s.must(err)
	r.Info.Status, r.Info.LastDeployed = helmrelease.StatusPendingUpgrade, r.Info.LastDeployed.Add(-time.Hour)
	s.must(records.Update(key, r))
}

func TestBrowserRecoversOnlyTheRevisionThatItShowed(t *testing.T) {
	s := newBrowserSandbox(t)
	s.expect(0, "helm3", "install", "web", "app")
	s.expect(0, "helm3", "upgrade", "web", "app", "--set", "text=second")
	s.leavePending("web", 2)
	tm := s.browse()
	tm.await("1 stuck")
	tm.press("x")
	tm.await("It will be marked as failed")

	s.expect(0, "helm3", "rollback", "web", "1")
	s.leavePending("web", 3)
	tm.press("p")
	tm.await("blocker pending: Revision 3 has been")
}

func TestBrowserMasksWhatTheManifestDeclaresSecret(t *testing.T) {
	s := newBrowserSandbox(t)
	s.expect(0, "helm3", "install", "web", "app", "--set", "text=declared-herring")
	s.expect(0, "helm3", "upgrade", "web", "app", "--set", "text=declared-sprat")
	s.declare("name: web, sensitivePaths: [text]")
	tm := s.browse()
	tm.awaitRow("✓ web 2")
	tm.press("v")
	tm.await("text: (sensitive)")
	tm.press("H")
	tm.await("Install complete")
	tm.press(keyEnter)
	tm.await("revision 1 → 2", "text: (sensitive")
	if strings.Contains(tm.transcript(), "declared-") {
		t.Errorf("a secret was shown:\n%s", tm.text())
	}
}

func TestBrowserRecoversAStuckRelease(t *testing.T) {
	s := newBrowserSandbox(t)
	s.expect(0, "helm3", "install", "web", "app")
	s.expect(0, "helm3", "upgrade", "web", "app", "--set", "text=second")
	s.leavePending("web", 2)

	tm := s.browse()
	tm.await("1 stuck", "Revision 2 has been pending-upgrade for 60m")
	tm.press("r")
	tm.await("It will be marked as failed")
	tm.applyAndReturn()
	tm.awaitRow("✓ web 3 deployed ready")
	s.wantText("web", "none")
}

func TestWhatHelmLookedUpIsMaskedWithoutARender(t *testing.T) {
	s := newBrowserSandbox(t)
	const token = "Looked-up-t0ken-42"
	s.expect(0, "kubectl", "create", "secret", "generic", "theirs", "--from-literal=key="+token)
	const read = `{{ (lookup "v1" "Secret" .Release.Namespace "theirs").data.key | b64dec }}`
	s.write("app/templates/NOTES.txt", "Use "+read)
	s.expect(0, "helm3", "install", "web", "app")
	s.write("app/templates/copy.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: copy}, data: {a: '"+read+"'}}")
	s.expect(0, "helm4", "upgrade", "web", "app")

	tm := s.browse()
	tm.awaitRow("✓ web 2")
	tm.press(keyTab + keyTab + keyTab)
	tm.await("Use (sensitive)")
	for _, args := range [][]string{{"diff", "web", "--from", "1"}, {"revert", "web", "--dry-run"}} {
		if got := s.release(0, append(args, "--full")...); strings.Contains(got.stdout, token) {
			t.Errorf("%s shows the token: %s", args, got)
		}
	}
}

func TestWeakPasswordHidesNothingInAnotherRelease(t *testing.T) {
	s := newBrowserSandbox(t)
	s.expect(0, "helm3", "install", "a", "app", "--set", "login=orchard")
	s.expect(0, "helm3", "install", "b", "app", "--set", "text=an orchard")
	tm := s.browse()
	tm.awaitRow("✓ b")
	tm.press("v")
	tm.await("login: (sensitive)")
	tm.press("h")
	tm.await("Releases in")
	tm.press("j")
	tm.await("text: an orchard")
}

func TestBrowserPlansTheManifestAtHand(t *testing.T) {
	s := newBrowserSandbox(t)
	s.declare("name: web, ignoreFields: [data.text], values: {text: first}")
	s.release(0, "apply", "--yes")
	s.expect(0, "kubectl", "patch", "configmap", "web", "--patch", `{"data": {"text": "edited"}}`)
	tm := s.browse()
	tm.awaitRow("✓ web 1 deployed ready")
	s.declare("name: web, values: {text: second}")
	tm.press("p")
	tm.await("text: second")
	tm.applyAndReturn()
	tm.awaitRow("✓ web 2 deployed ready")
}

func TestBrowserSaysThatItDoesWithoutAManifest(t *testing.T) {
	t.Parallel()
	for _, file := range []string{"release.yaml", "helmfile.yaml"} {
		t.Run(file, func(t *testing.T) {
			s := newBrowserSandbox(t)
			s.expect(0, "helm3", "install", "web", "app")
			s.write(file, "releases: [{name: web, chart: ./app, mistyped: 1}]")
			tm := s.browse()
			tm.awaitRow("✓ web 1")
			tm.await(file+" is not used, nor its context and options", "manifest unread")
			if title, _, _ := strings.Cut(tm.text(), "\n"); strings.Contains(title, file) {
				t.Errorf("the title names it: %s", title)
			}
			tm.press("?")
			tm.await("mistyped")
		})
	}
}

func TestBrowserWorksForAConfinedAccount(t *testing.T) {
	s := newBrowserSandbox(t)
	s.write("app/templates/role.yaml",
		"{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: "+s.namespace+"}}")
	s.expect(0, "helm3", "install", "web", "app")
	username := s.namespace + "-reader"
	s.expect(0, "kubectl", "create", "role", "reader", "--verb=get,list", "--resource=secrets,configmaps")
	s.expect(0, "kubectl", "create", "rolebinding", "reader", "--role=reader", "--user="+username)
	config, err := cluster.User(username)
	s.must(err)
	s.must(testcluster.WriteKubeconfig(filepath.Join(s.dir, "reader"), contextName, s.namespace, config))

	tm := s.browse("-A", "--kubeconfig", "reader")
	tm.await("You may not list the releases of all namespaces", "you may not read it")
	tm.awaitRow("? web 1 deployed 1 unseen")
	s.expect(0, "helm3", "upgrade", "web", "app", "--set", "text=second") // It may not even watch.
	tm.awaitRow("? web 2 deployed")
	tm.press("R")
	tm.await("could not be checked")
	tm.press(":kube-system" + keyEnter)
	tm.await("You may not list the releases here")
}

func TestBrowserReadsEachRecordOnceAndWritesNothing(t *testing.T) {
	s := newBrowserSandbox(t)
	const releases = 5
	var declared []string
	for n := range releases {
		declared = append(declared, fmt.Sprint("name: r", n))
	}
	s.declare(declared...)
	s.release(0, "apply", "--yes")
	asAudited, requests := s.audited("browser")
	tm := s.browse(asAudited)
	tm.awaitScreen("all as ready", func(screen string) bool {
		return strings.Count(screen, "deployed  ready") == releases
	})
	requests()

	s.expect(0, "kubectl", "patch", "configmap", "r3", "--patch", `{"data": {"text": "edited"}}`)
	tm.awaitRow("~ r3 1 deployed drift")
	since := requests()
	for _, r := range since {
		if !strings.Contains(r.RequestURI, "/r3") || r.Verb != "get" && !r.IsDryRun() {
			t.Errorf("a change to r3 cost %s %s", r.Verb, r.RequestURI)
		}
	}
	if !slices.ContainsFunc(since, testcluster.Request.IsDryRun) {
		t.Error("the drift was not confirmed by the server")
	}
}

func TestBrowserSaysWhenItIsOutOfDate(t *testing.T) {
	s := newBrowserSandbox(t)
	s.expect(0, "helm3", "install", "web", "app")
	var down atomic.Bool
	outage, begin := context.WithCancel(t.Context())
	defer begin()
	tm := s.browse(s.proxyAll(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if down.Load() {
			answerInternalError(w, r)
			return
		}
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		if outage.Err() == nil {
			defer context.AfterFunc(outage, cancel)()
		}
		server.ServeHTTP(w, r.WithContext(ctx))
	}))
	tm.awaitRow("✓ web 1 deployed ready")
	down.Store(true)
	begin()
	tm.await("out of date")
	s.expect(0, "helm3", "upgrade", "web", "app", "--set", "text=second")
	down.Store(false)
	tm.awaitRow("✓ web 2 deployed ready")
	tm.await("1 release")
}

func TestNoCommandPrintsHelpOffATerminal(t *testing.T) {
	s := newBrowserSandbox(t)
	if got := s.release(0); !strings.Contains(got.stdout, "Change releases:") {
		t.Errorf("want help, got %s", got)
	}
	if got := s.release(1, "browse"); !strings.Contains(got.stderr, "needs a terminal") {
		t.Errorf("want a refusal, got %s", got)
	}
	if got := s.release(1, "paln"); !strings.Contains(got.stderr, "plan") {
		t.Errorf("want a suggestion, got %s", got)
	}
}

func TestDiffOpensOnATerminal(t *testing.T) {
	s := newBrowserSandbox(t)
	s.write("release.yaml", `
releases: [{name: web, chart: ./app, values: {text: "${var.text}"}}]
environments: {staging: {vars: {text: newer}}, prod: {vars: {text: older}}}`)
	tm := s.browse("diff", "--from", "env:prod", "--to", "env:staging")
	tm.await("env:prod → env:staging", "- text: older", "+ text: newer")
	tm.press("a")
	tm.await("This is a comparison")
	tm.press("q")
	tm.awaitExit(0)
	tm.await("From env:prod to env:staging: 1 upgrade")
}
