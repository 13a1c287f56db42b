package tui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/google/go-cmp/cmp"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

func TestExploringKeys(t *testing.T) {
	for _, tt := range []struct{ name, keys, want string }{
		{"n goes to the first change", "n", `▸-   tag: "1.4.2"`},
		{"and then to the next field", "n n", "▸- replicas: 2"},
		{"N goes back", "n n N", `▸-   tag: "1.4.2"`},
		{"a search opens a fold in another tab", "/ nodeport enter", "▸+     type: NodePort"},
		{"a capital makes case count", "/ Nodeport enter", "Nothing in this plan matches"},
		{"a search reaches other releases", "/ refuses enter", "▸✗ blocker rejected"},
		{"n takes a search to the next tab", "/ replicas: enter n n", "[Objects 2]"},
		{"N takes it back", "/ replicas: enter n n N", "▸+ replicas: 3"},
		{"esc ends a search", "/ replicas: enter esc", "t trace"},
		{"a filter narrows the list as it is typed", "f cac", "▸[x] + cache"},
		{"a filter changes no choice", "f cac enter", "apply 2"},
		{"esc ends a filter", "f nothing enter esc", "[x] ~ web"},
		{"c shows computed values", "c", "new chart default"},
		{"and again yours", "c c", "[Values 3]"},
		{"s pairs old with new", "s", "│+ replicas: 3"},
		{"t traces a value", "n t", "What image.tag changes"},
		{"t needs a cursor", "t", "Put the cursor on a changed value"},
		{"e needs a file", "n e", "does not stand in a file"},
		{"History lists revisions", "shift+tab shift+tab", "Upgrade complete"},
		{"enter plans going back to one", "shift+tab shift+tab enter j j enter", "rollback to 5"},
		{"planning again keeps the place", "n n p", "▸- replicas: 2"},
		{"and reads the history anew", "shift+tab shift+tab enter p", "Upgrade complete"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			start(t, 100, 24, shop()).press("j").press(strings.Fields(tt.keys)...).shows(tt.want)
		})
	}
}

func TestSideBySidePairsOnlyLinesOfOneField(t *testing.T) {
	web := releaseOf("web", plan.Upgrade)
	web.Values = fields(tree{"gone": 1.0}, tree{"new": 1.0})
	start(t, 100, 24, planOf(web)).press("s", "t").shows("What gone changes")
}

func TestEditorIsToldTheLine(t *testing.T) {
	local := "." + string(filepath.Separator) + "-f.yaml"
	for command, want := range map[string][]string{
		"":                   {"vi", "+12", local},
		"code --wait":        {"code", "--wait", "--goto", local + ":12"},
		`"/my apps/subl" -w`: {"/my apps/subl", "-w", local + ":12"},
		"hx":                 {"hx", local + ":12"},
	} {
		t.Setenv("VISUAL", "")
		t.Setenv("EDITOR", command)
		if d := cmp.Diff(want, editor("-f.yaml", 12).Args); d != "" {
			t.Errorf("%q (-want +got):\n%s", command, d)
		}
	}
}

func TestFailedEditorKeepsTheReview(t *testing.T) {
	d := start(t, 80, 24, shop())
	d.update(d.model.top().(*review).edited(d.model, os.ErrNotExist))
	d.shows("The editor failed")
}

func TestEditorStartsANewRun(t *testing.T) {
	d := start(t, 80, 24, shop(), planOf(releaseOf("edited", plan.Install)))
	d.update(d.model.top().(*review).edited(d.model, nil))
	d.press().shows("[x] + edited")
}

func TestTypedTextCanBeEdited(t *testing.T) {
	for pressed, want := range map[string]string{
		"/ one ctrl+w two":  " /two▏",
		"/ one left ctrl+u": " /▏e",
		"f wb left e":       " filter: we▏b",
		"f eb home w right": " filter: we▏b",
	} {
		t.Run(pressed, func(t *testing.T) { start(t, 80, 24, shop()).press(strings.Fields(pressed)...).shows(want) })
	}
}

func TestPastedControlCharactersAreNotDrawn(t *testing.T) {
	d := start(t, 80, 24, shop()).press("/")
	d.update(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("a\x1b[2J\nb\u202e"), Paste: true})
	d.shows(` /a[2J b\u202e▏`).hides("\x1b")
}

func TestAltDOnTheLastCharacterDoesNotPanic(t *testing.T) {
	d := start(t, 80, 24, shop()).press("/", "web", "left")
	d.update(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("d"), Alt: true})
	d.shows(" /we")
}

func TestLongNamesKeepBothEnds(t *testing.T) {
	p := planOf(
		releaseOf("prometheus-exporter-for-eu", plan.Upgrade),
		releaseOf("prometheus-exporter-for-us", plan.Upgrade),
	)
	start(t, 80, 24, p).shows("~ prometh…r-for-eu │").shows("~ prometh…r-for-us │")
}

func TestDestructionIsCalledByItsName(t *testing.T) {
	start(t, 80, 24, planOf(releaseOf("db", plan.Uninstall))).press("a").shows("Uninstall 1 release from staging?")
	losing := releaseOf("db", plan.Upgrade, dataLoss)
	start(t, 80, 24, planOf(losing)).shows("data loss │")
}
