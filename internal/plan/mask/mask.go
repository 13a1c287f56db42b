// Package mask learns which values are secret and hides them wherever they
// turn up. docs/secrets.md states the rules.
package mask

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

const (
	// minFollowed is the length below which a secret would match by accident.
	minFollowed = 4
	// minDistinct is the length from which a secret may match inside a word.
	minDistinct = 6
	// minEmbedded is the length from which a value found inside a Secret's
	// data is taken to have landed there.
	minEmbedded = 8
	// minPiece is the length from which a part of a secret is hidden.
	minPiece = 8
	// minPhrase is the length from which plain letters stop being a word.
	minPhrase = 12
)

// A Set holds the secrets of a run. Its zero value is empty and ready, and it
// is safe for concurrent use.
type Set struct {
	// Reveal turns masking off.
	Reveal bool

	mu     sync.RWMutex
	learnt map[knownSecret]bool
	// spellings finds them as templates commonly write them, skeletons whatever
	// their quoting, wrapping and case, and pieces what is left of one that was cut.
	spellings, skeletons index
	pieces               pieceIndex
	// payloads is the decoded data of every Secret seen.
	payloads corpus
	// names and identities remember, by key, the verdicts of classifyName and identifies.
	names, identities sync.Map
}

// A knownSecret is a secret, and how it came to be known.
type knownSecret struct {
	text  string
	level certainty
}

// Add makes secret known.
func (s *Set) Add(secret string) { s.learn(secret, declared) }

// AddValues learns the values that stand at a declared path or under a key
// named like a credential.
func (s *Set) AddValues(values map[string]any, sensitive []diff.Path) {
	declaredPaths := diff.SetOf(sensitive)
	diff.Walk(nil, values, func(path diff.Path, scalar any) { s.learnValue(path, scalar, declaredPaths) })
}

// AddDefaults is AddValues for a chart's own values. Words and names among those
// are placeholders, or the names of Secrets and their keys, and are not followed.
func (s *Set) AddDefaults(values map[string]any, sensitive []diff.Path) {
	declaredPaths := diff.SetOf(sensitive)
	diff.Walk(nil, values, func(path diff.Path, scalar any) {
		if text, _ := secretText(scalar); !isWord(text) && !isPlainName(text) {
			s.learnValue(path, scalar, declaredPaths)
		}
	})
}

func (s *Set) learnValue(path diff.Path, scalar any, sensitive diff.Set) {
	text, _ := secretText(scalar)
	level := s.classifyValue(path, scalar, sensitive)
	s.learn(text, level)
	if number, isFloat := scalar.(float64); isFloat { // Templates print 1.2345678e+07.
		s.learn(fmt.Sprint(number), level)
	}
}

// AddObject learns a Secret's data, and the credentials that any other object
// holds under names such as password.
func (s *Set) AddObject(object map[string]any) {
	switch object["kind"] {
	case "CustomResourceDefinition":
	case "Secret":
		eachPayload(object, s.learnPayload)
	default:
		s.AddValues(object, nil)
	}
}

// AddEchoed learns a Secret that a message may quote any part of.
func (s *Set) AddEchoed(secret map[string]any) {
	eachPayload(secret, func(_, payload string) {
		s.AddParts([]string{payload, base64.StdEncoding.EncodeToString([]byte(payload))})
	})
}

// eachPayload visits the entries of a Secret, decoded.
func eachPayload(secret map[string]any, visit func(key, payload string)) {
	for _, field := range []string{"data", "stringData"} {
		data, _ := secret[field].(map[string]any)
		for key, value := range data {
			text, _ := secretText(value)
			if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && field == "data" {
				text = string(decoded)
			}
			visit(key, text)
		}
	}
}

// Landed returns the paths of the values that have landed in a known Secret.
func (s *Set) Landed(values map[string]any) []diff.Path {
	var paths []diff.Path
	diff.Walk(nil, values, func(path diff.Path, scalar any) {
		if text, ok := secretText(scalar); ok && s.inPayload(path, text) {
			paths = append(paths, path)
		}
	})
	return paths
}

