package mask

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// A template can do anything to a secret. To learn what it did, it is run again
// with a stand-in for the secret: what comes out differently was derived from it.

// A StandIn makes other texts to put in the place of secrets.
type StandIn struct {
	// Settings chooses the secrets that may be settings, such as LoadBalancer, in place
	// of all others. Another value of one can switch off the lines that hold a password.
	Settings bool
	// KeepsForm leaves punctuation, for charts that insist on a secret's form. Otherwise
	// only white space stays.
	KeepsForm bool
}

// For returns the stand-in for a secret, or the secret if it is to stay. A word stays.
func (in StandIn) For(secret string) string {
	if text := strings.TrimSpace(secret); len(text) < minPiece || isWord(text) || isSetting(text) != in.Settings {
		return secret
	}
	return strings.Map(func(r rune) rune {
		if in.KeepsForm {
			return rotate(r, r)
		}
		return rotate(r, 'x')
	}, secret)
}

func rotate(r, punctuation rune) rune {
	for _, alphabet := range []string{lowerCase, upperCase, digits} {
		if i := strings.IndexRune(alphabet, r); i >= 0 {
			return rune(alphabet[(i+1)%len(alphabet)])
		}
	}
	switch {
	case unicode.IsSpace(r):
		return r
	case r < utf8.RuneSelf:
		return punctuation
	default:
		return r ^ 2 // Its neighbour is often the same letter in another case.
	}
}

// WithStandIns returns the values with their secrets replaced, and whether they had any.
func (s *Set) WithStandIns(values map[string]any, sensitive []diff.Path, other StandIn) (_ map[string]any, had bool) {
	declaredPaths := diff.SetOf(sensitive)
	replaced := diff.Rewrite(nil, values, func(path diff.Path, scalar any) any {
		text, _ := scalar.(string)
		level := s.classifyValue(path, scalar, declaredPaths)
		if other.For(text) == text || level != declared && level != certain {
			return scalar
		}
		had = true
		return other.For(text)
	})
	return replaced.(map[string]any), had
}

// AddDerived learns, and returns, the parts of a rendered text that came out
// differently with stand-ins. repeat returns another render with the real secrets,
// which shows the lines that differ by chance.
func (s *Set) AddDerived(other StandIn, text, withStandIns string, repeat func() string) []string {
	if text == withStandIns {
		return nil
	}
	repeated := repeat()
	stable := sets.New(lines(repeated)...)
	derived := s.differing(text, withStandIns, stable)
	if repeated != text { // Where both others have had the same chance, they differ by the secrets alone.
		derived = append(derived, slices.DeleteFunc(s.differing(repeated, withStandIns, stable), func(part string) bool {
			return !strings.Contains(text, part)
		})...)
	}
	derived = append(derived, derivedInUnstable(text, withStandIns, repeated, stable)...)
	derived = slices.DeleteFunc(derived, func(part string) bool {
		switched := other.Settings && ordinaryWords.MatchString(part) && !s.isSubstring(part)
		return len(part) < minPiece || switched
	})
	s.AddParts(derived)
	return derived
}

// differing returns the parts of a text's stable lines that another text does not have.
func (s *Set) differing(text, other string, stable sets.Set[string]) (parts []string) {
	for _, h := range hunks(text, other) {
		others, otherLines := pieceIndex{}, strings.Join(h.others, "")
		for _, line := range h.others {
			others.add(line)
		}
		for _, at := range h.differences(stable) {
			parts = append(parts, s.separate(text[at.start:at.end], otherLines, others)...)
		}
	}
	return parts
}

// derivedInUnstable returns what derives from secrets in the lines that also differ by
// chance: the stretches that a repeat has too, and the stand-ins do not give.
func derivedInUnstable(text, withStandIns, repeated string, stable sets.Set[string]) []string {
	unstable := slices.DeleteFunc(lines(text), stable.Has)
	if len(unstable) == 0 {
		return nil
	}
	piecesOf := func(other string) pieceIndex {
		pieces := pieceIndex{}
		for line := range sets.New(lines(other)...).Delete(lines(text)...) {
			pieces.add(line)
		}
		return pieces
	}
	distinctive := piecesOf(repeated)
	for piece := range piecesOf(withStandIns) {
		delete(distinctive, piece)
	}
	var derived []string
	for _, line := range unstable {
		for _, found := range distinctive.find(line) {
			// The outermost pieces have only one character that tells, and may have it by chance.
			if found.end-found.start >= 2*minPiece {
				derived = append(derived, line[found.start:found.end])
			}
		}
		// In a text of few characters, such as hex, the stand-ins give most pieces too.
		for word := range strings.FieldsSeq(line) {
			if len(word) >= 2*minPiece && strings.Contains(repeated, word) && !strings.Contains(withStandIns, word) {
				derived = append(derived, word)
			}
		}
	}
	return derived
}

