package e2e

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/term"
)

// The bytes that some keys send.
const (
	keyEnter  = "\r"
	keyTab    = "\t"
	keyCtrlC  = "\x03"
	keyEscape = "\x1b"
)

// screenPatience only bounds a test that is failing.
const screenPatience = time.Minute

// A terminal runs the plugin on a pseudo-terminal, and keeps the screen that a
// user would see.
type terminal struct {
	t   testing.TB
	cmd *exec.Cmd
	// keyboard is our end of the pseudo-terminal, and tty the plugin's.
	keyboard, tty *os.File
	// modes are the terminal's settings, such as echo, before the plugin started.
	modes term.State
	// drawn is signalled after each write to the screen, and exited closed when
	// the plugin has ended.
	drawn, exited chan struct{}

	mu     sync.Mutex
	screen *vt.Emulator
	output bytes.Buffer
}

// openTerminal starts the plugin in a window of 80 by 24.
func (s *sandbox) openTerminal(args ...string) *terminal {
	s.t.Helper()
	tm := &terminal{
		t: s.t, cmd: s.command("kubectl-release", args...), screen: vt.NewEmulator(80, 24),
		drawn: make(chan struct{}, 1), exited: make(chan struct{}),
	}
	var err error
	tm.keyboard, tm.tty, err = pty.Open()
	tm.check(err)
	tm.resize(80, 24)
	tm.modes = tm.currentModes()

	// Under this name programs do not ask the terminal for its colours.
	tm.cmd.Env = append(slices.Clone(tm.cmd.Env), "TERM=screen-256color")
	tm.cmd.Stdin, tm.cmd.Stdout, tm.cmd.Stderr = tm.tty, tm.tty, tm.tty
	tm.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	tm.check(tm.cmd.Start())
	go func() { _, _ = io.Copy(tm, tm.keyboard) }() // It ends when the terminal is closed.
	go func() {
		_ = tm.cmd.Wait() // The exit code tells.
		close(tm.exited)
	}()
	s.t.Cleanup(func() {
		<-tm.exited // The end of the test's context has killed it.
		tm.check(errors.Join(tm.tty.Close(), tm.keyboard.Close()))
	})
	return tm
}

func (tm *terminal) check(err error) {
	tm.t.Helper()
	if err != nil {
		tm.t.Fatal(err)
	}
}

func (tm *terminal) currentModes() term.State {
	tm.t.Helper()
	modes, err := term.GetState(int(tm.tty.Fd()))
	tm.check(err)
	return *modes
}

// Write draws the plugin's output.
func (tm *terminal) Write(output []byte) (int, error) {
	tm.mu.Lock()
	defer tm.mu.Unlock()
	select {
	case tm.drawn <- struct{}{}:
	default:
	}
	tm.output.Write(output)
	return tm.screen.Write(output)
}

// text returns what the screen shows now.
func (tm *terminal) text() string {
	tm.mu.Lock()
	defer tm.mu.Unlock()
	return tm.screen.String()
}

// transcript returns all that was ever written, control sequences included.
func (tm *terminal) transcript() string {
	tm.mu.Lock()
	defer tm.mu.Unlock()
	return tm.output.String()
}

func (tm *terminal) press(keys string) {
	tm.t.Helper()
	_, err := tm.keyboard.WriteString(keys)
	tm.check(err)
}

func (tm *terminal) resize(width, height uint16) {
	tm.t.Helper()
	tm.mu.Lock()
	defer tm.mu.Unlock()
	tm.screen.Resize(int(width), int(height))
	tm.check(pty.Setsize(tm.keyboard, &pty.Winsize{Cols: width, Rows: height}))
}

// await waits until the screen shows all of the texts at once.
func (tm *terminal) await(texts ...string) {
	tm.t.Helper()
	tm.awaitScreen(strings.Join(texts, " and "), func(screen string) bool {
		return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(screen, text) })
	})
}

func (tm *terminal) awaitScreen(wanted string, shows func(screen string) bool) {
	tm.t.Helper()
	for giveUp := time.After(screenPatience); !shows(tm.text()); {
		select {
		case <-tm.drawn:
		case <-giveUp:
			tm.t.Fatalf("the screen never showed %s:\n%s", wanted, tm.text())
		}
	}
}

// awaitExit waits for the plugin to end with a code, and checks that it has left
// the terminal as it found it.
func (tm *terminal) awaitExit(code int) {
	tm.t.Helper()
	select {
	case <-tm.exited:
	case <-time.After(screenPatience):
		tm.t.Fatalf("the plugin did not exit:\n%s", tm.text())
	}
	// A shell's prompt would come next. Once it shows, all before it is drawn.
	const prompt = "prompt$"
	_, err := tm.tty.WriteString(prompt)
	tm.check(err)
	tm.await(prompt)

	if got := tm.cmd.ProcessState.ExitCode(); got != code {
		tm.t.Fatalf("want exit %d, got %d:\n%s", code, got, tm.text())
	}
	if tm.currentModes() != tm.modes {
		tm.t.Error("echo and the terminal's other modes were not restored")
	}
	tm.mu.Lock()
	defer tm.mu.Unlock()
	if tm.screen.IsAltScreen() {
		tm.t.Error("the alternate screen was not left")
	}
	if tm.screen.CursorHidden() {
		tm.t.Error("the cursor stays hidden")
	}
}