// AddLanded is Landed, and learns those values too.
func (s *Set) AddLanded(values map[string]any) []diff.Path {
	paths := s.Landed(values)
	for _, path := range paths {
		scalar, _ := path.In(values)
		text, _ := secretText(scalar)
		s.learn(text, suspected)
	}
	return paths
}

func (s *Set) inPayload(path diff.Path, text string) bool {
	if len(text) < minFollowed || s.identifies(path) && isPlainName(text) {
		return false
	}
	if len(text) < minEmbedded {
		return s.payloads.has(text)
	}
	return s.payloads.contains(text)
}

func (s *Set) learnPayload(key, payload string) {
	isNew := s.payloads.add(payload)

	// A user called root or admin would blot that word out of every script.
	if !isWord(payload) || !userName.MatchString(snakeCase(key)) {
		s.learn(payload, max(suspected, s.classifyName(key)))
	}
	if isNew {
		for _, found := range s.findByPattern(payload, documents) {
			s.learn(payload[found.start:found.end], suspected)
		}
	}
}

func (s *Set) learn(secret string, level certainty) {
	secret = strings.TrimSpace(secret)
	if level == public || len(secret) < minFollowed || secret == "true" || secret == "false" {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.learnt[knownSecret{secret, level}] {
		return
	}
	if s.learnt == nil {
		s.learnt = map[knownSecret]bool{}
		s.pieces = pieceIndex{}
	}
	s.learnt[knownSecret{secret, level}] = true
	s.track(secret, level)
	// Charts often take a secret in base64.
	if decoded, err := base64.StdEncoding.DecodeString(secret); err == nil && level == declared && utf8.Valid(decoded) {
		s.track(strings.TrimSpace(string(decoded)), traced)
	}
}

// pemBoundary matches the lines that all PEM texts share.
var pemBoundary = regexp.MustCompile(`-----(BEGIN|END) [A-Z0-9 ]+-----`)

// track decides where a secret is searched for. The commoner its text, the fewer places.
func (s *Set) track(secret string, level certainty) {
	weak := isWord(secret)
	sure := level == certain || level == named || level == declared
	plain := skeleton(secret).text
	// What a template has made of a secret is as sure as that, if it is long or a piece of it.
	derived := level == traced && (len(secret) >= minPhrase || s.pieces.cover(plain))
	where := needle{wholeWord: weak, inNames: !weak && (sure || derived || !couldBeName(secret))}
	for _, spelling := range spellings(secret, sure) {
		s.spellings.add(spelling, where)
	}
	// secretKey: db-password must not hide DB_PASSWORD, nor ClusterIP the field clusterIP.
	mayBeName := level == named ||
		level == suspected && couldBeName(secret) ||
		len(secret) < minPhrase && isSetting(secret) && !strings.ContainsAny(secret, digits)
	if weak || mayBeName || len(secret) < minPiece {
		return
	}
	s.skeletons.add(plain, where)
	for _, part := range s.distinctiveParts(secret, level) {
		s.pieces.add(skeleton(part).text)
	}
}

// structured matches a URL, a JSON document, and two lines of settings.
var structured = regexp.MustCompile(`\A\w+://|\A[{\[]\s*["{]|(?m:^[ \t-]*[\w.-]+ ?[:=](?s:.*)^[ \t-]*[\w.-]+ ?[:=])`)

// distinctiveParts returns the parts of a secret of which any piece is hidden. Hosts,
// paths and keys are in a secret as they are everywhere else.
func (s *Set) distinctiveParts(secret string, level certainty) []string {
	secret = pemBoundary.ReplaceAllString(secret, "")
	switch {
	case level == suspected:
		return nil
	case structured.MatchString(secret):
		fields := strings.FieldsFunc(secret, func(r rune) bool {
			return unicode.IsSpace(r) || strings.ContainsRune(`"',:@=?`, r)
		})
		parts := slices.DeleteFunc(fields, ordinaryWords.MatchString)
		for _, at := range s.findByPattern(secret, documents) {
			parts = append(parts, secret[at.start:at.end])
		}
		return parts
	case isSetting(secret) && (level != declared || strings.ContainsAny(secret, "./")):
		return nil
	default:
		return []string{secret}
	}
}
