package tui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// A binding is the keys that do one thing, with their label and help.
type binding struct {
	label, help string
	keys        []string
}

func bind(label, help string, keys ...string) binding { return binding{label, help, keys} }

type keyPress struct{ tea.KeyMsg }

func (k keyPress) is(bindings ...binding) bool {
	return slices.ContainsFunc(bindings, func(b binding) bool { return slices.Contains(b.keys, k.String()) })
}

var (
	keyUp          = bind("↑ k", "move up", "up", "k")
	keyDown        = bind("↓ j", "move down", "down", "j")
	keyPageUp      = bind("pgup ctrl+u", "scroll the details up", "pgup", "ctrl+u", "ctrl+b")
	keyPageDown    = bind("pgdn ctrl+d", "scroll the details down", "pgdown", "ctrl+d", "ctrl+f")
	keyTop         = bind("home g", "go to the top", "home", "g")
	keyBottom      = bind("end G", "go to the end", "end", "G")
	keyEnter       = bind("→ l enter", "go to the details", "right", "l", "enter")
	keyLeave       = bind("← h esc", "go back to the list", "left", "h", "esc")
	keyFold        = bind("enter", "open or close a fold, or go to the change behind a line", "enter")
	keyUnfoldAll   = bind("o", "open or close all folds", "o")
	keyNextTab     = bind("tab", "show the next tab", "tab", "]")
	keyPreviousTab = bind("shift+tab", "show the previous tab", "shift+tab", "[")
	keyChoose      = bind("space", "choose the release, or leave it out", " ")
	keyChooseAll   = bind("A", "choose all releases, or none", "A")
	keyApply       = bind("a", "apply the chosen releases, after a question", "a")
	keyRevert      = bind("r", "plan a revert of the release", "r")
	keyReplan      = bind("p", "plan again", "p")
	keyUndo        = bind("u", "plan taking a failed run back", "u", "r")
	keySearch      = bind("/", "search the plan, folds included", "/")
	keyNext        = bind("n", "go to the next match, or the next change", "n")
	keyPrevious    = bind("N", "go to the previous one", "N")
	keyFilter      = bind("f", "filter the list by name", "f")
	keyComputed    = bind("c", "show your values, or the computed ones", "c")
	keySplit       = bind("s", "show diffs side by side, or unified", "s")
	keyTrace       = bind("t", "trace the value under the cursor to the objects", "t")
	keyEdit        = bind("e", "edit that value's file, and plan again", "e")
	keyVersions    = bind("v", "list the chart's newer versions, and plan one", "v")
	keyWrite       = bind("w", "write that version into the files, after a question", "w")
	keyYes         = bind("y", "go on", "y")
	keyBack        = bind("esc", "go back", "esc")
	keyHelp        = bind("?", "show this help", "?")
	keyQuit        = bind("q", "leave", "q")
	keyInterrupt   = bind("ctrl+c", "stop", "ctrl+c")

	// keyScroll has the keys that scroll even while a name is typed. Others, such as ctrl+u, edit it.
	keyScroll = bind("", "", "up", "down", "pgup", "pgdown")
)

// reviewKeys are the bindings of the review screen, in the order of its help.
var reviewKeys = []binding{
	keyChoose, keyChooseAll, keyApply, keyRevert, keyReplan, keyNextTab, keyPreviousTab,
	keySearch, keyNext, keyPrevious, keyFilter, keyComputed, keySplit, keyTrace, keyEdit, keyVersions, keyWrite,
	keyUp, keyDown, keyEnter, keyLeave, keyPageUp, keyPageDown, keyTop, keyBottom,
	keyFold, keyUnfoldAll, keyHelp, keyQuit,
}

// planningKeys are those of the review that need a plan, and readingKeys the rest, which a comparison has too.
var (
	planningKeys = []binding{
		keyChoose, keyChooseAll, keyApply, keyRevert, keyReplan, keyTrace, keyEdit, keyVersions, keyWrite,
	}
	readingKeys = slices.DeleteFunc(slices.Clone(reviewKeys), func(b binding) bool {
		return slices.ContainsFunc(planningKeys, func(other binding) bool { return other.help == b.help })
	})
)

func helpRows(bindings []binding) []report.Row {
	rows := make([]report.Row, len(bindings))
	for i, b := range bindings {
		rows[i] = report.Line(report.Accent.Sprintf("%-13s", b.label), report.Plain.Of(b.help))
	}
	return rows
}

// A hint is a key and a word for it in the footer.
type hint struct{ key, word string }

func (b binding) hint(word string) hint { return hint{b.label, word} }

var (
	backHint = keyBack.hint("back")
	quitHint = keyQuit.hint("quit")
)
