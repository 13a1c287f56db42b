package mask

import (
	"regexp"
	"slices"
	"strings"
)

// A span is a secret's place in a text.
type span struct{ start, end int }

// A textKind is what kind of text is searched, which decides how much may be hidden
// by accident.
type textKind int

const (
	// names hide only unmistakable secrets.
	names textKind = iota
	// documents are fields, files, notes and logs.
	documents
	// messages are sentences, which may quote any part of a secret.
	messages
	// scalars are the strings of an embedded document, which are not parsed in turn.
	scalars
)

// find returns the secrets in text, in order and without overlaps.
func (s *Set) find(text string, in textKind) []span {
	if s.Reveal {
		return nil
	}
	spans := byLine(text, s.known(text, in))
	if in != names {
		spans = append(spans, s.findByPattern(text, in)...)
	}
	return joined(spans)
}

// joined sorts spans, and joins those that touch.
func joined(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })

	var merged []span
	for _, next := range spans {
		if last := len(merged) - 1; last >= 0 && next.start <= merged[last].end {
			merged[last].end = max(merged[last].end, next.end)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

// byLine splits spans at line ends, so that what is around them keeps its shape.
func byLine(text string, spans []span) []span {
	var split []span
	for _, at := range spans {
		start := at.start
		for line := range strings.Lines(text[at.start:at.end]) {
			if content := strings.TrimSpace(line); content != "" {
				offset := start + strings.Index(line, content)
				split = append(split, span{offset, offset + len(content)})
			}
			start += len(line)
		}
	}
	return split
}

// maxEncodings is how many layers of encoding are looked through.
const maxEncodings = 6

// known finds the secrets that the set has learnt.
func (s *Set) known(text string, in textKind) []span {
	if len(text) < minFollowed {
		return nil
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.search(text, in, 0)
}

// search looks at a text that was found under some layers of encoding.
func (s *Set) search(text string, in textKind, layers int) []span {
	spans := s.spellings.find(text, in == names)
	if len(s.spellings.needles) == 0 || layers > 0 && !hasText(text) {
		return spans
	}
	plain := unescaped(text)
	if len(s.skeletons.needles) > 0 {
		spans = append(spans, s.findReformatted(text, plain.squeezed(), in, layers)...)
	}
	if layers == maxEncodings {
		return spans
	}
	for _, e := range encodings {
		for at := range e.runs(plain.text) {
			for decoded := range e.decodings(plain.text[at.start:at.end]) {
				if len(s.search(decoded, in, layers+1)) > 0 {
					at.end = len(plain.text) - len(strings.TrimLeft(plain.text[at.end:], "="))
					spans = append(spans, plain.source(at))
					break
				}
			}
		}
	}
	return spans
}

// findReformatted finds secrets, and parts of them, whatever their quoting, wrapping and case.
func (s *Set) findReformatted(text string, squeezed view, in textKind, layers int) []span {
	var spans []span
	for _, at := range s.skeletons.find(squeezed.text, in == names) {
		spans = append(spans, squeezed.source(at))
	}
	for _, found := range s.pieces.find(squeezed.text) {
		at := squeezed.source(found.span)
		length := found.end - found.start
		// A secret may well hold a word or a host name, which is no secret elsewhere.
		// A stretch that is longer than a secret is pieces of several.
		minor := length < 2*minPiece || 2*length < found.of || length > found.of
		if in == messages || layers > 0 || !minor || !ordinaryWords.MatchString(text[at.start:at.end]) {
			spans = append(spans, at)
		}
	}
	return spans
}

// ordinaryWords matches words and numbers with separators between them.
var ordinaryWords = regexp.MustCompile(
	`^(?:(?:[A-Z]?[a-z]{1,15}(?:[A-Z][a-z]{2,15})*(?:[A-Z]{2,3}|\d{1,2})?|[A-Z]{1,15}|\d{1,10})?` +
		`(?:[\s./:@=,_"'-]+|$))+$`)
