package e2e

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"html"
	"regexp"
	"strconv"
	"strings"
)

// leakDecodings returns what each decoder makes of a text. The decoders are lenient,
// since only a part of the text may be encoded, and that part may be cut.
func leakDecodings(text string) []string {
	decoded := []string{
		leakUnescape(text),
		leakUnescapeURL(text),
		html.UnescapeString(text),
		strings.ReplaceAll(text, "''", "'"),
		leakJoinLines(text),
		leakDropMark(text, "+"),
		leakDropMark(text, "-"),
		leakDropMark(text, "#"),
	}
	for _, base := range leakBases {
		decoded = append(decoded, base.decodeWords(text)...)
	}
	return decoded
}

// leakUnescape undoes the backslashes of Go, JSON, JavaScript, TOML and YAML.
func leakUnescape(text string) string {
	var plain strings.Builder
	for {
		before, after, found := strings.Cut(text, `\`)
		plain.WriteString(before)
		if !found || after == "" {
			return plain.String()
		}
		char, multibyte, rest, err := strconv.UnquoteChar(text[len(before):], '"')
		switch {
		case err != nil:
			rest = after
		case multibyte:
			plain.WriteRune(char)
		default:
			plain.WriteByte(byte(char))
		}
		text = rest
	}
}

var leakPercentEscapes = regexp.MustCompile(`(%[[:xdigit:]]{2})+`)

func leakUnescapeURL(text string) string {
	return leakPercentEscapes.ReplaceAllStringFunc(strings.ReplaceAll(text, "+", " "), func(escapes string) string {
		plain, _ := hex.DecodeString(strings.ReplaceAll(escapes, "%", "")) // The pattern admits only hex.
		return string(plain)
	})
}

// leakJoinLines undoes folding, wrapping and indentation.
func leakJoinLines(text string) string {
	var joined strings.Builder
	for line := range strings.Lines(text) {
		joined.WriteString(strings.TrimSpace(line))
	}
	return joined.String()
}

// leakDropMark removes the mark of a diff or a comment, which stands between the parts of a folded text.
func leakDropMark(text, mark string) string {
	lines := strings.Split(text, "\n")
	for i := 1; i < len(lines); i++ {
		if first, rest, _ := strings.Cut(strings.TrimSpace(lines[i]), " "); first == mark {
			lines[i] = rest
		}
	}
	return strings.Join(lines, "\n")
}

// A leakBase is an encoding of bytes as digits.
type leakBase struct {
	digits string
	// group is how many digits make a whole number of bytes.
	group  int
	decode func(string) ([]byte, error)
}

var leakBases = []leakBase{
	{"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", 4, base64.RawStdEncoding.DecodeString},
	{"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", 8, base32.StdEncoding.WithPadding(base32.NoPadding).DecodeString},
	{"0123456789abcdefABCDEF", 2, hex.DecodeString},
}

// decodeWords decodes each run of digits from every offset, and keeps the parts that are text.
func (b leakBase) decodeWords(text string) (decoded []string) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !strings.ContainsRune(b.digits, r) }) {
		for offset := range min(b.group, len(word)-leakRunLength) {
			plain, _ := b.decode(word[offset:]) // What precedes a cut end still counts.
			for part := range strings.FieldsFuncSeq(string(plain), leakIsBinary) {
				if len(part) >= leakRunLength {
					decoded = append(decoded, part)
				}
			}
		}
	}
	return decoded
}
