package planner

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/engine/merge"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A membership is the objects that a release has or had, and the kinds that they bring.
type membership struct {
	objects []*object
	kinds   kinds
}

func (m *membership) hasChange(matches func(diff.Change) bool) bool {
	return slices.ContainsFunc(m.objects, func(o *object) bool { return slices.ContainsFunc(o.Changes, matches) })
}

// observeDeployed finds out what putting the deployed revision back would do.
func observeDeployed(ctx context.Context, s *subject, d draft) (*membership, error) {
	if d.Policy.Drift == release.DriftIgnore {
		return &membership{kinds: d.kinds}, nil
	}
	return newObserver(s, d, plan.Repair).members(ctx, s.history.Base(), d.crds)
}

// members compares a revision's objects with the stored and the live ones. provided are
// those that the release has without owning them.
func (v observer) members(ctx context.Context, r *helm.Revision, provided []*object) (*membership, error) {
	wanted := r.Members
	if v.action == plan.Uninstall {
		wanted = nil
	}
	// CRDs go first: they decide the scope and the schema of other objects.
	crds := slices.DeleteFunc(v.pair(wanted), func(o *object) bool { return !o.IsCRD() })
	if err := v.allMembers(ctx, crds); err != nil {
		return nil, err
	}
	v.kinds = v.kinds.with(crds)

	var others []*object
	members := v.pair(wanted)
	for i, o := range members {
		if o.IsCRD() {
			members[i], crds = crds[0], crds[1:]
		} else {
			others = append(others, o)
		}
	}
	if err := v.allMembers(ctx, others); err != nil {
		return nil, err
	}
	members, err := v.withoutAliases(ctx, members)
	if err != nil {
		return nil, err
	}
	strays, err := v.strays(ctx, slices.Concat(provided, members))
	return &membership{v.withoutHookedCRDs(r, append(members, strays...)), v.kinds}, err
}

// asMember returns a document's object with the marks of its release.
func (v observer) asMember(document release.Document, at release.Ref) map[string]any {
	object := release.InNamespace(document.Object, at.Namespace).Object
	metadata := object["metadata"].(map[string]any) // Parsing found a name in it.
	for field, marks := range map[string]map[string]any{
		"labels":      {release.ManagedByLabel: "Helm"},
		"annotations": {release.OwnerNameAnnotation: v.goal.Name, release.OwnerNamespaceAnnotation: v.goal.Namespace},
	} {
		if present, isMap := metadata[field].(map[string]any); isMap {
			maps.Copy(present, marks)
			// Helm reads these as maps of strings, in which a null is empty.
			for key, value := range present {
				present[key] = cmp.Or(value, any(""))
			}
		} else if metadata[field] == nil {
			metadata[field] = marks
		}
	}
	return object
}

// pair pairs the wanted documents with the stored ones. Those that are
// dropped come last, in reverse.
func (v observer) pair(wanted []release.Document) []*object {
	var members []*object
	byKey := map[release.Key]*object{}
	find := func(document release.Document) *object {
		ref := v.kinds.locate(document.Ref)
		if byKey[ref.Key()] == nil {
			byKey[ref.Key()] = &object{ObjectFacts: plan.ObjectFacts{Ref: ref}, ignored: v.options.Ignored(ref)}
			members = append(members, byKey[ref.Key()])
		}
		return byKey[ref.Key()]
	}
	for _, document := range wanted {
		o := find(document)
		o.rendered, o.Desired = document.Object, v.asMember(document, o.Ref)
		o.Templates, o.Generated = append(o.Templates, document.Template), v.generated[document.Ref]
	}
	for _, stored := range v.history.Recent {
		inRevision := map[*object]bool{}
		for _, document := range slices.Backward(stored.Members) {
			o := find(document)
			if inRevision[o] { // Of duplicates, the last counts.
				continue
			}
			inRevision[o] = true
			o.versions = append(o.versions, v.asMember(document, o.Ref))
			o.Stored, o.Tentative = o.versions[0], stored.Status.Pending() || stored.Status == release.Failed
			if !v.cluster.APIs().Serves(document.Ref) {
				o.RemovedAPI = document.APIVersion
			}
		}
	}
	return members
}

var ownerMark = diff.Fields("metadata", "annotations", release.OwnerNameAnnotation)

// strays finds the objects of revisions that did not succeed and were then
// trimmed from the history. Only their marks still lead to the release.
func (v observer) strays(ctx context.Context, members []*object) ([]*object, error) {
	since, trimmed := v.history.TrimmedSince()
	if !trimmed || v.goal.undoes != nil {
		return nil, nil
	}
	found, err := v.cluster.Inventory(ctx, plan.Search{}, plan.Search{Namespace: v.goal.Namespace})
	if err != nil {
		return nil, err
	}
	known := map[types.UID]bool{}
	for _, o := range members {
		known[o.uid] = true
	}
	var strays []*object
	for _, item := range found.Items {
		// Controllers copy the marks to what they make, and some charts to their hooks.
		member := item.Release == v.goal.ID && len(item.Owners) == 0 && !item.IsHook
		if member && !item.Created.Before(since) && !known[item.UID] {
			known[item.UID] = true
			strays = append(strays, &object{ObjectFacts: plan.ObjectFacts{Ref: item.Ref, Stray: true, Tentative: true}})
		}
	}
	err = v.all(ctx, strays)
	return slices.DeleteFunc(strays, func(o *object) bool {
		return release.Terminating(o.Live) || merge.Input{Live: o.Live}.Manager(ownerMark) != release.FieldManager
	}), err
}

// withoutAliases leaves out the dropped members that are wanted ones under another API
// group's name. Deleting the one would delete the other.
func (v observer) withoutAliases(ctx context.Context, members []*object) ([]*object, error) {
	wanted := map[types.UID]*object{}
	for _, o := range members {
		if o.Desired != nil && o.uid != "" {
			wanted[o.uid] = o
		}
	}
	var moved []*object
	members = slices.DeleteFunc(members, func(alias *object) bool {
		o := wanted[alias.uid]
		if o == nil || alias.Desired != nil {
			return false
		}
		if o.Stored == nil {
			o.versions, o.Stored, o.Tentative = alias.versions, alias.Stored, alias.Tentative
			moved = append(moved, o)
		}
		return true
	})
	return members, v.all(ctx, moved)
}
