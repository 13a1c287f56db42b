package tui

import (
	"context"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"pgregory.net/rapid"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// A driver stands in for Bubble Tea's loop, with a clock that stands still. What
// happens behind the screens waits in its inbox until it is delivered.
type driver struct {
	t       rapid.TB
	model   *model
	source  *stubSource
	session *Session
	inbox   []tea.Msg
	sent    chan tea.Msg
	screen  string
	quit    bool
}

// start begins on the first release.
func start(t rapid.TB, width, height int, plans ...*plan.Plan) *driver {
	d := startWith(t, width, height, &stubSource{plans: plans})
	if r, reviews := d.model.top().(*review); reviews && r.onOverview {
		d.press("j")
	}
	return d
}

// startWith pushes a session's first screen onto the given ones.
func startWith(t rapid.TB, width, height int, source *stubSource, below ...Screen) *driver {
	d := &driver{t: t, source: source, session: source.session(), sent: make(chan tea.Msg, 256)}
	options := Options{Theme: &report.Theme{}, Title: []string{"kubectl release", "staging", "release.yaml"}}
	m := newModel(context.Background(), options, d.session.Screen())
	m.stack = append(below, m.stack...)
	return d.show(m, width, height)
}

func (d *driver) show(m *model, width, height int) *driver {
	d.model = m
	m.clock = func() time.Time { return stubNow }
	d.model.send = func(msg tea.Msg) { d.sent <- msg }
	d.model.ticking = true
	d.run(d.model.Init())
	d.update(tea.WindowSizeMsg{Width: width, Height: height})
	return d.press()
}

func (d *driver) update(msg tea.Msg) {
	earlier := d.model.critical
	_, cmd := d.model.Update(msg)
	for ended := d.model.critical == nil || d.model.critical == earlier; !ended; {
		sent := <-d.sent
		_, ended = sent.(doneMsg)
		d.inbox = append(d.inbox, sent)
	}
	d.run(cmd)
	d.collect()
	d.model.now = stubNow
	d.screen = d.model.View()
}

func (d *driver) run(cmd tea.Cmd) {
	if cmd == nil {
		return
	}
	switch msg := cmd().(type) {
	case tea.QuitMsg:
		d.quit = true
	case tea.BatchMsg:
		for _, part := range msg {
			d.run(part)
		}
	default:
		d.collect()
		d.inbox = append(d.inbox, msg)
	}
}

func (d *driver) collect() {
	for len(d.sent) > 0 {
		d.inbox = append(d.inbox, <-d.sent)
	}
}

// deliver hands the model the oldest message in the inbox, if there is one.
func (d *driver) deliver() {
	if len(d.inbox) > 0 {
		next := d.inbox[0]
		d.inbox = d.inbox[1:]
		d.update(next)
	}
}

var namedKeys = map[string]tea.KeyType{
	"up": tea.KeyUp, "down": tea.KeyDown, "left": tea.KeyLeft, "right": tea.KeyRight,
	"pgup": tea.KeyPgUp, "pgdown": tea.KeyPgDown,
	"enter": tea.KeyEnter, "esc": tea.KeyEsc, "tab": tea.KeyTab, "shift+tab": tea.KeyShiftTab, "space": tea.KeySpace,
	"backspace": tea.KeyBackspace, "ctrl+c": tea.KeyCtrlC, "ctrl+w": tea.KeyCtrlW, "ctrl+u": tea.KeyCtrlU,
	"home": tea.KeyHome, "ctrl+d": tea.KeyCtrlD,
}

// keyOf returns a named key, or else letters that arrive together.
func keyOf(name string) tea.KeyMsg {
	if named, ok := namedKeys[name]; ok {
		return tea.KeyMsg{Type: named}
	}
	return tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(name)}
}

// press presses each key once all work has ended.
func (d *driver) press(names ...string) *driver {
	for d.collect(); len(d.inbox) > 0; {
		d.deliver()
	}
	if len(names) == 0 {
		return d
	}
	d.update(keyOf(names[0]))
	return d.press(names[1:]...)
}

func (d *driver) hides(text string) *driver {
	d.t.Helper()
	if strings.Contains(d.screen, text) {
		d.t.Fatalf("%q is on the screen:\n%s", text, d.screen)
	}
	return d
}

func (d *driver) shows(text string) *driver {
	d.t.Helper()
	if !strings.Contains(d.screen, text) {
		d.t.Fatalf("%q is not on the screen:\n%s", text, d.screen)
	}
	return d
}
