package planner

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/engine/target"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// lookups answer a release's questions about the cluster as it will be once its
// needs are applied. Each answer is kept, so that all renders see one world.
type lookups struct {
	*subject
	kinds kinds
	read  func(query release.Ref) (map[string]any, error)

	answers map[release.Ref]map[string]any
	// seen holds the queries of the real render, as opposed to a probe's.
	seen map[release.Ref]bool
	// templated holds those that a template made, which may read more than data.
	templated map[release.Ref]bool
	// foreseen holds the queries that a need's plan answered, and unknowable
	// those whose answer depends on what the server makes of a need's writes.
	foreseen, unknowable map[release.Ref]release.ID
}

func newLookups(ctx context.Context, s *subject, k kinds) *lookups {
	ctx = context.WithoutCancel(ctx) // Trace renders again once planning is over.
	return &lookups{
		subject:    s,
		kinds:      k,
		read:       func(query release.Ref) (map[string]any, error) { return s.cluster.Read(ctx, query) },
		answers:    map[release.Ref]map[string]any{},
		seen:       map[release.Ref]bool{},
		templated:  map[release.Ref]bool{},
		foreseen:   map[release.Ref]release.ID{},
		unknowable: map[release.Ref]release.ID{},
	}
}

// fork returns lookups that see the same world, and whose queries are their own.
func (l *lookups) fork() *lookups {
	forked := *l
	forked.seen, forked.templated = maps.Clone(l.seen), maps.Clone(l.templated)
	return &forked
}

func (l *lookups) scoped(query release.Ref) release.Ref {
	if namespaced, served := l.cluster.APIs().Scope(query); served && !namespaced {
		query.Namespace = ""
	}
	return query
}

// record is the real render's Lookup.
func (l *lookups) record(query release.Ref) (map[string]any, error) {
	l.templated[l.scoped(query)] = true
	return l.recordData(query)
}

// recordData is the Lookup of values that come from the cluster.
func (l *lookups) recordData(query release.Ref) (map[string]any, error) {
	l.seen[l.scoped(query)] = true
	return l.answer(query)
}

func (l *lookups) answer(query release.Ref) (map[string]any, error) {
	query = l.scoped(query)
	found, asked := l.answers[query]
	if asked {
		return found, nil
	}
	found, err := l.predict(query)
	if err != nil {
		return nil, err
	}
	if query.Is("", "Secret") {
		for _, secret := range append(release.Items(found), found) {
			l.cluster.Secrets.AddObject(secret)
		}
	}
	l.answers[query] = found
	return found, nil
}

func (l *lookups) predict(query release.Ref) (map[string]any, error) {
	for _, need := range l.needs {
		for _, o := range need.objects() {
			if !need.touches(o) || !query.Selects(o.Ref) {
				continue
			}
			// Only plain data is sure to be stored as it is sent.
			if query.Name != "" && o.Writes() && o.Is("", "Secret", "ConfigMap") {
				l.foreseen[query] = need.ID
				return withUnknownMetadata(o.future()), nil
			}
			l.unknowable[query] = need.ID
		}
	}
	switch {
	case l.cluster.APIs().Serves(query):
		return l.read(query)
	case slices.Contains(l.kinds.futureAPIs(), query.APIVersion):
		return nil, nil
	default:
		return nil, fmt.Errorf("the cluster has no API %s", query.APIVersion)
	}
}

// unknownMetadata stands in for what the server will set in a foreseen object.
const unknownMetadata = "not-known-until-applied"

func withUnknownMetadata(object map[string]any) map[string]any {
	object = release.InNamespace(object, release.RefOf(object).Namespace).Object
	metadata := object["metadata"].(map[string]any)
	metadata["resourceVersion"] = unknownMetadata
	for _, field := range []string{"uid", "creationTimestamp"} {
		metadata[field] = cmp.Or(metadata[field], any(unknownMetadata))
	}
	return object
}

// whyIncomplete says why a render cannot be trusted, if it used what is not known yet.
func (l *lookups) whyIncomplete(r *helm.Output) string {
	for _, query := range l.queries() {
		need, foreseen := l.foreseen[query]
		if foreseen && r != nil && strings.Contains(helm.Manifests(r.Record), unknownMetadata) {
			return fmt.Sprintf("It reads the metadata of %s, which %s will change", query, need)
		}
	}
	return ""
}

// hiding returns a Lookup that does not find the given objects.
func (l *lookups) hiding(hidden sets.Set[release.Key]) helm.Lookup {
	return func(query release.Ref) (map[string]any, error) {
		found, err := l.answer(query)
		if hidden.Has(l.scoped(query).Key()) {
			return nil, err
		}
		return release.WithoutItems(found, func(item map[string]any) bool {
			return hidden.Has(release.RefOf(item).Key())
		}), err
	}
}

// whyDeferred says why the render cannot be trusted until the needs are applied.
func (l *lookups) whyDeferred(own sets.Set[release.Key], renderFailed bool) string {
	for _, query := range l.queries() {
		what := cmp.Or(query.Name, "list")
		if need, unknowable := l.unknowable[query]; unknowable {
			return fmt.Sprintf("It reads %s %s, which %s will change", query.Kind, what, need)
		}
		if own.Has(query.Key()) || l.answers[query] != nil && (query.Name != "" || len(release.Items(l.answers[query])) > 0) {
			continue
		}
		// A hook or a controller may make what no manifest shows.
		for _, need := range l.needs {
			if need.State == plan.Missing || renderFailed && need.changes() {
				return fmt.Sprintf("It reads %s %s, which %s may bring about", query.Kind, what, need.ID)
			}
		}
	}
	return ""
}

// ofTemplates returns the queries that templates made.
func (l *lookups) ofTemplates() []release.Ref {
	return slices.DeleteFunc(l.queries(), func(query release.Ref) bool { return !l.templated[query] })
}

func (l *lookups) queries() []release.Ref {
	return slices.SortedFunc(maps.Keys(l.seen), func(a, b release.Ref) int {
		return cmp.Or(
			cmp.Compare(a.APIVersion, b.APIVersion),
			cmp.Compare(a.Kind, b.Kind),
			cmp.Compare(a.Namespace, b.Namespace),
			cmp.Compare(a.Name, b.Name),
		)
	})
}

func (l *lookups) inputs(own sets.Set[release.Key]) []target.Input {
	var inputs []target.Input
	for _, query := range l.queries() {
		if !own.Has(query.Key()) {
			input := target.NewInput(l.goal.ID, query, l.answers[query])
			_, input.Foreseen = l.foreseen[query]
			if !l.templated[query] {
				input.Content = ""
			}
			inputs = append(inputs, input)
		}
	}
	return inputs
}

// ownSecrets returns the names of the release's own Secrets that the render read.
func (l *lookups) ownSecrets(own sets.Set[release.Key]) []string {
	var names []string
	for _, query := range l.queries() {
		if own.Has(query.Key()) && query.Is("", "Secret") {
			names = append(names, query.Name)
		}
	}
	return names
}
