package plan

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// readOnly reports whether the plan is made with credentials that are not meant
// to apply it.
func (b *builder) readOnly() bool {
	return b.Policy.PlanOnly && b.Record.DryRun.Refusal.Unauthorized()
}

// checkDryRun reports what the dry run of a write showed. It returns whether the
// write was refused for a cause that the plan removes.
func (b *builder) checkDryRun(o *ObjectFacts, result release.DryRunResult) (excused bool) {
	if result.Skipped != "" {
		b.leaveUnverified(o.String(), result.Skipped)
	}
	if o.Desired != nil && !o.MakesPods() { // Those of a workload are reported with its pod's.
		b.reportWarnings(o, result.Warnings)
	}
	refusal := result.Refusal
	if refusal == nil || b.checkParentTerminating(o, refusal) {
		return false
	}
	if cause := b.excuse(o, refusal); cause != "" {
		if result.Validated {
			b.noteUnverified("Only validated, and not tried against policies, because "+cause, o.String())
		} else {
			b.leaveUnverified(o.String(), cause)
		}
		return !b.readOnly()
	}
	words := b.quote(refusal.Message)
	switch {
	case refusal.Unauthorized():
		b.report(Blocker, CodeForbidden, o, "You may not write %s: %s. Ask for that right, or use other credentials.",
			o.Ref, words)
	case refusal.Immutable():
		b.report(Blocker, CodeImmutableField, o,
			"%s cannot be changed in place: %s. Undo that change, or %s to delete and create it.",
			o.Ref, words, b.OneOff.HowTo(release.SetRecreate))
	case o.IsCRD() && strings.Contains(refusal.Message, "storedVersions"):
		b.report(Blocker, CodeRejected, o,
			"%s would lose a version in which objects are stored: %s. Migrate them first, or keep that version.", o.Ref, words)
	default:
		b.report(Blocker, CodeRejected, o, "The server refuses %s: %s. Correct the values or the chart.", o.Ref, words)
	}
	return false
}

func (b *builder) reportWarnings(o *ObjectFacts, warnings []string) {
	for _, warning := range warnings {
		b.report(Warning, CodeServerWarning, o, "The server warns of %s: %s.", o.Ref, b.quote(warning))
	}
}

// quote prepares the server's words to stand in a sentence.
func (b *builder) quote(message string) string {
	return strings.TrimRight(b.secrets.Message(brief(message)), ".\n")
}

// dumpedValue matches the whole structs that validation errors quote.
var dumpedValue = regexp.MustCompile(`Invalid value: (?:[\w.]*\{|\[).{80,}?[}\]]: ([a-z` + "`" + `])`)

func brief(message string) string { return dumpedValue.ReplaceAllString(message, "$1") }

func (b *builder) leaveUnverified(subject, cause string) {
	b.noteUnverified("Not tried on the server, because "+cause, subject)
}

func (b *builder) noteUnverified(why, subject string) {
	if b.unverified == nil {
		b.unverified = map[string][]string{}
	}
	if !slices.Contains(b.unverified[why], subject) {
		b.unverified[why] = append(b.unverified[why], subject)
	}
}

func (b *builder) reportUnverified() {
	for _, why := range slices.Sorted(maps.Keys(b.unverified)) {
		b.report(Note, CodeUnverified, nil, "%s: %s.", why, enumerate(b.unverified[why]))
	}
}

// enumerate joins names, and counts those beyond the first few.
func enumerate(names []string) string {
	const shown = 5
	if len(names) > shown+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

// checkSight reports what the plan cannot see of an object, changed or not.
func (b *builder) checkSight(o *ObjectFacts) {
	fields := o.DryRun.UnknownFields
	if len(fields) > 0 && !b.State.KeepsRevision() && !b.Policy.DisableOpenAPIValidation {
		b.report(Warning, CodeUnknownField, o,
			"%s has fields that the server does not know and will drop: %s. Check their spelling and indentation.",
			o.Ref, strings.Join(fields, ", "))
	}
	if o.Unreadable {
		b.leaveUnverified(o.String(), "these credentials may not read it")
	}
}
