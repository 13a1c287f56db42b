// Package impact says what a change to a release's objects means, in a few lines. Its rules are pure,
// and read objects without types, so that one which the server would refuse is still understood.
package impact

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A Topic is what an item is about.
type Topic string

// The topics.
const (
	Rights     Topic = "rights"
	Exposure   Topic = "exposure"
	Privileges Topic = "privileges"
	CRDs       Topic = "crds"
	Downtime   Topic = "downtime"
	Replicas   Topic = "replicas"
	Resources  Topic = "resources"
	Restarts   Topic = "restarts"
)

// Topics lists every topic, in the order of items that weigh the same.
var Topics = []Topic{Rights, Privileges, Exposure, CRDs, Downtime, Replicas, Resources, Restarts}

// A Release is what the rules look at.
type Release struct {
	Namespace string
	// FormerNamespace is set if the objects were in another before, which is then no change.
	FormerNamespace string
	// Install leaves out what nearly every new release has.
	Install bool
	// Objects must include those that stay as they are: a binding may, while its role changes.
	Objects []Object
}

// An Object is one object before and after. Either side is nil where it does not exist.
type Object struct {
	release.Ref
	Before, After map[string]any
	// Hook marks what is only there while hooks run. It counts for rights, privileges and what it exposes.
	Hook bool
	// NewTemplate says that a workload's pod template changes.
	NewTemplate bool
	// Replaced says that all of its pods are deleted at once, whatever its strategy.
	Replaced bool
}

// An Item is one line of impact. It is masked.
type Item struct {
	Topic Topic
	// Warning marks what is gained, widened or lost for good.
	Warning bool
	Message string
	// Object and Path lead to the change behind it, or to the first if there are several.
	Object *release.Ref
	Path   diff.Path
}

// Of returns the impact of a release, most serious first.
func Of(r Release, secrets *mask.Set) []Item {
	a := &analysis{Release: r, secrets: secrets, merged: map[statement]*line{}, budget: maxSteps}
	a.pairs = pairsOf(r)
	a.pods = [2]*podIndex{indexPods(a.pairs, before), indexPods(a.pairs, after)}
	for _, rule := range []func(){
		a.rights, a.privileges, a.services, a.podPorts, a.routes, a.networkPolicies, a.webhooks, a.apiServices,
		a.verification, a.crds, a.downtime, a.replicas, a.resources, a.restarts, a.operatedRestarts,
	} {
		rule()
	}
	slices.SortStableFunc(a.lines, func(x, y *line) int {
		return cmp.Or(cmp.Compare(y.weight, x.weight), slices.Index(Topics, x.topic)-slices.Index(Topics, y.topic))
	})
	var items []Item
	for _, l := range a.lines {
		items = append(items, a.item(l))
	}
	return items
}

// An analysis collects the lines of one release.
type analysis struct {
	Release
	secrets *mask.Set
	pairs   []*pair
	pods    [2]*podIndex
	lines   []*line
	merged  map[statement]*line
	budget  int
}

// maxSteps bounds the work on lists that multiply, such as a rule's verbs and resources. It is far
// above what public charts take.
const maxSteps = 200_000

// afford takes the product of some lengths from the budget, if that much is left.
func (a *analysis) afford(lengths ...int) bool {
	steps := 1
	for _, n := range lengths {
		steps = min(steps*n, maxSteps+1)
	}
	if steps > a.budget {
		return false
	}
	a.budget -= steps
	return true
}

// tooLarge stands in for what a rule could not afford to work out.
func (a *analysis) tooLarge(topic Topic, p *pair) {
	a.say(statement{topic, grave, "has", "too many rules to sum up: read the diff"}, p, nil)
}

// A weight orders the lines. Those from gain up are warnings.
type weight int

const (
	minor weight = iota
	notable
	gain
	grave
)

// A statement is a sentence without its subject. Subjects with the same statement share a line.
type statement struct {
	topic  Topic
	weight weight
	// verb is in the singular, as in "no longer serves". Nothing in rest depends on the number of subjects.
	verb, rest string
}

type line struct {
	statement
	subjects []subject
	object   *release.Ref
	path     diff.Path
}

// say makes a statement of an object.
func (a *analysis) say(c statement, p *pair, path diff.Path) { a.sayOf(p.subject(), c, p, path) }

// sayOf makes a statement of a subject, because of the change to an object, which may be nil.
func (a *analysis) sayOf(who subject, c statement, cause *pair, path diff.Path) {
	l := a.merged[c]
	if l == nil {
		l = &line{statement: c}
		if cause != nil {
			l.object, l.path = &cause.Ref, path
		}
		a.merged[c], a.lines = l, append(a.lines, l)
	}
	l.subjects = append(l.subjects, who)
}

// state adds a whole sentence.
func (a *analysis) state(topic Topic, w weight, sentence string, cause *pair, path diff.Path) {
	a.sayOf(subject{}, statement{topic: topic, weight: w, rest: sentence}, cause, path)
}

func (a *analysis) item(l *line) Item {
	message := l.rest
	if l.verb != "" {
		subjects := unique(l.subjects)
		message = a.naming(subjects, l.weight < gain) + " " + conjugate(l.verb, len(subjects))
		if !strings.HasPrefix(l.rest, ":") {
			message += " "
		}
		message += l.rest
	}
	breaks := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	message = strings.Join(strings.FieldsFunc(a.secrets.Name(message), breaks), " ")
	item := Item{Topic: l.topic, Warning: l.weight >= gain, Message: message + "."}
	if l.object != nil {
		item.Object = new(*l.object)
		item.Object.Name = a.secrets.Name(l.object.Name)
	}
	for _, step := range l.path {
		step.Field, step.Name = a.secrets.Name(step.Field), a.secrets.Name(step.Name)
		item.Path = append(item.Path, step)
	}
	return item
}
