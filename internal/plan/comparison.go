package plan

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
	"github.com/kubectlrelease/kubectl-release/internal/plan/notes"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A Side is one of the two things that are compared.
type Side struct {
	// Name is as the user would write it, such as env:prod.
	Name     string
	Releases []*Snapshot
	// Namespaces are those that its manifest declares.
	Namespaces map[string]release.Namespace
}

// Comparison returns the masked changes that lead from one side to the other, in the form of a plan.
// With acrossNamespaces, releases of the same name are the same, as in two environments.
func Comparison(from, to Side, acrossNamespaces bool, secrets *mask.Set) *Plan {
	var all []*comparison
	for _, pair := range pairReleases(from.Releases, to.Releases, acrossNamespaces) {
		c := newComparison(pair[0], pair[1])
		c.RegisterSecrets(secrets) // One release's secret may be in another's objects.
		all = append(all, c)
	}
	addNamespaces(all, from.Namespaces, to.Namespaces)
	p := &Plan{FormatVersion: FormatVersion, From: from.Name, To: to.Name, Releases: []Release{}}
	for _, c := range all {
		p.Releases = append(p.Releases, c.build(secrets))
	}
	return p
}

// pairReleases returns each release with its counterpart, which is nil if the other side has none.
func pairReleases(from, to []*Snapshot, acrossNamespaces bool) [][2]*Snapshot {
	pairs, free := make([][2]*Snapshot, len(to)), slices.Clone(from)
	for _, same := range []func(a, b *Snapshot) bool{
		func(a, b *Snapshot) bool { return a.ID == b.ID },
		func(a, b *Snapshot) bool { return acrossNamespaces && a.Name == b.Name },
	} {
		for i, newer := range to {
			pairs[i][1] = newer
			n := slices.IndexFunc(free, func(older *Snapshot) bool { return same(older, newer) })
			if n >= 0 && pairs[i][0] == nil {
				pairs[i][0] = free[n]
				free = slices.Delete(free, n, n+1)
			}
		}
	}
	for _, gone := range free {
		pairs = append(pairs, [2]*Snapshot{gone, nil})
	}
	return pairs
}

// A comparison is that of one release. A side that lacks it has an empty snapshot.
type comparison struct {
	Facts
	from, to *Snapshot
	action   Action
}

func newComparison(from, to *Snapshot) *comparison {
	c := &comparison{from: from, to: to, action: Upgrade}
	switch {
	case from == nil:
		c.from, c.action, c.Chart = &Snapshot{ID: to.ID}, Install, ChartChange(nil, &to.Revision)
	case to == nil:
		c.to, c.action, c.Chart = &Snapshot{ID: from.ID}, Uninstall, ChartChange(&from.Revision, nil)
	default:
		c.Chart = ChartChange(&from.Revision, &to.Revision)
	}
	c.ID, c.Sensitive = c.to.ID, slices.Concat(c.from.Sensitive, c.to.Sensitive)
	c.OldValues, c.NewValues, c.ValueSources = c.from.Values, c.to.Values, c.to.Sources
	c.Defaults = Defaults{Old: c.from.Defaults, New: c.to.Defaults}
	c.ChartNotes = func() notes.Sources { return c.to.ChartNotes }
	c.pairObjects()
	return c
}

// rendered reports whether both sides are renders, which have the same draw of chance. A record has another.
func (c *comparison) rendered() bool { return c.from.Number+c.to.Number == 0 }

func (c *comparison) pairObjects() {
	older, newer := c.from.portable(), c.to.portable()
	before, after := Counterparts(newer, older), Counterparts(older, newer)
	for i, written := range c.to.Documents() {
		o := Compared(newer[i], before[i])
		o.Ref = written.Ref
		o.Sensitive = slices.Concat(c.from.SensitiveFields[o.Ref], c.to.SensitiveFields[o.Ref])
		o.Generated = slices.Concat(c.to.Generated[o.Ref], c.from.Generated[o.Ref])
		if o.Stored != nil && !c.rendered() {
			o.Changes = Unexplained(o.Changes, o.Generated)
		}
		c.Objects = append(c.Objects, o)
	}
	for i, written := range c.from.Documents() {
		if after[i] == nil {
			c.Objects = append(c.Objects, &ObjectFacts{Ref: written.Ref, Stored: written.Object})
		}
	}
}

func (c *comparison) build(secrets *mask.Set) Release {
	if err := cmp.Or(c.to.Err, c.from.Err); err != nil {
		return Unplanned(c.ID, secrets.Error(err))
	}
	out := newRelease(c.ID, c.action)
	out.Chart, out.Revision = c.Chart, Revision{From: c.from.Number, To: c.to.Number}
	if c.from.Namespace != c.Namespace {
		out.FromNamespace = c.from.Namespace
	}
	b := builder{Facts: &c.Facts, secrets: secrets, out: &out}
	if c.action != Uninstall {
		b.planValues()
		b.planComputed()
		b.planNotes()
	}
	for _, o := range c.Objects {
		if changed, differs := b.comparedObject(o); differs {
			if c.rendered() {
				showBesideChance(changed.Fields, o, secrets)
			}
			out.Objects = append(out.Objects, changed)
		}
	}
	sameChart := c.from.Chart == c.to.Chart && c.from.Helm == c.to.Helm
	if c.action == Upgrade && sameChart && len(out.Values)+len(out.Objects) == 0 {
		out.Action = None
	}
	out.Impact = c.impact(&b)
	for _, input := range sets.List(sets.New(c.from.LeftOut...).Insert(c.to.LeftOut...)) {
		out.LeftOut = append(out.LeftOut, secrets.Name(input))
	}
	return out
}

// LeftOut returns the inputs that a comparison had to do without, each once.
func (p *Plan) LeftOut() []string {
	all := sets.New[string]()
	for _, r := range p.Releases {
		all.Insert(r.LeftOut...)
	}
	return sets.List(all)
}

func (b *builder) comparedObject(o *ObjectFacts) (changed Object, differs bool) {
	changed = Object{Ref: b.maskedRef(o), Action: Update, Fields: b.objectFields(o)}
	switch {
	case o.Stored == nil:
		changed.Action = Create
	case o.Desired == nil:
		changed.Action = Delete
	case len(o.Changes) == 0:
		return changed, false
	case release.RefOf(o.Stored).Key() != release.RefOf(o.Desired).Key():
		changed.Action, changed.Reason = Recreate, "it is another object of the same template"
	}
	return changed, true
}
