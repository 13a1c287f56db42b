package release

import (
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A Refusal is an error from the API server. Its methods take nil for none.
type Refusal struct {
	Reason  metav1.StatusReason
	Message string
}

var (
	immutableWords = regexp.MustCompile(`(?i)\bimmutable\b|updates to statefulset spec|cannot change roleRef|` +
		`may not change|may not be changed|updates to \w+ are forbidden|may not be updated`)
	unauthorizedWords = regexp.MustCompile(`cannot \w+ resource|attempting to grant RBAC permissions`)
	noNamespaceWords  = regexp.MustCompile(`^namespaces "[^"]+" not found`)
	// A policy or a webhook may answer with the same status, but begins with other words.
	malformedWords = regexp.MustCompile(`^\S+ (?:"[^"]*" is invalid: |in version "[^"]+" cannot be handled as )`)
)

// Is reports whether there is a refusal, and for that reason.
func (r *Refusal) Is(reason metav1.StatusReason) bool { return r != nil && r.Reason == reason }

// Immutable reports whether the object would be accepted only as a new one.
func (r *Refusal) Immutable() bool { return r.Is("Invalid") && immutableWords.MatchString(r.Message) }

// Unauthorized tells a lack of rights from an admission check, which answers with
// the same status.
func (r *Refusal) Unauthorized() bool {
	return r.Is("Forbidden") && unauthorizedWords.MatchString(r.Message)
}

// Says reports whether there is a refusal, and with any of those phrases.
func (r *Refusal) Says(phrases ...string) bool {
	said := func(phrase string) bool { return strings.Contains(r.Message, phrase) }
	return r != nil && slices.ContainsFunc(phrases, said)
}

// NoNamespace reports whether the object's namespace does not exist.
func (r *Refusal) NoNamespace() bool {
	return r.Is("NotFound") && noNamespaceWords.MatchString(r.Message)
}

// Malformed reports whether decoding or validation refused the object, and not admission.
func (r *Refusal) Malformed() bool { return r != nil && malformedWords.MatchString(r.Message) }

// Allocated reports whether another Service holds a node port or an address that this one asks for.
func (r *Refusal) Allocated() bool { return r.Says("already allocated") }

// OverQuota reports whether a ResourceQuota has no room for the object.
func (r *Refusal) OverQuota() bool { return r.Says("exceeded quota") }

// AboveLimit reports whether a container requests more than its limit, which a
// LimitRange may have given it.
func (r *Refusal) AboveLimit() bool { return r.Malformed() && r.Says("must be less than or equal to") }

// ByPredecessor reports whether a new object was refused for a name, an address, a
// port or a quota that the object it replaces may still hold.
func (r *Refusal) ByPredecessor() bool {
	return r.Is("AlreadyExists") || r.Allocated() || r.OverQuota()
}

// Gist returns the words by which to know the refusal again. What is used of a quota, and which
// of several ports is still taken, change while a plan is applied.
func (r *Refusal) Gist() string {
	switch {
	case r.OverQuota():
		return "exceeded quota"
	case r.Allocated():
		return "already allocated"
	default:
		return r.Message
	}
}

var fieldWarning = regexp.MustCompile(`^(?:metadata|spec|data)[.\[]`)

// AboutField reports whether a warning of the server comes from validation, as opposed to admission.
func AboutField(warning string) bool { return fieldWarning.MatchString(warning) }
