package tui

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
)

// edit hands the terminal to the user's editor, and then calls back.
func (m *model) edit(file string, line int, edited func(error) callback) tea.Cmd {
	reclaim := m.options.YieldInterrupts()
	return tea.ExecProcess(editor(file, line), func(err error) tea.Msg {
		reclaim()
		then := edited(err)
		if !m.browsing {
			return then
		}
		return callback(func() tea.Cmd { return tea.Batch(tea.EnableMouseCellMotion, then()) }) // Bubble Tea does not.
	})
}

// commandWord is a word of a command line, which may stand in quotes.
var commandWord = regexp.MustCompile(`"[^"]*"|'[^']*'|\S+`)

// editor returns the user's editor on a line of a file. No shell is involved.
func editor(file string, line int) *exec.Cmd {
	words := commandWord.FindAllString(cmp.Or(
		strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")), "vi"), -1)
	for i, word := range words {
		words[i] = strings.Trim(word, `"'`)
	}
	if !filepath.IsAbs(file) {
		file = "." + string(filepath.Separator) + file // So that its name is no flag.
	}
	fileLine := file + ":" + strconv.Itoa(line)
	place := []string{"+" + strconv.Itoa(line), file}
	switch filepath.Base(words[0]) {
	case "code", "codium", "cursor":
		place = []string{"--goto", fileLine}
	case "subl", "zed", "hx":
		place = []string{fileLine}
	}
	return exec.Command(words[0], slices.Concat(words[1:], place)...)
}
