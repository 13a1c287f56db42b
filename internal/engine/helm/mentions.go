package helm

import (
	"bytes"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// These tests of a word may also match prose, which only costs a render.

func makesKeys(word string) bool {
	return word == "htpasswd" || word == "bcrypt" || slices.ContainsFunc(
		[]string{"genPrivateKey", "genCA", "genSelfSignedCert", "genSignedCert"},
		func(prefix string) bool { return strings.HasPrefix(word, prefix) })
}

func isVolatile(word string) bool {
	switch word {
	case "now", "ago", "uuidv4", "shuffle", "encryptAES", "Revision", "HelmVersion", "keys", "values":
		return true
	}
	kind, random := strings.CutPrefix(word, "rand")
	return random && kind != "" && unicode.IsUpper(rune(kind[0])) || makesKeys(word)
}

func tellsVersions(word string) bool {
	return slices.Contains([]string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"}, word)
}

func isLookup(word string) bool { return word == "lookup" }

// Volatile reports whether two renders of the input could differ.
func (in Input) Volatile() bool { return in.Opaque || in.mentions(isVolatile) }

// MayMakeKeys reports whether Keyless could change a render.
func (in Input) MayMakeKeys() bool { return in.mentions(makesKeys) }

// MentionsVersions reports whether the templates name a field that tells one
// version of an object from another with the same content.
func (in Input) MentionsVersions() bool { return in.mentions(tellsVersions) }

// HasUntracedLookups reports whether the revision may hold what its chart read from the cluster,
// in places that no stamp names.
func (r *Revision) HasUntracedLookups() bool {
	return r.Stamp.Version == 0 && Input{Chart: r.Record.Chart, Values: r.Values}.mentions(isLookup)
}

// mentions searches the words in the actions of every text that may be run as a template.
func (in Input) mentions(matches func(word string) bool) (found bool) {
	search := func(text string) { found = found || anyWord(text, "_", matches) }
	searchValue := func(_ diff.Path, scalar any) {
		text, _ := scalar.(string)
		search(text)
	}
	diff.Walk(nil, in.Values, searchValue)
	for _, c := range withDependencies(in.Chart) {
		diff.Walk(nil, c.Values, searchValue)
		for _, file := range slices.Concat(c.Templates, c.Files) {
			if !found && mayBeTemplate(file) {
				search(string(file.Data))
			}
		}
	}
	return found
}

// anyWord searches the actions of a template. Its words are of letters, digits and the joiners.
func anyWord(template, joiners string, matches func(word string) bool) bool {
	endsWord := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(joiners, r)
	}
	for action := range actions(template) {
		for word := range strings.FieldsFuncSeq(action, endsWord) {
			if matches(word) {
				return true
			}
		}
	}
	return false
}

func mayBeTemplate(file *chart.File) bool {
	return !strings.HasPrefix(file.Name, "crds/") && bytes.Contains(file.Data, []byte("{{"))
}

// actions iterates over what stands between {{ and }} in a text.
func actions(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for {
			_, after, opened := strings.Cut(text, "{{")
			n := actionLength(after)
			action := after[:n]
			text = after[n:]
			if !opened || !yield(action) {
				return
			}
		}
	}
}

// actionLength returns where an action ends, which is not within a string.
func actionLength(text string) int {
	for i := 0; i < len(text); i++ {
		if strings.HasPrefix(text[i:], "}}") {
			return i
		}
		if text[i] == '"' || text[i] == '`' {
			quoted, _ := strconv.QuotedPrefix(text[i:]) // A comment may have a lone quote.
			i += max(len(quoted)-1, 0)
		}
	}
	return len(text)
}
