package e2e

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// steadyWorkload has pods that no value changes, so only recreatePods replaces them.
const steadyWorkload = `
{{- if eq .Release.Name "db" }}
apiVersion: apps/v1
kind: Deployment
metadata: {name: db}
spec:
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      containers: [{name: db, image: db}]
{{- end }}
`

// awaitPodOtherThan returns the name of a pod of steadyWorkload that is not being deleted.
func (s *sandbox) awaitPodOtherThan(old string) (name string) {
	s.t.Helper()
	s.until("a new pod", func() bool {
		options := metav1.ListOptions{LabelSelector: "app=db"}
		pods, err := cluster.Client.CoreV1().Pods(s.namespace).List(s.t.Context(), options)
		s.must(err)
		for _, pod := range pods.Items {
			if pod.Name != old && pod.DeletionTimestamp == nil {
				name = pod.Name
			}
		}
		return name != ""
	})
	return name
}

// upgradeAndTakeBack upgrades the release db, which has an option, in a run that fails
// later. It calls meanwhile between the upgrade and its undo.
func (s *sandbox) upgradeAndTakeBack(option string, saved bool, meanwhile func()) {
	s.t.Helper()
	s.declare(
		"name: db, values: {text: new}, "+option,
		gated+", needs: [db]",
		"name: last, needs: [web], values: {image: INVALID}",
	)
	args := []string{"apply", "--yes", "--revert-on-failure"}
	if saved {
		s.release(0, "plan", "--out", "shop.plan")
		args = append(args, "--plan", "shop.plan")
	}
	wait := s.start(s.command("kubectl-release", args...))
	s.awaitHistory("web", "pending-install")
	s.wantText("db", "new")
	meanwhile()
	s.openGate()
	if got := wait(); got.code != 1 || !strings.Contains(got.stderr, "3 releases taken back") {
		s.t.Fatalf("want the run to be taken back, got %s", got)
	}
	s.wantText("db", "old")
}

var savedOrNot = map[string]bool{"from the manifest": false, "from a saved plan": true}

func TestUndoKeepsRecreatePods(t *testing.T) {
	t.Parallel()
	for name, saved := range savedOrNot {
		t.Run(name, func(t *testing.T) {
			s := newReviewSandbox(t, "name: db, values: {text: old}")
			s.write("app/templates/workload.yaml", steadyWorkload)
			s.release(0, "apply", "--yes")
			pod := s.awaitPodOtherThan("")

			s.upgradeAndTakeBack("recreatePods: true", saved, func() { pod = s.awaitPodOtherThan(pod) })

			const unlessDeleted = "jsonpath={.metadata.name}{.metadata.deletionTimestamp}"
			if s.expect(0, "kubectl", "get", "pod", pod, "--ignore-not-found", "-o", unlessDeleted).stdout == pod {
				t.Errorf("the pod %s still runs with what was taken back", pod)
			}
		})
	}
}

func TestUndoKeepsForceReplace(t *testing.T) {
	t.Parallel()
	for name, saved := range savedOrNot {
		t.Run(name, func(t *testing.T) {
			s := newReviewSandbox(t, "name: db, values: {text: old}")
			s.release(0, "apply", "--yes")

			s.upgradeAndTakeBack("forceReplace: true", saved, func() {
				s.expect(0, "kubectl", "patch", "configmap", "db", "-p", `{"data":{"theirs":"added"}}`)
			})

			got := s.expect(0, "kubectl", "get", "configmap", "db", "-o", "jsonpath={.data}").stdout
			if want := `{"text":"old"}`; got != want {
				t.Errorf("got %s, want %s: a replacement drops what others added", got, want)
			}
		})
	}
}

// approveRemoval applies the chosen releases, of which the named one is uninstalled.
func (tm *terminal) approveRemoval(name string) {
	tm.t.Helper()
	tm.press("a")
	tm.await("Type " + name + " and enter")
	tm.press(name + keyEnter)
}

func TestTUITakesBackARunWhoseNextRoundHasNoPlan(t *testing.T) {
	// It lacks the pod in the first round, and fails for good in the second.
	const text = `{{ (lookup "v1" "Pod" .Release.Namespace "app").metadata.uid }}{{ fail "hopeless" }}`
	s := newReviewSandbox(t, "name: db, values: {image: db}", "name: web, needs: [db], values: {text: '"+text+"'}")

	tm := s.openTerminal("apply", "--revert-on-failure")
	tm.await("[x] + db", "[x] ? web")
	tm.approve("2 releases")
	tm.await("Taking the run back", "1 uninstall")
	s.wantRevisions("db.v1")

	tm.approveRemoval("db")
	tm.await("Done")
	tm.press("q")
	tm.awaitExit(1)
	tm.await("taken back")
	s.wantRevisions("")
}

func TestTUISaysThatAnUninstallWasNotTakenBack(t *testing.T) {
	s := newReviewSandbox(t, "name: db")
	s.release(0, "apply", "--yes")
	s.declare("name: db, state: absent", "name: web, values: {image: INVALID}")

	tm := s.openTerminal("apply", "--revert-on-failure")
	tm.await("[x] - db", "[x] + web")
	tm.approveRemoval("db")
	tm.await("[x] - web")
	tm.approveRemoval("web")
	tm.await("1 of 1 applied", "plan again")
	screen := tm.text()
	tm.press("q")
	tm.awaitExit(1)

	lost := s.namespace + "/db cannot be"
	if strings.Contains(screen, "Done") || !strings.Contains(screen, "Not wholly taken back") ||
		!strings.Contains(screen, lost) {
		t.Errorf("the screen does not say that db is gone:\n%s", screen)
	}
	if exit := tm.text(); strings.Contains(exit, "were taken back") ||
		!strings.Contains(exit, "not wholly taken back: "+lost) {
		t.Errorf("the exit message does not say that db is gone:\n%s", exit)
	}
	s.wantRevisions("")
}
