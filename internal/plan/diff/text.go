package diff

import (
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// An Edit is a line or a word that is kept (Op is empty), added or removed.
type Edit struct {
	Op   Op
	Text string
}

// maxGap bounds the tokens that go to the quadratic algorithm at once. A larger
// stretch without an anchor becomes one replaced block, which keeps the result
// independent of the machine's speed.
const maxGap = 4000

// Lines returns the edits that turn one sequence of lines into another.
func Lines(from, to []string) []Edit {
	var edits []Edit
	var i, j int
	for _, anchor := range anchors(from, to) {
		edits = appendGap(edits, from[i:anchor.from], to[j:anchor.to])
		edits = append(edits, Edit{Text: from[anchor.from]})
		i, j = anchor.from+1, anchor.to+1
	}
	return appendGap(edits, from[i:], to[j:])
}

// Words returns the edits that turn one line into another.
func Words(from, to string) []Edit { return appendGap(nil, words(from), words(to)) }

// words splits a line into runs of letters and digits, and single other characters.
func words(line string) []string {
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) || r == '_' }
	var split []string
	for line != "" {
		end := len(line) - len(strings.TrimLeftFunc(line, inWord))
		if end == 0 {
			_, end = utf8.DecodeRuneInString(line)
		}
		split = append(split, line[:end])
		line = line[end:]
	}
	return split
}

type anchor struct{ from, to int }

// anchors returns the longest ordered run of lines that each side has once.
func anchors(from, to []string) []anchor {
	inFrom, inTo := uniquePositions(from), uniquePositions(to)
	type link struct {
		anchor
		previous *link
	}
	var tails []*link // tails[n] ends the best run of n+1 anchors
	for i, line := range from {
		j, shared := inTo[line]
		if !shared || j < 0 || inFrom[line] < 0 {
			continue
		}
		n := sort.Search(len(tails), func(n int) bool { return tails[n].to > j })
		next := &link{anchor: anchor{i, j}}
		if n > 0 {
			next.previous = tails[n-1]
		}
		if n == len(tails) {
			tails = append(tails, nil)
		}
		tails[n] = next
	}
	run := make([]anchor, len(tails))
	if n := len(tails) - 1; n >= 0 {
		for at := tails[n]; at != nil; at, n = at.previous, n-1 {
			run[n] = at.anchor
		}
	}
	return run
}

// uniquePositions maps each line to its position, or to -1 if it repeats.
func uniquePositions(lines []string) map[string]int {
	positions := make(map[string]int, len(lines))
	for i, line := range lines {
		if _, repeats := positions[line]; repeats {
			i = -1
		}
		positions[line] = i
	}
	return positions
}

func appendGap(edits []Edit, from, to []string) []Edit {
	var head, tail int
	for head < min(len(from), len(to)) && from[head] == to[head] {
		head++
	}
	for head+tail < min(len(from), len(to)) && from[len(from)-1-tail] == to[len(to)-1-tail] {
		tail++
	}
	removed, added := from[head:len(from)-tail], to[head:len(to)-tail]

	edits = appendAll(edits, "", from[:head])
	if len(removed) == 0 || len(added) == 0 || len(removed)+len(added) > maxGap {
		edits = appendAll(appendAll(edits, OpRemove, removed), OpAdd, added)
	} else {
		edits = appendShortest(edits, removed, added)
	}
	return appendAll(edits, "", from[len(from)-tail:])
}

func appendAll(edits []Edit, op Op, tokens []string) []Edit {
	for _, token := range tokens {
		edits = append(edits, Edit{Op: op, Text: token})
	}
	return edits
}

var textOps = map[diffmatchpatch.Operation]Op{
	diffmatchpatch.DiffDelete: OpRemove,
	diffmatchpatch.DiffInsert: OpAdd,
}

// appendShortest diffs tokens as runes. maxGap keeps their codes below the
// surrogates, which would not survive in a string.
func appendShortest(edits []Edit, from, to []string) []Edit {
	var tokens []string
	codes := map[string]rune{}
	encode := func(side []string) []rune {
		runes := make([]rune, len(side))
		for i, token := range side {
			if _, known := codes[token]; !known {
				codes[token] = rune(len(tokens))
				tokens = append(tokens, token)
			}
			runes[i] = codes[token]
		}
		return runes
	}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0 // A timeout would silently change the result.
	for _, part := range differ.DiffMainRunes(encode(from), encode(to), false) {
		for _, code := range part.Text {
			edits = append(edits, Edit{Op: textOps[part.Type], Text: tokens[code]})
		}
	}
	return edits
}
