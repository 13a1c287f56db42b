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
	refusal := result.Refusal
	if refusal == nil {
		return false
	}
	if cause := b.excuse(o, refusal); cause != "" {
		b.leaveUnverified(o.String(), cause)
		return !b.readOnly()
	}
	words := strings.TrimRight(b.secrets.Message(brief(refusal.Message)), ".")
	switch {
	case refusal.Unauthorized():
		b.report(Blocker, CodeForbidden, o, "You may not write %s: %s. Ask for that right, or use other credentials.",
			o.Ref, words)
	case refusal.Immutable():
		b.report(Blocker, CodeImmutableField, o,
			"%s cannot be changed in place: %s. Undo that change, or set onImmutable: recreate to delete and create it.",
			o.Ref, words)
	case o.IsCRD() && strings.Contains(refusal.Message, "storedVersions"):
		b.report(Blocker, CodeRejected, o,
			"%s would lose a version in which objects are stored: %s. Migrate them first, or keep that version.", o.Ref, words)
	default:
		b.report(Blocker, CodeRejected, o, "The server refuses %s: %s. Correct the values or the chart.", o.Ref, words)
	}
	return false
}

// dumpedValue matches the whole structs that validation errors quote.
var dumpedValue = regexp.MustCompile(`Invalid value: (?:[\w.]*\{|\[).{80,}?[}\]]: ([a-z` + "`" + `])`)

func brief(message string) string { return dumpedValue.ReplaceAllString(message, "$1") }

func (b *builder) leaveUnverified(subject, cause string) {
	if b.unverified == nil {
		b.unverified = map[string][]string{}
	}
	if !slices.Contains(b.unverified[cause], subject) {
		b.unverified[cause] = append(b.unverified[cause], subject)
	}
}

func (b *builder) reportUnverified() {
	for _, cause := range slices.Sorted(maps.Keys(b.unverified)) {
		b.report(Note, CodeUnverified, nil, "Not tried on the server, because %s: %s.", cause, enumerate(b.unverified[cause]))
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
