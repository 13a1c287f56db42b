package e2e

import (
	"encoding/base64"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

// reviewedTemplate makes a ConfigMap of the value text, and more on request.
const reviewedTemplate = `
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  text: {{ tpl .Values.text . | quote }}
{{- if .Values.volume }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
{{- end }}
{{- with .Values.image }}
---
apiVersion: v1
kind: Pod
metadata: {name: app}
spec:
  containers: [{name: app, image: {{ . }} }]
{{- end }}
`

// newReviewSandbox starts a parallel test with a manifest of the given releases.
func newReviewSandbox(t *testing.T, releases ...string) *sandbox {
	t.Helper()
	t.Parallel()
	s := newSandbox(t)
	s.write("app/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}")
	s.write("app/values.yaml", "text: none")
	s.write("app/templates/all.yaml", reviewedTemplate)
	s.declare(releases...)
	return s
}

// declare writes a manifest of releases of the chart app, each given by its other
// keys.
func (s *sandbox) declare(releases ...string) {
	s.t.Helper()
	s.write("release.yaml", "releases:\n  - {chart: ./app, "+strings.Join(releases, "}\n  - {chart: ./app, ")+"}\n")
}

// wantRevisions asserts which revisions Helm has on record, each as in web.v1.
func (s *sandbox) wantRevisions(want string) {
	s.t.Helper()
	names := s.expect(0, "kubectl", "get", "secrets", "-o", "jsonpath={.items[*].metadata.name}").stdout
	if got := strings.ReplaceAll(names, "sh.helm.release.v1.", ""); got != want {
		s.t.Errorf("the revisions are %q, want %q", got, want)
	}
}

func (s *sandbox) wantText(release, want string) {
	s.t.Helper()
	if got := s.expect(0, "kubectl", "get", "configmap", release, "-o", "jsonpath={.data.text}").stdout; got != want {
		s.t.Errorf("the text of %s is %q, want %q", release, got, want)
	}
}

// approve applies the chosen releases, which the question must count as given.
func (tm *terminal) approve(count string) {
	tm.t.Helper()
	tm.press("a")
	tm.await("Apply " + count + " to " + contextName + "?")
	tm.press("y")
}

// leaveWhenDone waits for an apply to succeed, and quits.
func (tm *terminal) leaveWhenDone() {
	tm.t.Helper()
	tm.await("Done")
	tm.press("q")
	tm.awaitExit(0)
}

func TestTUIAppliesWhatIsApproved(t *testing.T) {
	s := newReviewSandbox(t, "name: web, values: {text: old}")
	s.release(0, "apply", "--yes")
	s.declare("name: web, values: {text: new}")

	tm := s.openTerminal("plan")
	tm.await("1 upgrade", "[x] ~ web", "[Values 1]", "- text: old", "+ text: new", "release.yaml:2")
	tm.press(keyTab)
	tm.await("[Objects 1]", "ConfigMap web")
	s.declare("name: web, values: {text: never reviewed}")
	tm.approve("1 release")
	tm.leaveWhenDone()

	tm.await("web  upgraded  revision 2, deployed")
	s.wantText("web", "new")
}

func TestTUIWritesNothingWhenDeclined(t *testing.T) {
	t.Parallel()
	for command, code := range map[string]int{"plan": 0, "apply": 3} {
		t.Run(command, func(t *testing.T) {
			s := newReviewSandbox(t, "name: web")
			tm := s.openTerminal(command)
			tm.await("[x] + web")
			for _, notYes := range []string{"n", keyEnter} {
				tm.press("a")
				tm.await("Apply 1 release")
				tm.press(notYes)
				tm.await("[x] + web", "Nothing was applied.")
			}
			tm.press("q")
			tm.awaitExit(code)

			tm.await("Plan for test: 1 install", "Nothing was applied.")
			s.wantRevisions("")
		})
	}
}

func TestTUIAppliesOnlyTheChosenReleases(t *testing.T) {
	s := newReviewSandbox(t, "name: api", "name: db", "name: web")
	tm := s.openTerminal("apply")
	tm.await("a apply 3")
	tm.press("jj ") // The cursor begins on the overview.
	tm.await("[x] + api", "[ ] + db", "[x] + web", "a apply 2")
	tm.approve("2 releases")
	tm.leaveWhenDone()
	s.wantRevisions("api.v1 web.v1")
}

func TestTUIRevertsTheReleaseUnderTheCursor(t *testing.T) {
	s := newReviewSandbox(t, "name: web, values: {text: old}")
	s.release(0, "apply", "--yes")
	s.declare("name: web, values: {text: new}")
	s.release(0, "apply", "--yes")
	s.declare("name: db", "name: web, values: {text: new}")

	tm := s.openTerminal("plan")
	tm.await("1 install, 1 unchanged")
	tm.press("jr")
	tm.await("rollback to 1", "- text: new", "+ text: old")
	tm.approve("1 release")
	tm.leaveWhenDone()

	s.wantRevisions("web.v1 web.v2 web.v3")
	s.wantText("web", "old")
}

func TestTUIWantsTheNameTypedToUninstall(t *testing.T) {
	s := newReviewSandbox(t, "name: web")
	s.release(0, "apply", "--yes")

	tm := s.openTerminal("destroy", "web")
	tm.await("[x] - web")
	tm.press("a")
	tm.await("Type web and enter")
	tm.press("y" + keyEnter)
	tm.await("That did not match")
	s.wantRevisions("web.v1")

	tm.press("web" + keyEnter)
	tm.leaveWhenDone()
	s.wantRevisions("")
}

func TestTUIWantsTheNameTypedToLoseData(t *testing.T) {
	s := newReviewSandbox(t, "name: db, wait: false, values: {volume: true}")
	s.release(0, "apply", "--yes")
	s.declare("name: db")

	tm := s.openTerminal("apply")
	tm.await("[x] ~ db")
	tm.press("a")
	tm.await("data-loss", "PersistentVolumeClaim data", "Type db and enter")
	tm.press(keyEscape)
	tm.await("Nothing was applied.")
	s.wantRevisions("db.v1")

	tm.press("a")
	tm.await("Type db and enter")
	tm.press("db" + keyEnter)
	tm.leaveWhenDone()
	s.wantRevisions("db.v1 db.v2")
	s.expect(0, "kubectl", "wait", "--for=delete", "persistentvolumeclaim/data")
}

func TestTUIAsksAgainForADeferredRelease(t *testing.T) {
	const uidOfPod = `{{ (lookup "v1" "Pod" .Release.Namespace "app").metadata.uid }}`
	s := newReviewSandbox(t, "name: db, values: {image: db}", "name: web, needs: [db], values: {text: '"+uidOfPod+"'}")

	tm := s.openTerminal("apply")
	tm.await("[x] + db", "[x] ? web")
	tm.approve("2 releases")
	tm.await("[x] + web")
	s.wantRevisions("db.v1")

	tm.approve("1 release")
	tm.leaveWhenDone()
	tm.await("db  installed", "web  installed")
	s.wantText("web", s.expect(0, "kubectl", "get", "pod", "app", "-o", "jsonpath={.metadata.uid}").stdout)
}

func TestTUIShowsAFailureAndExitsWithIt(t *testing.T) {
	s := newReviewSandbox(t, "name: web, timeout: 1s, values: {image: hang}")
	tm := s.openTerminal("plan")
	tm.await("[x] + web")
	tm.approve("1 release")
	tm.await("Failed", "Pod app timed out")
	tm.press("q")
	tm.awaitExit(1)
	tm.await("web  install failed  revision 1, failed")
}

func TestTUIFillsTheWindowAtEverySize(t *testing.T) {
	tm := newReviewSandbox(t, "name: web").openTerminal("plan")
	awaitFrame := func(width, height, panes int) {
		t.Helper()
		tm.awaitScreen("a frame that fills the window", func(screen string) bool {
			lines := strings.Split(screen, "\n")
			if len(lines) != height {
				return false
			}
			bottom := strings.TrimSpace(lines[height-2])
			footer := lines[height-1]
			return ansi.StringWidth(bottom) == width &&
				strings.Count(bottom, "╯") == panes &&
				strings.Contains(footer, "a apply 1")
		})
	}
	awaitFrame(80, 24, 2)
	tm.resize(132, 40)
	awaitFrame(132, 40, 2)
	tm.resize(60, 16)
	awaitFrame(60, 16, 1)
	tm.resize(30, 4)
	tm.await("The window is too small.")
	tm.resize(80, 24)
	awaitFrame(80, 24, 2)
	tm.press("q")
	tm.awaitExit(0)
}

func TestTUIObeysNoColor(t *testing.T) {
	t.Parallel()
	colour := regexp.MustCompile(`\x1b\[(\d+;)*(3[0-8]|4[0-8]|9[0-7]|10[0-7])[;:m]`)
	for variable, want := range map[string]bool{"NO_COLOR=": true, "NO_COLOR=1": false} {
		t.Run(variable, func(t *testing.T) {
			s := newReviewSandbox(t, "name: web")
			s.env = append(s.env, variable)
			tm := s.openTerminal("plan")
			tm.await("[x] + web")
			tm.approve("1 release")
			tm.leaveWhenDone()
			if got := colour.MatchString(tm.transcript()); got != want {
				t.Errorf("colours were used: %t, want %t", got, want)
			}
		})
	}
}

func TestTUINeverShowsASecret(t *testing.T) {
	const (
		before, after = "tangerine-zeppelin", "walrus-harmonica"
		release       = "name: web, setSensitive: {login: {env: LOGIN}}, " +
			"values: {text: 'db://{{ .Values.login }}@host {{ b64enc .Values.login }}'}"
	)
	s := newReviewSandbox(t, release)
	s.write("app/templates/NOTES.txt", "Log in with {{ .Values.login }}")
	s.env = append(s.env, "LOGIN="+before)
	s.release(0, "apply", "--yes")
	s.env = append(s.env, "LOGIN="+after)

	tm := s.openTerminal("plan")
	tm.await("[Values 1]", "login:")
	tm.resize(200, 40) // So that no line is wrapped in the middle of a secret.
	tm.press(keyTab)
	tm.await("[Objects 1]", "db://", "@host")
	tm.press(keyTab + keyTab)
	tm.await("[History]", "Install complete")
	tm.press(keyTab)
	tm.await("[Summary]")
	tm.approve("1 release")
	tm.await("Log in with")
	tm.leaveWhenDone()

	shown := ansi.Strip(tm.transcript())
	for _, secret := range []string{before, after} {
		encoded := base64.RawStdEncoding.EncodeToString([]byte(secret))
		if strings.Contains(shown, secret) || strings.Contains(shown, encoded) {
			t.Errorf("%s was on the screen:\n%s", secret, shown)
		}
	}
}

func TestTUIRestoresTheTerminalWhenInterrupted(t *testing.T) {
	t.Parallel()
	for name, interrupt := range map[string]func(tm *terminal){
		"Ctrl-C":  func(tm *terminal) { tm.press(keyCtrlC) },
		"SIGTERM": func(tm *terminal) { tm.check(tm.cmd.Process.Signal(syscall.SIGTERM)) },
	} {
		t.Run(name+" in the review", func(t *testing.T) {
			s := newReviewSandbox(t, "name: web")
			tm := s.openTerminal("apply")
			tm.await("[x] + web")
			if tm.currentModes() == tm.modes {
				t.Error("the terminal's modes have not changed, so restoring them proves nothing")
			}
			interrupt(tm)
			tm.awaitExit(130)
			s.wantRevisions("")
		})
		t.Run(name+" in an apply", func(t *testing.T) {
			tm := newReviewSandbox(t, "name: web, values: {image: hang}").openTerminal("apply")
			tm.await("[x] + web")
			tm.approve("1 release")
			tm.await("Applying", "Pod app")
			interrupt(tm)
			tm.awaitExit(130)
			tm.await("web  install interrupted  revision 1, failed")
		})
	}
}

func TestTUIRestoresTheTerminalAfterAPlanningError(t *testing.T) {
	tm := newReviewSandbox(t, `name: web, values: {text: '{{ fail "broken" }}'}`).openTerminal("plan")
	tm.awaitExit(1)
	tm.await("error: ")
	if !strings.Contains(tm.transcript(), "broken") {
		t.Errorf("the chart's error is not shown:\n%s", tm.text())
	}
}

func TestTUIStaysClosedForScripts(t *testing.T) {
	t.Parallel()
	for name, run := range map[string]struct{ env, args []string }{
		"CI":     {env: []string{"CI=true"}, args: []string{"plan"}},
		"output": {args: []string{"plan", "-o", "text"}},
		"yes":    {args: []string{"apply", "--yes"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newReviewSandbox(t, "name: web")
			s.env = append(s.env, run.env...)
			tm := s.openTerminal(run.args...)
			tm.awaitExit(0)
			tm.await("Plan for test: 1 install")
			if strings.Contains(tm.transcript(), ansi.SetModeAltScreenSaveCursor) {
				t.Error("the alternate screen was entered")
			}
		})
	}
}
