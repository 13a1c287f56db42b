package main

import (
	"context"
	"errors"
	"fmt"
	"html"
	"os"
	"slices"
	"strings"
	"syscall"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

const (
	columns, lines        = 104, 23
	cellWidth, cellHeight = 9, 19

	background, foreground = "#1c2128", "#d0d7de"
)

var palette = map[ansi.BasicColor]string{
	ansi.Red:    "#f47067",
	ansi.Green:  "#57ab5a",
	ansi.Yellow: "#daaa3f",
	ansi.Cyan:   "#39c5cf",
}

// picture runs a command on a pseudo-terminal, and saves as SVG its first whole screen that shows some texts.
func (d demo) picture(ctx context.Context, path, command string, texts ...string) error {
	cmd := d.command(ctx, command, "--color=always")
	cmd.Env = append(cmd.Env, "TERM=screen-256color", "CI=")
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: columns, Rows: lines})
	if err != nil {
		return err
	}
	defer terminal.Close()

	// The footer is drawn last.
	screen := vt.NewEmulator(columns, lines)
	output := make([]byte, 1<<16)
	lacks := func(text string) bool { return !strings.Contains(screen.String(), text) }
	for slices.ContainsFunc(append(texts, "? help · q quit"), lacks) && err == nil {
		var n int
		n, err = terminal.Read(output)
		_, _ = screen.Write(output[:n])
	}
	_ = cmd.Process.Signal(syscall.SIGKILL)
	_ = cmd.Wait() // It was killed.
	return errors.Join(err, os.WriteFile(path, []byte(drawing(screen)), 0o644))
}

func drawing(screen *vt.Emulator) string {
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" `+
		`font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="15">`+"\n",
		columns*cellWidth, lines*cellHeight+cellHeight/2)
	fmt.Fprintf(&svg, `<rect width="100%%" height="100%%" rx="6" fill="%s"/>`+"\n", background)
	for y := range lines {
		for x := 0; x < columns; {
			// Each word is placed by itself, since fonts and viewers differ over spaces.
			start := x
			style := screen.CellAt(x, y).Style
			var word strings.Builder
			for ; x < columns && screen.CellAt(x, y).Style.Equal(&style) && screen.CellAt(x, y).Content != " "; x++ {
				word.WriteString(screen.CellAt(x, y).Content)
			}
			if x == start {
				x++
				continue
			}
			attributes := paint(&svg, style, start, x, y)
			fmt.Fprintf(&svg, `<text x="%d" y="%d" textLength="%d" %s>%s</text>`+"\n",
				start*cellWidth, (y+1)*cellHeight, (x-start)*cellWidth, attributes, html.EscapeString(word.String()))
		}
	}
	return svg.String() + "</svg>\n"
}

// paint draws the background of a run of cells, and returns its text's attributes.
func paint(svg *strings.Builder, style uv.Style, start, end, y int) string {
	colour := foreground
	if basic, ok := style.Fg.(ansi.BasicColor); ok {
		colour = palette[basic]
	}
	if style.Attrs&uv.AttrReverse != 0 {
		fmt.Fprintf(svg, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`+"\n",
			start*cellWidth, y*cellHeight+5, (end-start)*cellWidth, cellHeight, colour)
		colour = background
	}
	attributes := `fill="` + colour + `"`
	if style.Attrs&uv.AttrBold != 0 {
		attributes += ` font-weight="bold"`
	}
	if style.Attrs&uv.AttrFaint != 0 {
		attributes += ` fill-opacity="0.55"`
	}
	return attributes
}
