package plan

import (
	"fmt"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/suggest"
)

// A Finding is something that the reviewer should know before applying.
type Finding struct {
	Code     Code         `json:"code"`
	Severity Severity     `json:"severity"`
	Message  string       `json:"message"`
	Object   *release.Ref `json:"object,omitempty"`
	// Allowed marks a finding whose severity was lowered by allow.
	Allowed bool `json:"allowed,omitempty"`
}

// Severity is how much a finding matters.
type Severity string

// The severities of a finding. Only a blocker stops a release.
const (
	Blocker Severity = "blocker"
	Warning Severity = "warning"
	Note    Severity = "note"
)

var severities = []Severity{Blocker, Warning, Note}

// A Code names a kind of finding. docs/findings.md explains each.
type Code string

// The codes of findings.
const (
	CodeImmutableField    Code = "immutable-field"
	CodeRejected          Code = "rejected"
	CodeUnknownField      Code = "unknown-field"
	CodeForbidden         Code = "forbidden"
	CodeOwnedElsewhere    Code = "owned-elsewhere"
	CodeDuplicateObject   Code = "duplicate-object"
	CodeUnknownKind       Code = "unknown-kind"
	CodeUnverified        Code = "unverified"
	CodeCRDOutdated       Code = "crd-outdated"
	CodeRemovedAPI        Code = "removed-api"
	CodeTooLarge          Code = "too-large"
	CodeDataLoss          Code = "data-loss"
	CodePending           Code = "pending"
	CodeUnfinished        Code = "unfinished"
	CodeRestartsPods      Code = "restarts-pods"
	CodeResetsReplicas    Code = "resets-replicas"
	CodeRotatesSecret     Code = "rotates-secret"
	CodeDrift             Code = "drift"
	CodeDeferred          Code = "deferred"
	CodeRecordOnly        Code = "record-only"
	CodeNewerVersion      Code = "newer-version"
	CodeClientSideApply   Code = "client-side-apply"
	CodeOrphaned          Code = "orphaned"
	CodeAmbiguousValue    Code = "ambiguous-value"
	CodeIrreversible      Code = "irreversible"
	CodeNotInstalled      Code = "not-installed"
	CodeChangesHands      Code = "changes-hands"
	CodeKeepsClaims       Code = "keeps-claims"
	CodeUnknownValue      Code = "unknown-value"
	CodeDeadValue         Code = "dead-value"
	CodeUnknownDefaults   Code = "unknown-defaults"
	CodeDeletesDependents Code = "deletes-dependents"
	CodeNotUndone         Code = "not-undone"
	CodeIgnoredChange     Code = "ignored-change"
	CodePodRefused        Code = "pod-refused"
	CodeMissingReference  Code = "missing-reference"
	CodeOverQuota         Code = "over-quota"
	CodeServiceConflict   Code = "service-conflict"
	CodeBeingDeleted      Code = "being-deleted"
	CodeServerWarning     Code = "server-warning"
	CodeDeprecatedChart   Code = "deprecated-chart"
	CodeNoTests           Code = "no-tests"
	CodeHasManifest       Code = "has-manifest"
	CodeNotPrepared       Code = "not-prepared"
	CodeRedeployed        Code = "redeployed"
	CodeChartSource       Code = "chart-source"
)

// Codes lists every code.
var Codes = []Code{
	CodeImmutableField, CodeRejected, CodeUnknownField, CodeForbidden, CodeOwnedElsewhere,
	CodeDuplicateObject, CodeUnknownKind, CodeUnverified, CodeCRDOutdated, CodeRemovedAPI,
	CodeTooLarge, CodeDataLoss, CodePending, CodeUnfinished, CodeRestartsPods, CodeResetsReplicas,
	CodeRotatesSecret, CodeDrift, CodeDeferred, CodeRecordOnly, CodeNewerVersion, CodeClientSideApply,
	CodeOrphaned, CodeAmbiguousValue, CodeIrreversible, CodeUnknownValue, CodeDeadValue, CodeUnknownDefaults,
	CodeNotInstalled, CodeChangesHands, CodeKeepsClaims, CodeDeletesDependents, CodeNotUndone,
	CodeIgnoredChange, CodePodRefused, CodeMissingReference, CodeOverQuota, CodeServiceConflict,
	CodeBeingDeleted, CodeServerWarning, CodeDeprecatedChart, CodeNoTests, CodeHasManifest, CodeNotPrepared,
	CodeRedeployed, CodeChartSource,
}

// AllowableCodes returns the words that an Allowance may be.
func AllowableCodes() []string {
	var words []string
	for _, code := range Codes {
		if code != CodePending {
			words = append(words, string(code))
		}
	}
	return words
}

// CheckAllowance returns an error unless a word is the code of a finding that can be allowed.
func CheckAllowance(word string) error {
	switch code := Code(word); {
	case code == CodePending:
		return fmt.Errorf("%s cannot be allowed; once no other run is at work, use --recover", code)
	case !slices.Contains(Codes, code):
		return fmt.Errorf("%q is not the code of a finding.%s", word, suggest.DidYouMean(word, AllowableCodes()))
	default:
		return nil
	}
}

// LosesData reports whether applying needs consent to a loss of data.
func (r *Release) LosesData() bool { return r.messages(CodeDataLoss) != nil }

// messages returns those of the findings with a code.
func (r *Release) messages(code Code) []string {
	var messages []string
	for _, f := range r.Findings {
		if f.Code == code {
			messages = append(messages, f.Message)
		}
	}
	return messages
}

// Obstacle returns the first blocker that no confirmation can lift, or nil.
func (r *Release) Obstacle() *Finding {
	for i, f := range r.Findings {
		if f.Severity == Blocker && f.Code != CodeDataLoss {
			return &r.Findings[i]
		}
	}
	return nil
}

// Count returns the number of findings of a severity.
func (r *Release) Count(severity Severity) int {
	var n int
	for _, f := range r.Findings {
		if f.Severity == severity {
			n++
		}
	}
	return n
}
