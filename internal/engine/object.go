package engine

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/engine/merge"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// An object is the facts of one object, with what its write will need.
type object struct {
	plan.ObjectFacts
	// rendered is Desired as the chart wrote it.
	rendered map[string]any
	// versions holds it as of each recent revision, newest first.
	versions []map[string]any
	ignored  []diff.Path
	// merged is nil unless it is both live and desired.
	merged *merge.Result
	// uid identifies the live object, even one that is being deleted.
	uid string
	// newSchema says that this plan creates or changes the object's CRD.
	newSchema bool
	// replace says that an update overwrites it whole, or that a hook deletes its predecessor.
	replace bool
}

func factsOf(objects []*object) []*plan.ObjectFacts {
	facts := make([]*plan.ObjectFacts, len(objects))
	for i, o := range objects {
		facts[i] = &o.ObjectFacts
	}
	return facts
}

// future returns the object as it will be sent.
func (o *object) future() map[string]any {
	if o.merged != nil {
		return o.merged.Object
	}
	return o.Desired
}

// locate returns ref with the namespace that its object will be in.
func (p *planner) locate(ref release.Ref) release.Ref {
	namespaced, served := p.cluster.APIs().Scope(ref)
	if !served {
		namespaced = true
		if versions := p.cluster.APIs().ServedAs(ref); len(versions) > 0 {
			namespaced, _ = p.cluster.APIs().Scope(release.Ref{APIVersion: versions[0], Kind: ref.Kind})
		} else if definition, defined := p.definitionOf(ref); defined {
			namespaced = definition.Namespaced
		}
	}
	return placed(ref, namespaced, p.facts.Namespace)
}

func placed(ref release.Ref, namespaced bool, releaseNamespace string) release.Ref {
	ref.Namespace = cmp.Or(ref.Namespace, releaseNamespace)
	if !namespaced {
		ref.Namespace = ""
	}
	return ref
}

// asMember returns a document's object with the marks of its release.
func (p *planner) asMember(document helm.Document, at release.Ref) map[string]any {
	object := release.InNamespace(document.Object, at.Namespace).Object
	metadata := object["metadata"].(map[string]any) // Parsing found a name in it.
	for field, marks := range map[string]map[string]any{
		"labels":      {release.ManagedByLabel: "Helm"},
		"annotations": {release.OwnerNameAnnotation: p.facts.Name, release.OwnerNamespaceAnnotation: p.facts.Namespace},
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

// collectMembers pairs the wanted documents with the stored ones. Those that are
// dropped come last, in reverse.
func (p *planner) collectMembers(wanted []helm.Document) []*object {
	var members []*object
	byKey := map[release.Key]*object{}
	find := func(document helm.Document) *object {
		ref := p.locate(document.Ref)
		if byKey[ref.Key()] == nil {
			byKey[ref.Key()] = &object{ObjectFacts: plan.ObjectFacts{Ref: ref}, ignored: p.goal.Ignored(ref)}
			members = append(members, byKey[ref.Key()])
		}
		return byKey[ref.Key()]
	}
	for _, document := range wanted {
		o := find(document)
		o.rendered, o.Desired = document.Object, p.asMember(document, o.Ref)
		o.Templates, o.Generated = append(o.Templates, document.Template), p.generated[document.Ref]
	}
	for i, stored := range p.stored {
		status := p.history.Recent[i].Info.Status
		inRevision := map[*object]bool{}
		for _, document := range slices.Backward(stored.members) {
			o := find(document)
			if inRevision[o] { // Of duplicates, the last counts.
				continue
			}
			inRevision[o] = true
			o.versions = append(o.versions, p.asMember(document, o.Ref))
			o.Stored, o.Tentative = o.versions[0], status.IsPending() || status == plan.StatusFailed
			if !p.cluster.APIs().Serves(document.Ref) {
				o.RemovedAPI = document.APIVersion
			}
		}
	}
	return members
}

// addition returns the changes that show a new object, less what its Ref tells.
func addition(rendered map[string]any) []diff.Change {
	shown := runtime.DeepCopyJSON(rendered)
	diff.DropNulls(shown)
	for _, path := range [][]string{{"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "namespace"}} {
		unstructured.RemoveNestedField(shown, path...)
	}
	if metadata, _ := shown["metadata"].(map[string]any); len(metadata) == 0 {
		delete(shown, "metadata")
	}
	return diff.Trees(nil, shown)
}
