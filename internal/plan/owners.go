package plan

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// ItemOf describes a whole object. Unlike its metadata, that tells whether a volume
// is deleted with its claim.
func ItemOf(object map[string]any) Item {
	item := NewItem(release.RefOf(object), "", &unstructured.Unstructured{Object: object})
	claim := release.Text(object, "spec", "claimRef", "uid")
	policy := release.Text(object, "spec", "persistentVolumeReclaimPolicy")
	if item.Is("", volumeKind) && claim != "" && policy == "Delete" {
		item.Owners = append(item.Owners, controlledBy(claimKind, release.Text(object, "spec", "claimRef", "name"), claim))
	}
	return item
}

// tokenOwner returns the account with which Kubernetes deletes a Secret, if it is a token.
func tokenOwner(kind release.Ref, annotations map[string]string) []metav1.OwnerReference {
	account := annotations[corev1.ServiceAccountUIDKey]
	if account == "" || !kind.Is("", "Secret") {
		return nil
	}
	return []metav1.OwnerReference{controlledBy("ServiceAccount", annotations[corev1.ServiceAccountNameKey], account)}
}

func controlledBy(kind, name, uid string) metav1.OwnerReference {
	return metav1.OwnerReference{APIVersion: "v1", Kind: kind, Name: name, UID: types.UID(uid), Controller: new(true)}
}

// changesOwners reports whether the write changes what a live object is deleted with.
func (w *Write) changesOwners() bool {
	sameUID := func(a, b metav1.OwnerReference) bool { return a.UID == b.UID }
	return w.Live != nil && w.Next != nil && !w.Deletes &&
		!slices.EqualFunc(ItemOf(w.Live).Owners, ItemOf(w.Next).Owners, sameUID)
}

// NewOwners returns the owners that the write leaves its object with, if it changes
// them. An inventory must hold those that do not exist as terminating.
func (w *Write) NewOwners() []Item {
	if !w.changesOwners() {
		return nil
	}
	var owners []Item
	for _, owner := range ItemOf(w.Next).Owners {
		ref := release.Ref{APIVersion: owner.APIVersion, Kind: owner.Kind, Namespace: w.Namespace, Name: owner.Name}
		if w.Is("", volumeKind) {
			ref.Namespace = release.Text(w.Next, "spec", "claimRef", "namespace")
		}
		owners = append(owners, Item{Ref: ref, UID: owner.UID})
	}
	return owners
}

// after returns the items with the owners that they have once the writes are made.
func (inv Inventory) after(writes []*Write) []Item {
	var changed []Item
	items := slices.Clone(inv.Items)
	for _, w := range writes {
		if w.changesOwners() {
			next := ItemOf(w.Live)
			next.Owners = ItemOf(w.Next).Owners
			changed = append(changed, next)
		}
		for i := 0; w.Retains && w.Deletes && i < len(items); i++ {
			items[i].Owners = OwnersBesides(w.Live, items[i])
		}
	}
	return append(changed, items...) // The first of a UID counts.
}
