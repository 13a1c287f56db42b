package tui

import (
	"github.com/charmbracelet/bubbles/key"

	"github.com/kubectlrelease/kubectl-release/internal/report"
)

func bind(label, help string, names ...string) key.Binding {
	return key.NewBinding(key.WithKeys(names...), key.WithHelp(label, help))
}

var keys = struct {
	up, down, pageUp, pageDown, top, bottom key.Binding
	enter, leave, fold, unfoldAll           key.Binding
	nextTab, previousTab                    key.Binding
	choose, chooseAll, apply, revert        key.Binding
	replan, yes, back, help, quit           key.Binding
	search, next, previous, filter          key.Binding
	computed, split, trace, edit            key.Binding
	undo, interrupt                         key.Binding
}{
	up:          bind("↑ k", "move up", "up", "k"),
	down:        bind("↓ j", "move down", "down", "j"),
	pageUp:      bind("pgup ctrl+u", "scroll the details up", "pgup", "ctrl+u", "ctrl+b"),
	pageDown:    bind("pgdn ctrl+d", "scroll the details down", "pgdown", "ctrl+d", "ctrl+f"),
	top:         bind("home g", "go to the top", "home", "g"),
	bottom:      bind("end G", "go to the end", "end", "G"),
	enter:       bind("→ l enter", "go to the details", "right", "l", "enter"),
	leave:       bind("← h esc", "go back to the list", "left", "h", "esc"),
	fold:        bind("enter", "open or close the fold under the cursor", "enter"),
	unfoldAll:   bind("o", "open or close all folds", "o"),
	nextTab:     bind("tab", "show the next tab", "tab"),
	previousTab: bind("shift+tab", "show the previous tab", "shift+tab"),
	choose:      bind("space", "choose the release, or leave it out", " "),
	chooseAll:   bind("A", "choose all releases, or none", "A"),
	apply:       bind("a", "apply the chosen releases, after a question", "a"),
	revert:      bind("r", "plan a revert of the release", "r"),
	replan:      bind("p", "plan again", "p"),
	undo:        bind("u", "plan taking a failed run back", "u", "r"),
	search:      bind("/", "search the plan, folds included", "/"),
	next:        bind("n", "go to the next match, or the next change", "n"),
	previous:    bind("N", "go to the previous one", "N"),
	filter:      bind("f", "filter the list by name", "f"),
	computed:    bind("c", "show your values, or the computed ones", "c"),
	split:       bind("s", "show diffs side by side, or unified", "s"),
	trace:       bind("t", "trace the value under the cursor to the objects", "t"),
	edit:        bind("e", "edit that value's file, and plan again", "e"),
	yes:         bind("y", "go on", "y"),
	back:        bind("esc", "go back", "esc"),
	help:        bind("?", "show this help", "?"),
	quit:        bind("q", "leave", "q"),
	interrupt:   bind("ctrl+c", "stop", "ctrl+c"),
}

// reviewKeys are the bindings of the review screen, in the order of its help.
var reviewKeys = []key.Binding{
	keys.choose, keys.chooseAll, keys.apply, keys.revert, keys.replan, keys.nextTab, keys.previousTab,
	keys.search, keys.next, keys.previous, keys.filter, keys.computed, keys.split, keys.trace, keys.edit,
	keys.up, keys.down, keys.enter, keys.leave, keys.pageUp, keys.pageDown, keys.top, keys.bottom,
	keys.fold, keys.unfoldAll, keys.help, keys.quit,
}

func helpRows() []report.Row {
	rows := make([]report.Row, len(reviewKeys))
	for i, binding := range reviewKeys {
		rows[i] = report.Line(report.Accent.Sprintf("%-13s", binding.Help().Key), report.Plain.Of(binding.Help().Desc))
	}
	return rows
}

// A hint is a key and a word for it in the footer.
type hint struct{ key, word string }

func hintFor(binding key.Binding, word string) hint { return hint{binding.Help().Key, word} }
