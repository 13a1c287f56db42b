package mask

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// An encoding writes bytes with an alphabet.
type encoding struct {
	alphabet *[256]bool
	// block is the number of characters after which it starts anew, and shortest
	// the number that it takes for a secret.
	block, shortest int
	// decode returns as much as decodes.
	decode func(string) []byte
}

const (
	upperCase = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	lowerCase = "abcdefghijklmnopqrstuvwxyz"
	digits    = "0123456789"
)

func alphabetOf(characters string) *[256]bool {
	var alphabet [256]bool
	for _, c := range []byte(characters) {
		alphabet[c] = true
	}
	return &alphabet
}

var (
	fromURL   = strings.NewReplacer("-", "+", "_", "/")
	rawBase32 = base32.StdEncoding.WithPadding(base32.NoPadding)
)

var encodings = []encoding{
	{alphabetOf(upperCase + lowerCase + digits + "+/_-"), 4, 6, func(text string) []byte {
		decoded, _ := base64.RawStdEncoding.DecodeString(fromURL.Replace(text))
		return decoded
	}},
	{alphabetOf(upperCase + lowerCase + "234567"), 8, 13, func(text string) []byte {
		decoded, _ := rawBase32.DecodeString(strings.ToUpper(text))
		return decoded
	}},
	{alphabetOf(digits + "abcdefABCDEF"), 2, 8, func(text string) []byte {
		decoded, _ := hex.DecodeString(text)
		return decoded
	}},
}

// runs iterates over the stretches of a text that could encode a secret.
func (e encoding) runs(text string) iter.Seq[span] {
	return func(yield func(span) bool) {
		for start := 0; start < len(text); {
			end := e.wrappedEnd(text, start)
			if end-start >= e.shortest && !yield(span{start, end}) {
				return
			}
			start = end + 1
		}
	}
}

// wrappedEnd returns the end of the run at start. It goes on over white space for as
// long as that comes at even distances.
func (e encoding) wrappedEnd(text string, start int) int {
	lineEnd := func(i int) int {
		for i < len(text) && e.alphabet[text[i]] {
			i++
		}
		return i
	}
	end := lineEnd(start)
	for width, lines := end-start, 1; width >= minFollowed; lines++ {
		next := len(text) - len(strings.TrimLeft(text[end:], " \r\n"))
		length := lineEnd(next) - next
		if length == width || 0 < length && length < width && lines > 1 {
			end = next + length
		}
		if length != width {
			break
		}
	}
	return end
}

// decodings iterates over what a run may mean. The encoded part may start anywhere
// in it, as after a URL's path or in a wrapped line.
func (e encoding) decodings(run string) iter.Seq[string] {
	return func(yield func(string) bool) {
		run = strings.Join(strings.Fields(run), "")
		for offset := range e.block {
			if !yield(string(e.decode(run[offset:]))) {
				return
			}
		}
	}
}

// hasText tells what was encoded from the noise that a wrong guess decodes to.
func hasText(decoded string) bool {
	var length int
	for _, r := range decoded {
		length += utf8.RuneLen(r)
		if r == utf8.RuneError || unicode.IsControl(r) && !unicode.IsSpace(r) {
			length = 0
		}
		if length >= minDistinct {
			return true
		}
	}
	return false
}
