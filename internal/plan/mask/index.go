package mask

import (
	"slices"
	"strings"
)

// A needle says where a secret's text is hidden.
type needle struct {
	// wholeWord limits it to where it stands apart from letters and digits.
	wholeWord bool
	// inNames extends it to names, images and references.
	inNames bool
}

// An index finds any of many texts. Its zero value is empty and ready.
type index struct {
	needles map[string]needle
	// byHead holds the needles' texts by their first maxHead bytes, and headLengths the lengths of
	// those by how they start. So a search does not take longer with each secret.
	byHead      map[string][]string
	headLengths map[[minFollowed]byte][]int
	// starts marks the low bits of the first two bytes of each, which rules out most places.
	starts *[1 << 12]bool
}

// maxHead is longer than what tokens and certificates of one kind share.
const maxHead = 64

func (x *index) add(text string, where needle) {
	if x.needles == nil {
		x.needles = map[string]needle{}
		x.starts = new([1 << 12]bool)
		x.byHead = map[string][]string{}
		x.headLengths = map[[minFollowed]byte][]int{}
	}
	before, known := x.needles[text]
	if !known && len(text) >= minFollowed {
		head, start := text[:min(len(text), maxHead)], startOf(text)
		x.starts[pairOf(text)] = true
		x.byHead[head] = append(x.byHead[head], text)
		if !slices.Contains(x.headLengths[start], len(head)) {
			x.headLengths[start] = append(x.headLengths[start], len(head))
		}
	}
	if !before.inNames {
		x.needles[text] = where
	}
}

// prefixesOf returns the needles with which a text begins.
func (x *index) prefixesOf(text string) (found []string) {
	if x.starts == nil || !x.starts[pairOf(text)] {
		return nil
	}
	for _, length := range x.headLengths[startOf(text)] {
		if length > len(text) {
			continue
		}
		for _, secret := range x.byHead[text[:length]] {
			if strings.HasPrefix(text, secret) {
				found = append(found, secret)
			}
		}
	}
	return found
}

func pairOf(text string) int { return int(text[0]&63)<<6 | int(text[1]&63) }

func startOf(text string) [minFollowed]byte { return [minFollowed]byte([]byte(text[:minFollowed])) }

func (x *index) find(text string, isName bool) []span {
	var spans []span
	for start := range len(text) - minFollowed + 1 {
		for _, secret := range x.prefixesOf(text[start:]) {
			where := x.needles[secret]
			end := start + len(secret)
			standsAlone := !continuesWord(text, start-1) && !continuesWord(text, end)
			if (where.inNames || !isName) && (standsAlone || !where.wholeWord) {
				spans = append(spans, span{start, end})
			}
		}
	}
	return spans
}

var wordCharacters = alphabetOf(upperCase + lowerCase + digits)

func continuesWord(text string, i int) bool {
	return 0 <= i && i < len(text) && wordCharacters[text[i]]
}

// A pieceIndex finds parts of secrets. It holds, for each piece, the length of the
// shortest secret that has it.
type pieceIndex map[[minPiece]byte]int

// maxFullyIndexed is the length above which only every eighth piece of a secret is
// kept, to bound the memory. What is left of it is then found from 15 bytes.
const maxFullyIndexed = 16 << 10

func (x pieceIndex) add(secret string) {
	stride := 1
	if len(secret) > maxFullyIndexed {
		stride = minPiece
	}
	for start := 0; start+minPiece <= len(secret); start += stride {
		piece := pieceOf(secret[start:])
		if shortest, known := x[piece]; !known || len(secret) < shortest {
			x[piece] = len(secret)
		}
	}
}

func pieceOf(text string) [minPiece]byte { return [minPiece]byte([]byte(text[:minPiece])) }

// cover reports whether a text is made of pieces from start to end.
func (x pieceIndex) cover(text string) bool {
	parts := x.find(text)
	return len(parts) == 1 && parts[0].span == span{0, len(text)}
}

// A part is a stretch of pieces.
type part struct {
	span
	// of is the length of the shortest secret that they are from.
	of int
}

func (x pieceIndex) find(text string) []part {
	var parts []part
	for start := range len(text) - minPiece + 1 {
		length, found := x[pieceOf(text[start:])]
		switch last := len(parts) - 1; {
		case !found:
		case last >= 0 && start < parts[last].end:
			parts[last].end = start + minPiece
			parts[last].of = min(parts[last].of, length)
		default:
			parts = append(parts, part{span{start, start + minPiece}, length})
		}
	}
	return parts
}
