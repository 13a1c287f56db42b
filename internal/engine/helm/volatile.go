package helm

import (
	"maps"
	"regexp"
	"slices"
)

// volatileWords matches whatever can make two renders differ. It may also match
// prose, which only costs a render.
var volatileWords = regexp.MustCompile(`\b(now|ago|rand[A-Z]\w*|uuidv4|shuffle|htpasswd|bcrypt|encryptAES|` +
	`gen(PrivateKey|CA|SelfSignedCert|SignedCert)\w*|Revision|keys|values)\b`)

// Volatile reports whether two renders of the input could differ.
func (in Input) Volatile() bool {
	found := in.Opaque
	search := func(text string) string {
		for action := range actions(text) {
			if found = found || volatileWords.MatchString(action); found {
				break
			}
		}
		return text
	}
	in.rewrite(search)
	return found
}

// WithShiftedClock returns the input with another clock and revision number. Two renders
// in one second agree on the time, and Helm 3 lets nobody replace `now`, so the
// templates are rewritten.
func (in Input) WithShiftedClock() Input {
	functions := slices.Collect(maps.Keys(shiftedClock))
	in = in.rewrite(func(text string) string {
		return editCalls(text, functions, func(function, rest string) string { return shiftedClock[function] + rest })
	})
	in.Revision++
	in.SkipSchema = true
	return in
}

// shiftedClock has a clock that differs in every unit, from the year to the second. It
// also has quick stand-ins for RSA and bcrypt, which can take most of a render:
// any other result will do. They ignore their arguments by way of "or".
var shiftedClock = map[string]string{
	"now":               "(now | dateModify `-9613h1m1s`)",
	"genPrivateKey":     "or (genPrivateKey `ecdsa`)",
	"genCA":             otherCertificate,
	"genSelfSignedCert": otherCertificate,
	"genSignedCert":     otherCertificate,
	"bcrypt":            "or (randAlphaNum 60)",
	"htpasswd":          "or (print `other:` (randAlphaNum 60))",
}

const otherCertificate = "or (genCAWithKey `other` 1 (genPrivateKey `ecdsa`))"
