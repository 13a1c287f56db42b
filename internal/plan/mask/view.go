package mask

import (
	"html"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// A view is a text that was made from another, and knows where each of its bytes
// came from.
type view struct {
	text string
	// origins is nil if the text is the original. Most texts hold no secret, and never call it.
	origins func() []span
}

// source returns where a part of the view stands in the original.
func (v view) source(at span) span {
	if v.origins == nil {
		return at
	}
	origins := v.origins()
	return span{origins[at.start].start, origins[at.end-1].end}
}

// rewrite returns a view of what next makes of the text, from left to right. next
// returns the replacement for a start of rest, and that start's length.
func (v view) rewrite(next func(rest string) (replacement string, length int)) view {
	var text strings.Builder
	text.Grow(len(v.text))
	for i := 0; i < len(v.text); {
		replacement, length := next(v.text[i:])
		text.WriteString(replacement)
		i += length
	}
	return view{text.String(), sync.OnceValue(func() []span {
		origins := make([]span, 0, len(v.text))
		for i := 0; i < len(v.text); {
			replacement, length := next(v.text[i:])
			for range len(replacement) {
				origins = append(origins, v.source(span{i, i + length}))
			}
			i += length
		}
		return origins
	})}
}

// maxEscapes is how many layers of escaping are undone.
const maxEscapes = 6

// unescaped undoes the escapes of URLs, HTML, JSON, YAML and Go, in any order.
func unescaped(text string) view {
	v := view{text: text}
	for range maxEscapes {
		if !strings.ContainsAny(v.text, `%&\`) {
			break
		}
		before := v.text
		if v = v.rewrite(unescape); v.text == before {
			break
		}
	}
	return v
}

var escape = regexp.MustCompile(`^(?i:` +
	`(?:%|\\x)(?P<byte>[0-9a-f]{2})|` +
	`\\u(?P<high>d[89ab][0-9a-f]{2})\\+u(?P<low>d[c-f][0-9a-f]{2})|` +
	`\\u(?P<point>000[01][0-9a-f]{4}|[0-9a-f]{4})|` +
	`(?P<entity>&#?\w{2,8};)|` +
	`\\[0abeflnprtv])`)

func unescape(rest string) (replacement string, length int) {
	const longest = 32
	if c := rest[0]; c != '%' && c != '&' && c != '\\' {
		return rest[:1], 1
	}
	found := escape.FindStringSubmatch(rest[:min(len(rest), longest)])
	if found == nil {
		return rest[:1], 1
	}
	group := func(name string) string { return found[escape.SubexpIndex(name)] }
	number := func(name string) rune {
		n, _ := strconv.ParseInt(group(name), 16, 32) // The pattern has matched its digits.
		return rune(n)
	}
	switch {
	case group("byte") != "":
		replacement = string([]byte{byte(number("byte"))})
	case group("high") != "":
		replacement = string(utf16.DecodeRune(number("high"), number("low")))
	case group("point") != "":
		replacement = string(number("point"))
	case group("entity") != "":
		replacement = html.UnescapeString(found[0])
	default: // White space or a control character, neither of which counts.
		replacement = " "
	}
	return replacement, len(found[0])
}

// squeezed drops what quoting, indenting, wrapping and joining add or take away,
// and folds case.
func (v view) squeezed() view {
	return v.rewrite(func(rest string) (string, int) {
		switch c := rest[0]; { // Most characters need no Unicode tables.
		case 'A' <= c && c <= 'Z':
			return lowerCase[c-'A':][:1], 1
		case wordCharacters[c]:
			return rest[:1], 1
		}
		r, length := utf8.DecodeRuneInString(rest)
		switch folded := unicode.ToLower(unicode.ToUpper(r)); {
		case unicode.IsSpace(r), unicode.IsControl(r), strings.ContainsRune(`\"'+-_`, r):
			return "", length
		case folded == r:
			return rest[:length], length
		default:
			return string(folded), length
		}
	})
}

// skeleton returns what all spellings of a text have in common.
func skeleton(text string) view { return unescaped(text).squeezed() }
