package e2e

import (
	"regexp"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// What the footer shows when the list has the focus, and when the details have it.
const leakListHint, leakDetailsHint = "space select", "esc list"

// A leakReader reads all that the review of one release shows.
type leakReader struct {
	*terminal
	inDetails bool
	screens   strings.Builder
}

func (l *leakRun) openReview(args ...string) *leakReader {
	l.t.Helper()
	r := &leakReader{terminal: l.openTerminal(args...)}
	r.await(leakListHint)
	r.resize(120, 100)
	r.awaitScreen("a footer in the last line", func(screen string) bool {
		return strings.Contains(leakFooter(screen), leakListHint)
	})
	return r
}

// readInTUI returns the text of every page of the review, and leaves without applying.
func (l *leakRun) readInTUI(args ...string) string {
	l.t.Helper()
	r := l.openReview(args...)
	r.readTabs()
	r.press("q")
	r.awaitExit(0)
	return r.allShown()
}

// applyInTUI goes on from the review to the progress, the notes and the summary.
func (l *leakRun) applyInTUI() string {
	l.t.Helper()
	r := l.openReview("apply")
	r.readTabs()
	r.approve("1 release")
	r.leaveWhenDone()
	return r.allShown()
}

func leakFooter(screen string) string { return screen[strings.LastIndex(screen, "\n")+1:] }

// pressAndRead returns the screen once the keys have had their effect. It moves the focus
// too, since that changes the footer, which is drawn last.
func (r *leakReader) pressAndRead(keys string) string {
	r.t.Helper()
	move, hint := "l", leakDetailsHint
	if r.inDetails {
		move, hint = "h", leakListHint
	}
	r.inDetails = !r.inDetails
	r.press(keys + move)
	r.awaitScreen(hint, func(screen string) bool { return strings.Contains(leakFooter(screen), hint) })
	screen := r.text()
	r.screens.WriteString(screen + "\n")
	return screen
}

var leakPagePosition = regexp.MustCompile(`\d+–(\d+) of (\d+) ─*╯`)

func (r *leakReader) readPages(keys string) {
	r.t.Helper()
	const keyPageDown = "\x06"
	for screen := r.pressAndRead(keys); ; screen = r.pressAndRead(keyPageDown) {
		if position := leakPagePosition.FindStringSubmatch(screen); position == nil || position[1] == position[2] {
			return
		}
	}
}

var leakCurrentTab = regexp.MustCompile(`\[(Summary|Values|Objects|Hooks|History)`)

func (r *leakReader) readTabs() {
	r.t.Helper()
	read := map[string]bool{}
	for {
		tab := leakCurrentTab.FindString(r.pressAndRead(keyTab))
		if read[tab] {
			return
		}
		read[tab] = true
		if tab == "[History" {
			r.awaitScreen("the revisions", func(screen string) bool { return !strings.Contains(screen, "Reading its") })
		}
		r.readPages("o")
		if tab == "[Values" {
			r.readPages("co")
			r.pressAndRead("c")
		}
	}
}

var leakPaneBorders = regexp.MustCompile(`(?m)^(│[^│\n]*│)?│▸?|│ *\r?$`)

// allShown returns the pages, and the transcript for what showed in between.
// It drops the list and the borders, so that wrapped lines follow each other.
func (r *leakReader) allShown() string {
	return leakPaneBorders.ReplaceAllString(r.screens.String()+ansi.Strip(r.transcript()), "")
}
