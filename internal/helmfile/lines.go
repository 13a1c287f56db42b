package helmfile

import (
	"slices"
	"text/template"
	"text/template/parse"
)

// A lineTracker maps the lines of a template's output to those of its source. text/template writes
// each text node's own slice, so the address of what is written tells how far the template has come.
type lineTracker struct {
	boundedBuffer
	startLines map[*byte]int
	reached    int
	// lines holds that line for the first word of each line of the output.
	lines   []int
	midLine bool
	// guessed says that an action has begun the last line, so that text which goes on with it knows better.
	guessed bool
}

func newLineTracker(t *template.Template, source string) *lineTracker {
	var ends []int
	for i := range len(source) {
		if source[i] == '\n' {
			ends = append(ends, i)
		}
	}
	w := &lineTracker{startLines: map[*byte]int{}, reached: 1, lines: []int{1}}
	for _, defined := range t.Templates() {
		eachText(defined.Root, func(node *parse.TextNode) {
			before, _ := slices.BinarySearch(ends, int(node.Pos))
			w.startLines[&node.Text[0]] = before + 1
		})
	}
	return w
}

func eachText(list *parse.ListNode, visit func(*parse.TextNode)) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		var branch parse.BranchNode
		switch node := node.(type) {
		case *parse.TextNode:
			if len(node.Text) > 0 {
				visit(node)
			}
		case *parse.IfNode:
			branch = node.BranchNode
		case *parse.RangeNode:
			branch = node.BranchNode
		case *parse.WithNode:
			branch = node.BranchNode
		}
		eachText(branch.List, visit)
		eachText(branch.ElseList, visit)
	}
}

func (w *lineTracker) Write(output []byte) (int, error) {
	if len(output) == 0 {
		return 0, nil
	}
	start, isOwnText := w.startLines[&output[0]]
	if isOwnText {
		w.reached = start
	}
	if isOwnText && w.guessed && output[0] != '\n' {
		w.lines[len(w.lines)-1], w.guessed = start, false
	}
	for _, c := range output {
		switch {
		case c == '\n' && isOwnText:
			w.reached++
			fallthrough
		case c == '\n':
			w.lines, w.midLine, w.guessed = append(w.lines, w.reached), false, false
		case c != ' ' && !w.midLine:
			w.lines[len(w.lines)-1], w.midLine, w.guessed = w.reached, true, !isOwnText
		}
	}
	return w.boundedBuffer.Write(output)
}
