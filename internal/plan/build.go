package plan

import (
	"fmt"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// Build decides what happens to each release and object, and what the reviewer
// should know about it. secrets must have learnt from all of the facts.
func Build(context string, facts []*Facts, secrets *mask.Set) *Plan {
	p := &Plan{FormatVersion: FormatVersion, Context: context, Releases: make([]Release, len(facts))}
	AssignWrites(facts) // Even with no prediction, deleting data is a blocker.
	owners, all := indexOwnership(facts), NewSchedule(facts)
	var builders []*builder
	for i, f := range facts {
		b := &builder{
			Facts: f, Action: f.State.Action(), secrets: secrets, ownership: owners, schedule: all, out: &p.Releases[i],
		}
		for _, other := range all.withNeeds(f) {
			b.upstream = append(b.upstream, without(other.Objects, other.LeavesAlone)...)
			b.afterCommand = b.afterCommand || precedesWrites(other, f)
		}
		builders = append(builders, b)
	}
	parallel.Compute(builders, (*builder).build)
	return p
}

// A builder plans one release.
type builder struct {
	*Facts
	Action    Action
	secrets   *mask.Set
	ownership ownership
	schedule  Schedule
	// indexed holds the values' sources, once that is asked.
	indexed *valueSources
	// upstream holds the objects of this release and of those it needs.
	upstream []*ObjectFacts
	// afterCommand says that a command of one of those runs before the release's writes.
	afterCommand bool
	// unverified collects what could not be tried, by the words that say why.
	unverified map[string][]string
	// fields holds the masked changes of each object that has been planned.
	fields map[*ObjectFacts][]Field
	// deleted holds the objects that the release deletes itself, once that is asked.
	deleted map[release.Key]bool
	// reported holds the messages of the findings.
	reported map[string]bool
	out      *Release
}

func (b *builder) build() {
	*b.out = newRelease(b.ID, b.Action)
	b.out.Chart, b.out.Needs = b.Chart, b.Needs
	if b.Action == Deferred {
		b.report(Note, CodeDeferred, nil, "%s. It is planned again once the releases it needs are applied.",
			b.secrets.Text(b.DeferredBy))
	}
	if b.Action.MakesRevision() {
		b.planValues()
		b.planComputed()
		b.planNotes()
		b.checkValues()
		b.checkReferences()
		b.checkKeys()
		b.checkDeadValues()
	}
	if len(b.ValueSources) > 0 { // Even where it is already deployed so.
		b.checkHelmfileSyntax()
	}
	for i, o := range b.Objects {
		b.planObject(i, o)
	}
	for _, hook := range b.Hooks {
		b.planHook(hook)
	}
	b.planCommands()
	b.checkPods()
	b.checkQuotas()
	b.checkServices()
	b.planRevision()
	b.checkCRDs()
	b.checkPodsToRestart()
	b.checkLasting()
	b.checkRecord()
	b.reportUnverified()
	b.planImpact()

	slices.SortStableFunc(b.out.Findings, func(x, y Finding) int {
		return slices.Index(severities, x.Severity) - slices.Index(severities, y.Severity)
	})
	b.out.Blocked = b.out.Count(Blocker) > 0
}

func (b *builder) planRevision() {
	revision := Revision{From: b.Head.Revision, Restores: b.Restores}
	switch action := b.Action; {
	case action.MakesRevision():
		revision.To = revision.From + 1
	case action == None || action == Repair || action == Test:
		revision.To = revision.From
	}
	b.out.Revision = revision
}

func (b *builder) planObject(index int, o *ObjectFacts) {
	b.checkRemovedAPI(o)
	b.checkSight(o)
	b.checkIgnored(o)
	planned := Object{Ref: o.Ref, Index: index, Fields: []Field{}}
	switch {
	case o.Write.HeldBack():
		planned.Action, planned.Reason = Keep, "cannot be undone without a loss"
	case o.Dropped():
		planned.Action, planned.Reason = b.disposal(o)
	case o.Desired == nil:
		return
	default:
		b.checkDuplicates(o)
		planned.Action, planned.Reason = b.arrival(o)
		planned.Drift = b.State.KeepsRevision() && o.Live == nil && o.Role == RoleMember
		planned.Fields = b.objectFields(o)
	}
	switch {
	case planned.Action == "":
		return
	case b.LeavesAlone(o):
		b.reportDrift(o, planned)
		return
	case planned.Action == Recreate:
		planned.Excused = b.checkDryRun(o, o.Replacement)
	case planned.Action != Keep:
		planned.AwaitsKind = b.checkKind(o)
		planned.Excused = b.checkDryRun(o, o.DryRun)
	}
	b.checkTerminating(o, planned.Action)
	planned.AlsoDeletes = b.checkLoss(o)
	b.checkClaims(o, planned.Action)
	if planned.Action != Keep {
		b.checkWorkload(o, planned.Action)
	}
	b.checkRotation(o, planned)
	planned.Name = b.secrets.Name(planned.Name)
	b.out.Objects = append(b.out.Objects, planned)
}

func (b *builder) planHook(hook *ObjectFacts) {
	alsoDeletes := b.checkLoss(hook)
	if hook.Write.HeldBack() {
		return
	}
	b.out.Hooks = append(b.out.Hooks, Hook{
		Kind:        hook.Kind,
		Name:        b.secrets.Name(hook.Name),
		Event:       hook.Event,
		Fields:      b.objectFields(hook),
		Replaces:    hook.Displaced != nil,
		AlsoDeletes: alsoDeletes,
	})
	b.checkKind(hook)
	b.checkSight(hook)
	b.checkDisplaced(hook)
	b.checkDryRun(hook, hook.DryRun)
	b.checkTerminating(hook, Create)
}

// arrival decides how an object that the release wants gets there. It returns
// no action for one that is as it should be.
func (b *builder) arrival(o *ObjectFacts) (ObjectAction, string) {
	adopted := b.checkOwner(o)
	switch {
	case o.Live == nil:
		return Create, ""
	case o.Role == RoleCRD && b.LeavesAlone(o):
		return "", ""
	case b.recreates(o):
		return Recreate, "an immutable field changes"
	case adopted != "":
		return Adopt, adopted
	case len(o.Changes) > 0:
		return Update, ""
	default:
		return "", ""
	}
}

func (b *builder) recreates(o *ObjectFacts) bool {
	allowed := b.Policy.OnImmutable == release.ImmutableRecreate || o.Role == RoleMember && o.wasHook()
	return o.Live != nil && o.DryRun.Refusal.Immutable() && allowed
}

// report adds a finding, about o unless that is nil. Words that are not ours must be
// masked by the caller.
func (b *builder) report(severity Severity, code Code, o *ObjectFacts, format string, args ...any) {
	finding := Finding{Code: code, Severity: severity, Message: b.secrets.Name(fmt.Sprintf(format, args...))}
	if o != nil {
		finding.Object = new(b.maskedRef(o))
	}
	if slices.Contains(b.Policy.Allow, release.Allowance(code)) && severity != Note {
		finding.Severity = severities[slices.Index(severities, severity)+1]
		finding.Allowed = true
	}
	if b.reported == nil {
		b.reported = map[string]bool{}
	}
	if !b.reported[finding.Message] {
		b.reported[finding.Message] = true
		b.out.Findings = append(b.out.Findings, finding)
	}
}

// hasFinding reports whether there is a finding about o with one of the codes.
func (b *builder) hasFinding(o *ObjectFacts, codes ...Code) bool {
	masked := b.maskedRef(o)
	return slices.ContainsFunc(b.out.Findings, func(f Finding) bool {
		return f.Object != nil && *f.Object == masked && slices.Contains(codes, f.Code)
	})
}

func (b *builder) maskedRef(o *ObjectFacts) release.Ref {
	masked := o.Ref
	masked.Name = b.secrets.Name(o.Name)
	return masked
}

// without returns a copy of items, less those to drop.
func without[T any](items []T, drop func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), drop)
}
