package mask

import (
	"encoding/base32"
	"encoding/json"
	"html"
	"net/url"
	"strconv"
	"strings"
)

// spellings lists the ways in which templates and error messages write a
// secret. Encodings are found by decoding instead: see search.
func spellings(secret string, sure bool) []string {
	quoted := strconv.Quote(secret)
	inJSON, _ := json.Marshal(secret) // A string always marshals.
	all := []string{
		secret,
		url.QueryEscape(secret),
		url.PathEscape(secret),
		html.EscapeString(secret),
		base32.StdEncoding.EncodeToString([]byte(secret)),
		strings.ReplaceAll(secret, "'", "''"),
		quoted[1 : len(quoted)-1],
		string(inJSON[1 : len(inJSON)-1]),
	}
	// Indenting breaks a secret of several lines apart.
	for line := range strings.Lines(secret) {
		line = strings.TrimSpace(line)
		if len(line) >= minPhrase && !strings.HasPrefix(line, "-----") && (sure || !strings.ContainsAny(line, " :")) {
			all = append(all, line)
		}
	}
	return all
}

// isWord reports whether a secret is as common as postgres or 5432.
func isWord(secret string) bool {
	only := func(alphabet string) bool { return strings.Trim(secret, alphabet) == "" }
	return len(secret) < minDistinct ||
		len(secret) < minPhrase && (only(lowerCase) || only(digits))
}

// isPlainName reports whether text is spelt as names and hosts are. A long run
// without a separator is a key.
func isPlainName(text string) bool {
	const longestWord = 15
	return strings.Trim(text, lowerCase+digits+"-./") == "" &&
		(len(text) <= longestWord || strings.ContainsAny(text, "-./"))
}

// isSetting reports whether a text is spelt as basic-auth, LoadBalancer and db.example.com are.
func isSetting(text string) bool {
	return !strings.ContainsAny(text, " \t\n") && ordinaryWords.MatchString(text)
}

func couldBeName(text string) bool { return len(text) < minPhrase || isPlainName(text) }

// secretText returns a scalar as a template prints it. Booleans, nulls and
// empty strings hide nothing.
func secretText(scalar any) (string, bool) {
	switch scalar := scalar.(type) {
	case string:
		return scalar, scalar != ""
	case int64:
		return strconv.FormatInt(scalar, 10), true
	case float64:
		return strconv.FormatFloat(scalar, 'f', -1, 64), true
	default:
		return "", false
	}
}
