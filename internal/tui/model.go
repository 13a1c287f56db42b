package tui

import (
	"context"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// A Screen is one mode of the UI. The one on top of the stack gets the keys.
type Screen interface {
	press(m *model, pressed keyPress) tea.Cmd
	view(c canvas) frame
}

// An opener is a screen that has work to start when it is pushed.
type opener interface {
	open(m *model) tea.Cmd
}

// A pointable screen minds where the mouse is. For the others, its wheel is the arrow keys.
type pointable interface {
	point(m *model, mouse tea.MouseMsg) tea.Cmd
}

// The model owns the stack of screens, and the work that runs behind them.
type model struct {
	options Options
	ctx     context.Context
	cancel  context.CancelFunc
	send    func(tea.Msg)

	stack []Screen
	// browsing says that the first screen is the browser.
	browsing      bool
	width, height int
	// now is when clock was last read.
	now     time.Time
	clock   func() time.Time
	ticking bool

	// jobs counts the work in the background. The clock ticks while there is any.
	jobs int
	// critical is set while work runs that an interrupt waits for, and closed at its end.
	critical               chan struct{}
	interrupted, abandoned bool
	// quitting keeps keys that were typed ahead from starting anything.
	quitting bool
}

type (
	// A callback is how another goroutine changes a screen: the UI's own calls it.
	callback func() tea.Cmd
	// A doneMsg is the callback that ends a job.
	doneMsg callback
)

func newModel(ctx context.Context, options Options, first Screen) *model {
	m := &model{options: options, stack: []Screen{first}, now: time.Now(), clock: time.Now}
	_, m.browsing = first.(*Browser)
	m.ctx, m.cancel = context.WithCancel(ctx)
	return m
}

func (m *model) top() Screen { return m.stack[len(m.stack)-1] }

func (m *model) pop() { m.stack = m.stack[:len(m.stack)-1] }

func (m *model) push(screen Screen) tea.Cmd {
	m.stack = append(m.stack, screen)
	return m.Init()
}

// Init opens the screen on top.
func (m *model) Init() tea.Cmd {
	if screen, ok := m.top().(opener); ok {
		return screen.open(m)
	}
	return nil
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if m.quitting {
		return m, nil
	}
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.KeyMsg:
		return m, m.press(keyPress{msg})
	case tea.MouseMsg:
		return m, m.point(msg)
	case callback:
		return m, msg()
	case doneMsg:
		m.jobs--
		return m, msg()
	case time.Time:
		m.now = msg
		m.ticking = false
		return m, m.tick()
	}
	return m, nil
}

func (m *model) press(pressed keyPress) tea.Cmd {
	switch {
	case m.quitting:
		return nil
	case len(pressed.Runes) > 1 && !pressed.Paste:
		// Keys that arrive together, as over a slow link, come as one message.
		var commands []tea.Cmd
		for _, r := range pressed.Runes {
			pressed.Runes = []rune{r}
			commands = append(commands, m.press(pressed))
		}
		return tea.Batch(commands...)
	case pressed.is(keyInterrupt):
		m.abandoned = m.interrupted
		return m.interrupt()
	}
	return m.top().press(m, pressed)
}

var wheelKeys = map[tea.MouseButton]tea.KeyType{
	tea.MouseButtonWheelUp: tea.KeyUp, tea.MouseButtonWheelDown: tea.KeyDown,
}

func (m *model) point(mouse tea.MouseMsg) tea.Cmd {
	if screen, ok := m.top().(pointable); ok {
		return screen.point(m, mouse)
	}
	if key, isWheel := wheelKeys[mouse.Button]; isWheel {
		return m.press(keyPress{tea.KeyMsg{Type: key}})
	}
	return nil
}

// leave goes back to the browser, or without one ends the UI.
func (m *model) leave() tea.Cmd {
	if !m.browsing {
		return m.quit()
	}
	m.stack = m.stack[:1]
	return m.Init()
}

func (m *model) interrupt() tea.Cmd {
	m.interrupted = true
	m.cancel()
	if m.critical != nil && !m.abandoned {
		return nil
	}
	return m.quit()
}

func (m *model) quit() tea.Cmd {
	m.quitting = true
	return tea.Quit
}

// relay returns a function that hands events from any goroutine to a screen.
func relay[T any](m *model, observe func(T)) func(T) {
	return func(event T) {
		m.send(callback(func() tea.Cmd {
			observe(event)
			return nil
		}))
	}
}

// background runs work in a goroutine, and then its callback.
func (m *model) background(work func() callback) tea.Cmd {
	m.jobs++
	return tea.Batch(m.tick(), func() tea.Msg { return doneMsg(work()) })
}

// runCritical is background for work that an interrupt waits for. It is no tea.Cmd,
// since Bubble Tea drops those that have not started when it ends.
func (m *model) runCritical(work func(), then callback) tea.Cmd {
	m.jobs++
	m.now = m.clock()
	m.critical = make(chan struct{})
	go func() {
		work()
		close(m.critical)
		m.send(doneMsg(func() tea.Cmd {
			m.critical = nil
			if m.interrupted {
				return m.quit()
			}
			return then()
		}))
	}()
	return m.tick()
}

func (m *model) tick() tea.Cmd {
	if m.ticking || m.jobs == 0 {
		return nil
	}
	m.ticking = true
	return tea.Tick(spinnerStep, func(now time.Time) tea.Msg { return now })
}

func (m *model) View() string {
	c := canvas{theme: m.options.Theme, width: m.width, height: m.height - 2, now: m.now, stopping: m.interrupted}
	if c.leaveHint = quitHint; m.browsing {
		c.leaveHint = keyQuit.hint("releases")
	}
	if m.width < minWidth || m.height < minHeight {
		return c.line(m.width, report.Faint.Of("The window is too small."))
	}
	f := m.top().view(c)
	if f.body == nil {
		message := f.message
		f = m.stack[len(m.stack)-2].view(c)
		f.message = message
	}
	return c.compose(m.options.Title, f)
}
