package mask

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// certainty is how sure we are that a value is a secret. Saved plans hold its numbers.
type certainty int

const (
	public certainty = iota
	// suspected values may well be names: a Secret's user name, a key called secret.
	suspected
	// certain values stand under a key that is named like a credential.
	certain
	// traced values are what a template has made of a secret.
	traced
	declared
	// named values are certain, but may be the name of a key, as under secretKey.
	named
)

var (
	credentialName = regexp.MustCompile(
		`(password|passwd|passphrase|token|(^|_)(pass|pwd)|` +
			`(private|secret|access|api|encryption|signing|license|master|auth)_?key)s?` +
			`(_?[0-9]+|_(base(_?64)?|b64|ro|rw|pem|hash|value|data|txt|plain|old|new))*$|^authorization$`)
	secretName = regexp.MustCompile(`(secret|credentials?)$`)
	userName   = regexp.MustCompile(`user(_?name)?$`)
	// referenceName matches keys that point to a credential or switch one on.
	referenceName = regexp.MustCompile(
		`(^|_)(existing|use|create|automount|projected)_|(^|_)(proxy|fastcgi|uwsgi|grpc)_pass$|` +
			`(tls|ssl|pull|cert|certificate|ca|env|vars|from|extra|external)_secret$|` +
			`service_account_token$|(max|min|num)_tokens$`)
	identityName = regexp.MustCompile(
		`(^|_)(name|namespace|image|repository|registry|tag|kind|api_version|api_groups?|service_account|` +
			`path|file|key|host|hosts|type|port|enabled|mode|ref)$`)
)

// mayNameCredential reports whether a text has one of the stems without which
// neither credentialName nor secretName can match. It is much quicker than they.
func mayNameCredential(text string) bool {
	text = strings.ToLower(text)
	stems := []string{"pass", "pwd", "token", "key", "authorization", "secret", "credential"}
	return slices.ContainsFunc(stems, func(stem string) bool { return strings.Contains(text, stem) })
}

// snakeCase spells adminPassword, ADMIN_PASSWORD and admin-password alike.
func snakeCase(key string) string {
	var b strings.Builder
	var previous rune
	for _, r := range key {
		switch {
		case !unicode.IsLetter(r) && !unicode.IsDigit(r):
			r = '_'
		case unicode.IsUpper(r) && (unicode.IsLower(previous) || unicode.IsDigit(previous)):
			b.WriteByte('_')
		}
		b.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return b.String()
}

// classifyName says whether a key is named like a password, token or private key.
func (s *Set) classifyName(key string) certainty {
	if known, ok := s.names.Load(key); ok {
		return known.(certainty)
	}
	name := snakeCase(key)
	verdict := public
	switch {
	case referenceName.MatchString(name):
	case credentialName.MatchString(name):
		verdict = certain
	case secretName.MatchString(name):
		verdict = suspected
	}
	s.names.Store(key, verdict)
	return verdict
}

// classifyValue is classifyPath for a value that may be declared secret.
func (s *Set) classifyValue(path diff.Path, scalar any, sensitive diff.Set) certainty {
	if sensitive.Contains(path) {
		return declared
	}
	level := s.classifyPath(path, scalar)
	if text, _ := secretText(scalar); level == certain && s.identifies(path) && isPlainName(text) {
		return named
	}
	return level
}

// classifyPath says whether the keys above a scalar make it a secret.
func (s *Set) classifyPath(path diff.Path, scalar any) certainty {
	text, ok := secretText(scalar)
	if !ok || placeholder.MatchString(text) {
		return public
	}
	field := path.LastField()
	if n := len(path); field == "value" && n > 1 && path[n-2].IsItem {
		field = path[n-2].Name // env: [{name: DB_PASSWORD, value: ...}]
	}
	if verdict := s.classifyName(field); verdict != public {
		return verdict
	}
	_, isString := scalar.(string)
	belowCredential := slices.ContainsFunc(path, func(step diff.Step) bool {
		return !step.IsItem && s.classifyName(step.Field) == certain && !strings.EqualFold(step.Field, "authorization")
	})
	switch {
	case !isString:
	case belowCredential && !s.identifies(path):
		return suspected
	case inMapOfSecrets(path) && looksGenerated(text) && (!s.identifies(path) || !isPlainName(text)):
		return suspected
	}
	return public
}

// looksGenerated tells a secret from the settings that stand beside it, such as a region or an address.
func looksGenerated(text string) bool {
	return !isWord(text) && !isSetting(text) && !strings.ContainsAny(strings.TrimSpace(text), " \n")
}

// holdsSecrets reports whether a map under a key has secrets for its values, as under secrets or
// appSecrets. Under imagePullSecrets and its like it has references.
func holdsSecrets(key string) bool {
	const suffix = "secrets"
	return strings.EqualFold(key[max(len(key)-len(suffix), 0):], suffix) &&
		!referenceName.MatchString(strings.TrimSuffix(snakeCase(key), "s"))
}

// inMapOfSecrets reports whether a path leads through such a map. A list under that key names Secrets.
func inMapOfSecrets(path diff.Path) bool {
	for i := 1; i < len(path); i++ {
		if !path[i].IsItem && holdsSecrets(path[i-1].Field) {
			return !slices.ContainsFunc(path[i:], func(step diff.Step) bool { return step.Field == "annotations" })
		}
	}
	return false
}

// identifies reports whether the field holds a name, an image or a reference.
func (s *Set) identifies(path diff.Path) bool {
	key := path.LastField()
	verdict, known := s.identities.Load(key)
	if !known {
		name := snakeCase(key)
		verdict = identityName.MatchString(name) || referenceName.MatchString(name)
		s.identities.Store(key, verdict)
	}
	return verdict.(bool) || slices.ContainsFunc(path, func(step diff.Step) bool {
		return step.Field == "labels" || step.Field == "matchLabels" || step.Field == "selector"
	})
}
