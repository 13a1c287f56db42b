package plan

import (
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A Search names objects to list.
type Search struct {
	// Kind is of the core group. Without one, the search is for all kinds but
	// those that are always replaceable, and the pods of the whole cluster.
	Kind string
	// Namespace is empty for the whole cluster.
	Namespace string
}

// ClaimsIn returns the search for a namespace's claims.
func ClaimsIn(namespace string) Search { return Search{claimKind, namespace} }

// PodsIn returns the search for a namespace's pods.
func PodsIn(namespace string) Search { return Search{"Pod", namespace} }

var replaceableKinds = []string{"Event", "Endpoints", "EndpointSlice", "ControllerRevision"}

// Covers reports whether the search is for a kind.
func (s Search) Covers(kind release.Ref) bool {
	if s.Kind != "" {
		return kind.Is("", s.Kind)
	}
	return !isBuiltIn(kind, replaceableKinds...) && (s.Namespace != "" || !kind.Is("", "Pod"))
}

// isBuiltIn tells Kubernetes' own kinds from custom ones of the same name.
func isBuiltIn(r release.Ref, kinds ...string) bool {
	return slices.Contains(kinds, r.Kind) && inReservedGroup(r)
}

// An Inventory is what some searches found.
type Inventory struct {
	Items []Item
	// Unlisted holds the kinds that could not be listed, each with the namespace
	// in which it was tried and no name.
	Unlisted []release.Ref
	// VolumesUnlisted says that the volumes of its claims are not among Items.
	VolumesUnlisted bool
}

// JoinInventories returns one inventory of all that the parts hold.
func JoinInventories(parts []Inventory) Inventory {
	var all Inventory
	for _, part := range parts {
		all.Items = append(all.Items, part.Items...)
		all.Unlisted = append(all.Unlisted, part.Unlisted...)
		all.VolumesUnlisted = all.VolumesUnlisted || part.VolumesUnlisted
	}
	return all
}

// An Item is a live object, as far as its metadata tells.
type Item struct {
	release.Ref
	UID types.UID
	// Resource is its kind as a CRD is named: plural.group.
	Resource    string
	Created     time.Time
	Terminating bool
	// Owners are those whose deletion takes it along. They include a volume's
	// claim if it is deleted with that, and a token's account.
	Owners []metav1.OwnerReference
	// Release is the one that it says it belongs to.
	Release release.ID
	// IsHook says that it is marked as one.
	IsHook bool
	// RecordOf is the release whose revision it stores, if it is a record.
	RecordOf release.ID
}

// NewItem describes an object of a kind.
func NewItem(kind release.Ref, resource string, object metav1.Object) Item {
	kind.Namespace, kind.Name = object.GetNamespace(), object.GetName()
	annotations := object.GetAnnotations()
	item := Item{
		Ref:         kind,
		UID:         object.GetUID(),
		Resource:    resource,
		Created:     object.GetCreationTimestamp().Time,
		Terminating: object.GetDeletionTimestamp() != nil,
		Owners:      append(object.GetOwnerReferences(), tokenOwner(kind, annotations)...),
		IsHook:      annotations[release.HookAnnotation] != "",
		Release: release.ID{
			Name:      annotations[release.OwnerNameAnnotation],
			Namespace: annotations[release.OwnerNamespaceAnnotation],
		},
	}
	if labels := object.GetLabels(); labels["owner"] == "helm" && kind.Is("", "Secret", "ConfigMap") {
		item.RecordOf = release.ID{Name: labels["name"], Namespace: kind.Namespace}
	}
	return item
}

// controller returns the owner that manages the item, or nil.
func (i Item) controller() *metav1.OwnerReference {
	for _, owner := range i.Owners {
		if owner.Controller != nil && *owner.Controller {
			return &owner
		}
	}
	return nil
}

// replaceable reports whether Kubernetes makes and deletes the item as a matter
// of course, so that its deletion is no news.
func (i Item) replaceable() bool {
	switch {
	case i.Terminating, isBuiltIn(i.Ref, "Event", "Endpoints"):
		return true
	case isBuiltIn(i.Ref, "Pod", "ReplicaSet", "ControllerRevision", "Job", "EndpointSlice"):
		return i.controller() != nil
	case isBuiltIn(i.Ref, "Lease") && strings.HasPrefix(i.Name, release.LeasePrefix):
		return true
	case i.Is("", "ServiceAccount") && i.Name == "default", i.Is("", "ConfigMap") && i.Name == "kube-root-ca.crt":
		return true
	default:
		return i.livesWithPod()
	}
}

// livesWithPod reports whether the item goes at any rollout, as an ephemeral volume does.
func (i Item) livesWithPod() bool {
	byPod := len(i.Owners) == 1 && i.Owners[0].APIVersion == "v1" && i.Owners[0].Kind == "Pod"
	return byPod && (i.controller() != nil || !holdsData(i.Ref))
}

// unlistedIn returns the kinds that a search covers and that could not be listed.
func (inv Inventory) unlistedIn(search Search) []release.Ref {
	return without(inv.Unlisted, func(kind release.Ref) bool {
		return !search.Covers(kind) || kind.Namespace != search.Namespace
	})
}
