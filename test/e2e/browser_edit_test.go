package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// useEditor makes a script the editor. It gets the file as $2.
func (s *sandbox) useEditor(script string) {
	s.t.Helper()
	s.write("editor.sh", script)
	s.must(os.MkdirAll(filepath.Join(s.dir, "tmp"), 0o700))
	s.env = append(s.env, "EDITOR=sh "+filepath.Join(s.dir, "editor.sh"), "TMPDIR="+filepath.Join(s.dir, "tmp"))
}

func (s *sandbox) wantNoTemporaryFiles() {
	s.t.Helper()
	if left, err := os.ReadDir(filepath.Join(s.dir, "tmp")); err != nil || len(left) > 0 {
		s.t.Errorf("temporary files stay: %v, %v", left, err)
	}
}

func TestBrowserAsksForAChartWithSubchartsAndKeepsTheEdit(t *testing.T) {
	s := newBrowserSandbox(t)
	s.write("app/charts/sub/Chart.yaml", "{apiVersion: v2, name: sub, version: 1.0.0}")
	s.write("app/charts/sub/templates/map.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: sub}}")
	s.useEditor(`if grep -q oops "$2"; then sed -i 's/\[oops/mended/' "$2"; else echo 'text: [oops' >> "$2"; fi`)
	s.expect(0, "helm4", "install", "web", "app")
	tm := s.browse()
	tm.awaitRow("✓ web")
	tm.press("e")
	tm.await("Helm does not store subcharts", "chart: ")
	tm.press("./ap" + keyEnter)
	tm.await("no such file")
	tm.press("./app" + keyEnter)
	tm.await("No plan could be made", "edited values:")
	tm.press(keyEnter)
	tm.await("Releases in")
	tm.press("e")
	tm.await("text: mended")
	tm.applyAndReturn()
	s.wantText("web", "mended")
	s.expect(0, "kubectl", "get", "configmap", "sub")
	s.wantNoTemporaryFiles()
}

func TestEditedValuesGoWhenTheBrowserIsEnded(t *testing.T) {
	s := newBrowserSandbox(t)
	s.useEditor(`echo editing; while test -e "$2"; do sleep 0.1; done`)
	s.expect(0, "helm3", "install", "web", "app")
	tm := s.browse()
	tm.awaitRow("✓ web")
	tm.press("e")
	tm.await("editing")
	s.must(tm.cmd.Process.Signal(syscall.SIGTERM))
	tm.awaitExit(130)
	s.wantNoTemporaryFiles()
}

func TestInterruptKeyBelongsToTheEditor(t *testing.T) {
	s := newBrowserSandbox(t)
	s.useEditor(`trap 'echo "text: second" >> "$2"; exit 0' INT; echo editing; while :; do sleep 0.1; done`)
	s.expect(0, "helm3", "install", "web", "app")
	tm := s.browse()
	tm.awaitRow("✓ web")
	tm.press("e")
	tm.await("editing")
	tm.press(keyCtrlC)
	tm.await("text: second")
	tm.applyAndReturn()
}

func TestEditIsNotAppliedOverALaterRevision(t *testing.T) {
	s := newBrowserSandbox(t)
	s.useEditor(`cp "$2" seen; sh ./step.sh "$2"`)
	s.expect(0, "helm3", "install", "web", "app", "--set", "text=first")
	tm := s.browse()
	tm.awaitRow("✓ web 1")
	edit := func(step string, shown ...string) (opened string) {
		t.Helper()
		s.write("step.sh", step)
		tm.press("e")
		tm.await(shown...)
		return s.read("seen")
	}

	edit(`sed -i s/first/mine/ "$1"; helm3 upgrade web app --set text=theirs > log`, "an edit of revision 1")
	tm.press(keyEnter)
	tm.awaitRow("✓ web 2")
	if got := edit(`sed -i s/theirs/both/ "$1"`, "text: both"); !strings.Contains(got, "\ntext: theirs\n") ||
		!strings.Contains(got, "\n# text: mine\n") {
		t.Errorf("want the new values, and the edit as a comment, got\n%s", got)
	}
	tm.press("q")
	tm.await("Releases in")
	if got := edit(`: > "$1"`, "The file is empty"); !strings.Contains(got, "has not been applied") ||
		!strings.Contains(got, "text: both") {
		t.Errorf("want the declined edit, got\n%s", got)
	}
	edit(`sed -i s/theirs/last/ "$1"`, "text: last")
	tm.applyAndReturn()
	tm.awaitRow("✓ web 3")
	if got := edit("", "The values are as they were"); strings.Count(got, "text:") != 1 {
		t.Errorf("an edit that was applied came back:\n%s", got)
	}
}

func TestEditNeedsAllOptionsOfItsRelease(t *testing.T) {
	s := newBrowserSandbox(t)
	s.useEditor(`echo 'text: edited' > "$2"`)
	s.expect(0, "helm3", "install", "web", "app")
	const manifest = `
vars: {team: {env: UNSET_TEAM%s}}
releases: [{name: web, chart: ./app, commonLabels: {team: "${var.team}"}}]`
	s.write("release.yaml", fmt.Sprintf(manifest, ""))
	tm := s.browse()
	tm.awaitRow("✓ web 1")
	tm.press("e")
	tm.await("The values cannot be edited", "UNSET_TEAM")
	tm.press("q")
	tm.await("Releases in")

	s.write("release.yaml", fmt.Sprintf(manifest, ", default: blue"))
	tm.press("e")
	tm.await("text: edited")
	tm.applyAndReturn()
	got := s.expect(0, "kubectl", "get", "configmap", "web", "--show-labels")
	if !strings.Contains(got.stdout, "team=blue") {
		t.Errorf("want the manifest's label, got %s", got)
	}
}