// isSubstring reports whether a text is a part of a secret.
func (s *Set) isSubstring(text string) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.pieces.cover(skeleton(text).text)
}

// AddParts learns texts that were derived from secrets.
func (s *Set) AddParts(derived []string) {
	for _, part := range derived {
		s.learn(part, traced)
	}
}

var threeLetters = regexp.MustCompile(`[a-z]{3}`)

// separate returns the secrets that are known in a difference, and its stretches between
// the words that the other render has too.
func (s *Set) separate(difference, otherLines string, others pieceIndex) []string {
	var parts []string
	var common []span
	known := joined(s.known(difference, documents))
	for _, at := range known {
		parts = append(parts, difference[at.start:at.end])
	}
	for _, at := range others.find(difference) {
		if at.end-at.start >= minPhrase && threeLetters.MatchString(difference[at.start:at.end]) {
			common = append(common, at.span)
		}
	}
	for _, gap := range gaps(slices.Concat(known, common), len(difference)) {
		text := strings.TrimSpace(difference[gap.start:gap.end])
		if others.cover(text) || strings.Contains(otherLines, text) {
			common = append(common, gap)
		}
	}
	for _, at := range gaps(common, len(difference)) {
		parts = append(parts, strings.TrimSpace(difference[at.start:at.end]))
	}
	return parts
}

// gaps returns the stretches of a text of some length that no span covers.
func gaps(spans []span, length int) []span {
	var found []span
	var start int
	for _, at := range append(joined(spans), span{length, length}) {
		if start < at.start {
			found = append(found, span{start, at.start})
		}
		start = at.end
	}
	return found
}

// A hunk is some lines of a text, and those in their place in another.
type hunk struct {
	start         int
	lines, others []string
}

// hunks leaves out the lines that the other text merely lacks: a stand-in may have
// switched them off.
func hunks(text, other string) []hunk {
	var found []hunk
	var current hunk
	var offset int
	edits := diff.Lines(lines(text), lines(other))
	for _, edit := range append(edits, diff.Edit{}) {
		switch {
		case edit.Op == "" && edit.Text != "" && !hasWord(edit.Text) && len(current.lines) > 0:
			// An empty line may be a part of a secret.
			current.lines = append(current.lines, edit.Text)
			current.others = append(current.others, edit.Text)
			offset += len(edit.Text)
		case edit.Op == diff.OpAdd:
			current.others = append(current.others, edit.Text)
		case edit.Op == diff.OpRemove:
			current.lines = append(current.lines, edit.Text)
			offset += len(edit.Text)
		default:
			if slices.ContainsFunc(current.others, hasWord) && len(current.lines) > 0 {
				found = append(found, current)
			}
			offset += len(edit.Text)
			current = hunk{start: offset}
		}
	}
	return found
}

func lines(text string) []string { return slices.Collect(strings.Lines(text)) }

func hasWord(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

// differences returns where the stable lines differ from the others. Those with no
// word between them are also returned as one, since each may be too short to follow.
func (h hunk) differences(stable sets.Set[string]) []span {
	var single, chained []span
	start := h.start
	chains := false
	for i, line := range h.lines {
		at := h.difference(i)
		placed := span{start + at.start, start + at.end}
		start += len(line)
		switch {
		case !stable.Has(line):
			chains = false
			continue
		case at.start == at.end:
			chains = chains && !hasWord(line)
			continue
		case chains && !hasWord(line[:at.start]):
			chained[len(chained)-1].end = placed.end
		default:
			chained = append(chained, placed)
		}
		single = append(single, placed)
		chains = !hasWord(line[at.end:])
	}
	return append(single, chained...)
}

// difference returns a line less the start and the end that its counterpart has
// too, and widened to whole words. Counterparts are counted from either end.
func (h hunk) difference(i int) span {
	line := h.lines[i]
	at := span{0, len(line)}
	if i < len(h.others) {
		for other := h.others[i]; at.start < min(len(line), len(other)) && line[at.start] == other[at.start]; {
			at.start++
		}
	}
	if j := len(h.others) - (len(h.lines) - i); j >= 0 {
		other := h.others[j]
		for n := 1; at.end > at.start && n <= len(other) && line[len(line)-n] == other[len(other)-n]; n++ {
			at.end--
		}
	}
	inWord := func(i int) bool { return continuesWord(line, i) || 0 <= i && i < len(line) && line[i] >= utf8.RuneSelf }
	for inWord(at.start - 1) {
		at.start--
	}
	if strings.HasSuffix(line[:at.start], `\`) { // The n of \n is no letter.
		at.start--
	}
	for inWord(at.end) {
		at.end++
	}
	return at
}

// Locate returns the start and the end of each place at which a text has one of
// the parts, however it is quoted or wrapped there.
func Locate(parts []string, text string) [][2]int {
	var only Set
	only.AddParts(parts)
	var places [][2]int
	for _, at := range joined(only.known(text, documents)) {
		places = append(places, [2]int{at.start, at.end})
	}
	return places
}
