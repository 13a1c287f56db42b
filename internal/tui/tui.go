// Package tui is the terminal UI, a stack of screens. A Browser shows the live releases. On the
// screens of a Session, a plan is reviewed, approved and watched as it is applied.
package tui

import (
	"context"
	"errors"
	"io"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// Options configure Show.
type Options struct {
	// Title names the command, the context and the manifest.
	Title []string
	Theme *report.Theme
	In    io.Reader
	Out   io.Writer
	// Abandon ends the UI at once, even in the middle of an apply.
	Abandon context.Context
	// YieldInterrupts is called when an editor takes the terminal, and its result when that has ended.
	YieldInterrupts func() (reclaim func())
}

// Show runs the UI until the user leaves it. Cancelling ctx acts as Ctrl-C does.
func Show(ctx context.Context, options Options, first Screen) (interrupted bool, err error) {
	m := newModel(ctx, options, first)
	settings := []tea.ProgramOption{
		tea.WithAltScreen(), tea.WithoutSignalHandler(),
		tea.WithInput(options.In), tea.WithOutput(options.Out), tea.WithContext(options.Abandon),
	}
	if m.browsing { // Elsewhere the terminal keeps the mouse, so that text can be selected.
		settings = append(settings, tea.WithMouseCellMotion())
	}
	program := tea.NewProgram(m, settings...)
	m.send = program.Send
	defer context.AfterFunc(ctx, func() { m.send(callback(m.interrupt)) })()

	_, err = program.Run()
	// The terminal may have gone in the middle of an apply, which must still
	// record how far it came.
	m.cancel()
	if m.critical != nil && !m.abandoned {
		select {
		case <-m.critical:
		case <-options.Abandon.Done():
		}
	}
	interrupted = m.interrupted || ctx.Err() != nil
	if interrupted && errors.Is(err, tea.ErrProgramKilled) {
		err = nil
	}
	return interrupted, err
}
