package helm

import (
	"bytes"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// keyNames matches the functions that make keys, certificates and password hashes.
const keyNames = `htpasswd|bcrypt|gen(PrivateKey|CA|SelfSignedCert|SignedCert)\w*`

// These may also match prose, which only costs a render.
var (
	volatileWords = regexp.MustCompile(`\b(now|ago|rand[A-Z]\w*|uuidv4|shuffle|encryptAES|` + keyNames +
		`|Revision|HelmVersion|keys|values)\b`)
	keyWords     = regexp.MustCompile(`\b(` + keyNames + `)\b`)
	versionWords = regexp.MustCompile(`\b(uid|resourceVersion|generation|creationTimestamp|managedFields)\b`)
	lookupWord   = regexp.MustCompile(`\blookup\b`)
)

// Volatile reports whether two renders of the input could differ.
func (in Input) Volatile() bool { return in.Opaque || in.mentions(volatileWords) }

// MayMakeKeys reports whether Throwaway could change a render.
func (in Input) MayMakeKeys() bool { return in.mentions(keyWords) }

// MentionsVersions reports whether the templates name a field that tells one
// version of an object from another with the same content.
func (in Input) MentionsVersions() bool { return in.mentions(versionWords) }

// HasUntracedLookups reports whether the revision may hold what its chart read from the cluster,
// in places that no stamp names.
func (r *Revision) HasUntracedLookups() bool {
	return r.Stamp.Version == 0 && Input{Chart: r.Record.Chart, Values: r.Values}.mentions(lookupWord)
}

// mentions searches the actions of every text that may be run as a template.
func (in Input) mentions(words *regexp.Regexp) (found bool) {
	search := func(text string) {
		for action := range actions(text) {
			if found = found || words.MatchString(action); found {
				return
			}
		}
	}
	searchValue := func(_ diff.Path, scalar any) {
		text, _ := scalar.(string)
		search(text)
	}
	diff.Walk(nil, in.Values, searchValue)
	for _, c := range withDependencies(in.Chart) {
		diff.Walk(nil, c.Values, searchValue)
		for _, file := range slices.Concat(c.Templates, c.Files) {
			if mayBeTemplate(file) {
				search(string(file.Data))
			}
		}
	}
	return found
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
