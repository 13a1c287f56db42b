package report

import (
	"io"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
)

// A Theme paints spans. Its zero value paints nothing.
type Theme struct {
	// The escape sequences around each role, worked out once.
	before, after [roleCount]string
}

var noColor Theme

// NewTheme returns the colours for a terminal of the given profile. They come
// from the terminal's own palette, so they suit light and dark backgrounds.
func NewTheme(profile termenv.Profile) *Theme {
	const red, green, yellow, cyan lipgloss.Color = "1", "2", "3", "6"
	renderer := lipgloss.NewRenderer(io.Discard)
	renderer.SetColorProfile(profile)
	plain := renderer.NewStyle()
	styles := [roleCount]lipgloss.Style{
		Plain:       plain,
		Faint:       plain.Faint(true),
		Strong:      plain.Bold(true),
		Accent:      plain.Foreground(cyan),
		Added:       plain.Foreground(green),
		AddedWord:   plain.Foreground(green).Reverse(true),
		Removed:     plain.Foreground(red),
		RemovedWord: plain.Foreground(red).Reverse(true),
		Changed:     plain.Foreground(yellow),
		Danger:      plain.Foreground(red).Bold(true),
		Caution:     plain.Foreground(yellow).Bold(true),
		Match:       plain.Foreground(yellow).Reverse(true),
		Selected:    plain.Foreground(cyan).Bold(true),
	}
	var t Theme
	for role, style := range styles {
		t.before[role], t.after[role], _ = strings.Cut(style.Render("|"), "|")
	}
	return &t
}

// Paint returns the spans as one string.
func (t *Theme) Paint(spans ...Span) string {
	var b strings.Builder
	for _, span := range spans {
		if span.Text != "" {
			b.WriteString(t.before[span.Role] + span.Text + t.after[span.Role])
		}
	}
	return b.String()
}
