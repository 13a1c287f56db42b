package mask

import (
	"regexp"
	"strings"
)

var (
	// secretPatterns holds the patterns of secrets, by a landmark that is quicker to find.
	secretPatterns = map[string]*regexp.Regexp{
		"://":        regexp.MustCompile(`://[^\s/:@]*:([^\s/"]+)@`),
		`:\/\/`:      regexp.MustCompile(`:\\/\\/[^\s/:@]*:([^\s/"]+)@`),
		"@":          regexp.MustCompile(`\w:([^\s:"]+)@(?:tcp|unix)\(`),
		"$2":         regexp.MustCompile(`\$2[abxy]\$\d\d\$([./A-Za-z0-9]{53})`),
		"-----BEGIN": regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----(.*?)(?:-----END|$)`),
	}
	// assignment and assigned match the two halves of key=value. Only a credential's
	// value is read, so that a long line takes linear time.
	assignment = regexp.MustCompile(`([A-Za-z][\w.-]*)(?:\\*["']?[ \t]*(?:=|:[ \t]|:\B)|\\*":)[ \t]*`)
	assigned   = regexp.MustCompile(
		`^(?:"((?:[^"\\\n]|\\.)+)"|"([^"\n]+)"|'((?:[^'\n]|'')+)'|\\+"([^"\n]+?)\\+"|([^\s"',;&]+))`)
	// nextItem matches what leads to a quoted item of a list, and opening what starts a map or a list.
	nextItem = regexp.MustCompile(`^[\[,] *["']`)
	opening  = regexp.MustCompile(`^[\[{]+(\w+:)?$`)
	// jsonScalar matches a value of JSON that has no quotes, with the brackets that touch it.
	jsonScalar = regexp.MustCompile(`^\[*(-?\d[\d.]*|true|false|null|\{\}|\[\])[\]}]*$`)
	// setting matches a line of a configuration file, whose value may have spaces.
	setting = regexp.MustCompile(`(?m)^[ \t]*([A-Za-z][\w.-]*)(?:: +| += +)([^\s"'].*?)[ \t\r]*$`)
	// placeholder matches what stands in for a secret, such as $(DB_PASSWORD).
	placeholder = regexp.MustCompile(
		`^(\$\(\w+\)|\$\((<|cat) .*|\$\{[\w:-]+\}|\$[A-Z_]+|\{\{.*|[|>][+-]?|true|false|null|\[\]|\{\})$`)
)

// findByPattern finds what the text itself shows to be a secret: the password of
// a URL, a private key, a bcrypt hash, and the value in password=value.
func (s *Set) findByPattern(text string, in textKind) []span {
	var spans []span
	add := func(start, end int) {
		if start < end && !placeholder.MatchString(text[start:end]) {
			spans = append(spans, span{start, end})
		}
	}
	if !strings.ContainsAny(text, ":=$\n") {
		return nil
	}
	for landmark, pattern := range secretPatterns {
		if !strings.Contains(text, landmark) {
			continue
		}
		for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
			add(at[2], at[3])
		}
	}
	if !mayNameCredential(text) {
		return spans
	}
	for _, at := range setting.FindAllStringSubmatchIndex(text, -1) {
		if s.classifyName(text[at[2]:at[3]]) != public && (in != messages || at[0] > 0) {
			add(at[4], at[5])
		}
	}
	values, assigns := s.assignedValues(text, in)
	var trees []any
	if in == documents && (assigns || s.namesCredential(text)) {
		trees = treesIn(text)
	}
	for _, at := range values {
		if trees == nil || !opening.MatchString(text[at.start:at.end]) {
			add(at.start, at.end)
		}
	}
	if trees != nil {
		spans = append(spans, s.findInEmbedded(text, trees)...)
	}
	return spans
}

// assignedValues returns what follows a credential's key on its line, and whether there is such a key
// or one for a map of secrets.
func (s *Set) assignedValues(text string, in textKind) (values []span, assigns bool) {
	for from := 0; ; {
		at := assignment.FindStringSubmatchIndex(text[from:])
		if at == nil {
			return values, assigns
		}
		key, separator := text[from+at[2]:from+at[3]], text[from+at[3]:from+at[1]]
		before := text[:from+at[2]]
		assigns = assigns || holdsSecrets(key)
		if from += at[1]; s.classifyName(key) == public || strings.HasPrefix(text[from:], "//") {
			continue
		}
		if in == messages && isMessagePrefix(before, separator, text[from:]) {
			continue
		}
		assigns = true
		inList := strings.HasPrefix(text[from:], "[") && nextItem.MatchString(text[from:])
		for first := true; first || inList && nextItem.MatchString(text[from:]); first = false {
			if inList {
				from += len(nextItem.FindString(text[from:])) - 1
			}
			var value span
			value, from = valueAt(text, from)
			if strings.Contains(separator, `":`) {
				value = withoutBrackets(text, value)
			}
			values = append(values, value)
		}
	}
}

// withoutBrackets narrows a value of JSON, so that the document stays valid once that is masked.
func withoutBrackets(text string, value span) span {
	found := jsonScalar.FindStringSubmatchIndex(text[value.start:value.end])
	if found == nil || text[value.start-1] == '"' {
		return value
	}
	return span{value.start + found[2], value.start + found[3]}
}

// valueAt returns the value that starts at a place, and where to read on. That is at its first
// quote, since a backslash before that may be no escape.
func valueAt(text string, from int) (value span, next int) {
	found := assigned.FindStringSubmatchIndex(text[from:])
	if found == nil {
		return span{}, from
	}
	for group := 2; group < len(found); group += 2 {
		if found[group] >= 0 {
			value = span{from + found[group], from + found[group+1]}
		}
	}
	if quote := strings.IndexByte(text[value.start:value.end], '"'); quote >= 0 && text[from] == '"' {
		return value, value.start + quote + 1
	}
	return value, from + found[1]
}

var (
	// subject matches what precedes the name of a release, a file or an object.
	subject = regexp.MustCompile(`(/|\b(Secret|Job|Pod|Role|Service|Deployment|[A-Z][a-z]+[A-Z][a-z]\w*) )$`)
	// statement matches a position in a file, the server's verdict on a field, or a sentence.
	statement = regexp.MustCompile(`^(\S+:\d+:|(Invalid|Required|Unsupported|Duplicate) value|Forbidden:|[a-z]+ \w)`)
)

// isMessagePrefix reports whether a colon in a message leads from a subject to what is said
// of it, as in "shop/api-token: not found", and so assigns nothing.
func isMessagePrefix(before, separator, after string) bool {
	const longestKind = 64
	return strings.HasPrefix(separator, ":") &&
		(subject.MatchString(before[max(len(before)-longestKind, 0):]) || statement.MatchString(after))
}
