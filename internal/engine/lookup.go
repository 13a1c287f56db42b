package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/release"

	helmrelease "helm.sh/helm/v3/pkg/release"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

// lookups answer a release's questions about the cluster as it will be once its
// needs are applied. Each answer is kept, so that all renders see one world.
type lookups struct {
	planner *planner
	read    func(query release.Ref) (map[string]any, error)

	answers map[release.Ref]map[string]any
	// seen holds the queries of the real render, as opposed to a probe's.
	seen map[release.Ref]bool
	// templated holds those that a template made, which may read more than data.
	templated map[release.Ref]bool
	// foreseen holds the queries that a need's plan answered, and unknowable
	// those whose answer depends on what the server makes of a need's writes.
	foreseen, unknowable map[release.Ref]release.ID
}

func (p *planner) newLookups(ctx context.Context) *lookups {
	ctx = context.WithoutCancel(ctx) // Trace renders again once planning is over.
	return &lookups{
		planner: p,
		read:    func(query release.Ref) (map[string]any, error) { return p.read(ctx, query) },
		answers: map[release.Ref]map[string]any{}, seen: map[release.Ref]bool{}, templated: map[release.Ref]bool{},
		foreseen: map[release.Ref]release.ID{}, unknowable: map[release.Ref]release.ID{},
	}
}

// fork returns lookups that see the same world, and whose queries are their own.
func (l *lookups) fork() *lookups {
	forked := *l
	forked.seen, forked.templated = maps.Clone(l.seen), maps.Clone(l.templated)
	return &forked
}

// read returns an object, or a list if the query has no name.
func (e *Engine) read(ctx context.Context, query release.Ref) (map[string]any, error) {
	if query.Name == "" {
		return e.cluster.List(ctx, query)
	}
	return e.cluster.Get(ctx, query)
}

func (l *lookups) scoped(query release.Ref) release.Ref {
	if namespaced, served := l.planner.cluster.APIs().Scope(query); served && !namespaced {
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
	found, err := l.foresee(query)
	if err != nil {
		return nil, err
	}
	if query.Is("", "Secret") {
		for _, secret := range append(itemsOf(found), found) {
			l.planner.config.Secrets.AddObject(secret)
		}
	}
	l.answers[query] = found
	return found, nil
}

func (l *lookups) foresee(query release.Ref) (map[string]any, error) {
	for _, need := range l.planner.needs {
		for _, o := range need.objects() {
			if !need.touches(o) || !matches(query, o.Ref) {
				continue
			}
			// Only plain data is sure to be stored as it is sent.
			if query.Name != "" && o.Writes() && o.Is("", "Secret", "ConfigMap") {
				l.foreseen[query] = need.facts.ID
				return withUnknownMetadata(o.future()), nil
			}
			l.unknowable[query] = need.facts.ID
		}
	}
	switch {
	case l.planner.cluster.APIs().Serves(query):
		return l.read(query)
	case slices.Contains(l.planner.futureAPIs(), query.APIVersion):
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
	metadata["uid"], metadata["creationTimestamp"] = cmp.Or(metadata["uid"], any(unknownMetadata)), cmp.Or(metadata["creationTimestamp"], any(unknownMetadata))
	return object
}

// doubtOver says why a render cannot be trusted, if it used what is not known yet.
func (l *lookups) doubtOver(r *helm.Output) string {
	for _, query := range l.queries() {
		if need, foreseen := l.foreseen[query]; foreseen && r != nil && (strings.Contains(r.Manifest, unknownMetadata) ||
			slices.ContainsFunc(r.Hooks, func(hook *helmrelease.Hook) bool { return strings.Contains(hook.Manifest, unknownMetadata) })) {
			return fmt.Sprintf("It reads the metadata of %s, which %s will change", query, need)
		}
	}
	return ""
}

func matches(query, object release.Ref) bool {
	return object.Is(query.Group(), query.Kind) &&
		(query.Namespace == "" || query.Namespace == object.Namespace) && (query.Name == "" || query.Name == object.Name)
}

// hiding returns a Lookup that does not find the given objects.
func (l *lookups) hiding(hidden map[release.Key]bool) helm.Lookup {
	return func(query release.Ref) (map[string]any, error) {
		found, err := l.answer(query)
		if hidden[l.scoped(query).Key()] {
			return nil, err
		}
		return withoutItems(found, func(item map[string]any) bool { return hidden[release.RefOf(item).Key()] }), err
	}
}

// doubt says why the render cannot be trusted until the needs are applied.
func (l *lookups) doubt(own map[release.Key]bool, renderFailed bool) string {
	for _, query := range l.queries() {
		what := cmp.Or(query.Name, "list")
		if need, unknowable := l.unknowable[query]; unknowable {
			return fmt.Sprintf("It reads %s %s, which %s will change", query.Kind, what, need)
		}
		if own[query.Key()] || l.answers[query] != nil && (query.Name != "" || len(itemsOf(l.answers[query])) > 0) {
			continue
		}
		// A hook or a controller may make what no manifest shows.
		for _, need := range l.planner.needs {
			if need.facts.Action == plan.Install || renderFailed && need.changing() {
				return fmt.Sprintf("It reads %s %s, which %s may bring about", query.Kind, what, need.facts.ID)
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
		return cmp.Or(cmp.Compare(a.APIVersion, b.APIVersion), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
}
