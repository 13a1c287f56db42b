package tui

import (
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// An input is a line that is being typed. textinput edits it, and spans draw it.
type input struct{ textinput.Model }

func newInput() input {
	in := input{textinput.New()}
	in.KeyMap.DeleteWordForward.Unbind() // It panics on the last character.
	in.Focus()
	return in
}

// press drops textinput's command, which would blink the cursor or read the clipboard.
func (in *input) press(pressed keyPress) { in.Model, _ = in.Update(pressed.KeyMsg) }

// after returns the line and its cursor, after a label.
func (in *input) after(label ...report.Span) []report.Span {
	text := []rune(in.Value())
	head, tail := string(text[:in.Position()]), string(text[in.Position():])
	return append(label, report.Plain.Of(head), report.Accent.Of("▏"), report.Plain.Of(tail))
}

// A prompt takes a line of text in the footer of the screen below it.
type prompt struct {
	label string
	input input
	// accept gets the text at the end, which after esc is empty. If live is set, it
	// also gets it after each key.
	accept func(text string) tea.Cmd
	live   bool
}

func (p *prompt) press(m *model, pressed keyPress) tea.Cmd {
	p.input.press(pressed)
	if pressed.is(keyBack) {
		p.input.Reset()
	}
	ended := pressed.is(keyBack, keyFold)
	if ended {
		m.pop()
	}
	if ended || p.live {
		return p.accept(p.input.Value())
	}
	return nil
}

func (p *prompt) view(canvas) frame { return frame{message: p.input.after(report.Accent.Of(p.label))} }
