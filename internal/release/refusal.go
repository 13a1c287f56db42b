package release

import (
	"regexp"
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

// ByPredecessor reports whether a new object was refused for a name, an address, a
// port or a quota that the object it replaces may still hold.
func (r *Refusal) ByPredecessor() bool {
	return r.Is("AlreadyExists") ||
		r != nil && (strings.Contains(r.Message, "already allocated") || strings.Contains(r.Message, "exceeded quota"))
}
