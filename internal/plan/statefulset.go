package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

const (
	claimKind       = "PersistentVolumeClaim"
	volumeKind      = "PersistentVolume"
	retentionPolicy = "persistentVolumeClaimRetentionPolicy"
)

// The parts of a StatefulSet's retention policy.
const (
	WhenDeleted = "whenDeleted"
	WhenScaled  = "whenScaled"
)

// RetentionPolicy is the field that says when a StatefulSet deletes its claims.
var RetentionPolicy = diff.Fields("spec", retentionPolicy)

// A statefulSet is the fields of one. It may be nil.
type statefulSet map[string]any

func (s statefulSet) deletesClaims(when string) bool {
	return release.Text(s, "spec", retentionPolicy, when) == "Delete"
}

// Retaining returns a copy of a StatefulSet that keeps its claims on those occasions.
func Retaining(set map[string]any, occasions ...string) map[string]any {
	set = runtime.DeepCopyJSON(set)
	for _, when := range occasions {
		_ = unstructured.SetNestedField(set, "Retain", "spec", retentionPolicy, when) // The server has taken this spec.
	}
	return set
}

// ordinals returns the range of its pods' numbers, less the end.
func (s statefulSet) ordinals() (start, end int) {
	number := func(fallback int, fields ...string) int {
		value, _, _ := unstructured.NestedFieldNoCopy(s, fields...)
		if n, err := strconv.Atoi(fmt.Sprint(value)); err == nil {
			return n
		}
		return fallback
	}
	if s == nil {
		return 0, 0
	}
	start = number(0, "spec", "ordinals", "start")
	return start, start + number(1, "spec", "replicas")
}

func (s statefulSet) runs(ordinal int) bool {
	start, end := s.ordinals()
	return start <= ordinal && ordinal < end
}

// claimPrefixes returns, for each claim template, what precedes the ordinal in its claims' names.
func (s statefulSet) claimPrefixes() []string {
	var prefixes []string
	for _, template := range release.Maps(s, "spec", "volumeClaimTemplates") {
		prefixes = append(prefixes, release.Text(template, "metadata", "name")+"-"+release.Text(s, "metadata", "name")+"-")
	}
	return prefixes
}

// MakesClaims reports whether an object is a StatefulSet with claim templates.
func MakesClaims(object map[string]any) bool {
	return release.RefOf(object).Is("apps", "StatefulSet") && len(statefulSet(object).claimPrefixes()) > 0
}

// claimOrdinal returns the number of the pod that would use a claim.
func (s statefulSet) claimOrdinal(claim release.Ref) (ordinal int, uses bool) {
	if !claim.Is("", claimKind) || claim.Namespace != release.Text(s, "metadata", "namespace") {
		return 0, false
	}
	for _, prefix := range s.claimPrefixes() {
		if ordinal, uses = ordinalAfter(prefix, claim.Name); uses {
			break
		}
	}
	return ordinal, uses
}

// OwnersBesides returns an item's owners, less the StatefulSet and its pod if the
// item is one of its claims.
func OwnersBesides(set map[string]any, item Item) []metav1.OwnerReference {
	if !UsesClaim(set, item.Ref) {
		return item.Owners
	}
	return without(item.Owners, func(owner metav1.OwnerReference) bool {
		return owner.UID == release.UID(set) || owner.Kind == "Pod"
	})
}

// UsesClaim reports whether an object is a StatefulSet, and a claim one of its own by name.
func UsesClaim(set map[string]any, claim release.Ref) bool {
	_, uses := statefulSet(set).claimOrdinal(claim)
	return uses && MakesClaims(set)
}

func ordinalAfter(prefix, name string) (ordinal int, found bool) {
	digits, found := strings.CutPrefix(name, prefix)
	ordinal, err := strconv.Atoi(digits)
	return ordinal, found && err == nil
}

// ScaleTarget returns the StatefulSet that the write gives an autoscaler, or a new limit.
func (w *Write) ScaleTarget() (target release.Ref, limits bool) {
	target = release.Ref{
		APIVersion: "apps/v1",
		Kind:       release.Text(w.Next, "spec", "scaleTargetRef", "kind"),
		Namespace:  w.Namespace,
		Name:       release.Text(w.Next, "spec", "scaleTargetRef", "name"),
	}
	return target, w.Is("autoscaling", "HorizontalPodAutoscaler") && target.Kind == "StatefulSet"
}

// effective returns, for an autoscaler, the write that its limit forces on its target.
func (w *Write) effective(writes []*Write) *Write {
	target, limits := w.ScaleTarget()
	if !limits || w.Target == nil {
		return w
	}
	next := w.Target
	if i := slices.IndexFunc(writes, func(other *Write) bool { return other.Key() == target.Key() }); i >= 0 {
		next = writes[i].Next
	}
	start, end := statefulSet(next).ordinals()
	limit, _, _ := unstructured.NestedInt64(w.Next, "spec", "maxReplicas")
	if int64(end-start) <= limit {
		return w
	}
	next = runtime.DeepCopyJSON(next)
	_ = unstructured.SetNestedField(next, limit, "spec", "replicas") // The server has taken this spec.
	return &Write{Ref: target, Live: w.Target, Next: next}
}

// deletedClaims returns the claims that a write makes a StatefulSet delete.
func (inv Inventory) deletedClaims(w *Write) []Item {
	if !w.Is("apps", "StatefulSet") || w.Retains {
		return nil
	}
	live, next := statefulSet(w.Live), statefulSet(w.Next)
	var deleted []Item
	if w.Deletes && live.deletesClaims(WhenDeleted) {
		deleted = inv.claimsOf(live, live, live.runs)
	}
	if w.DeletedAfter && next.deletesClaims(WhenDeleted) {
		deleted = append(deleted, inv.claimsOf(next, next, next.runs)...)
	}
	if !next.deletesClaims(WhenScaled) {
		return deleted
	}
	// The controller goes by pods, which outlast a change of the count. A new
	// StatefulSet adopts those that its predecessor left.
	hasPod := map[int]bool{}
	for _, item := range inv.Items {
		if ordinal, named := ordinalAfter(w.Name+"-", item.Name); named && item.Is("", "Pod") {
			hasPod[ordinal] = hasPod[ordinal] || item.Namespace == w.Namespace
		}
	}
	return append(deleted, inv.claimsOf(next, live, func(ordinal int) bool {
		return !next.runs(ordinal) && !w.Deletes && (live.runs(ordinal) || hasPod[ordinal])
	})...)
}

// claimsOf returns a StatefulSet's claims at some ordinals. Where claims cannot be
// listed, each pod of running is taken to have its own.
func (inv Inventory) claimsOf(set, running statefulSet, wanted func(ordinal int) bool) []Item {
	namespace := release.Text(set, "metadata", "namespace")
	candidates := inv.Items
	if len(inv.unlistedIn(ClaimsIn(namespace))) > 0 {
		candidates = nil
		for ordinal, end := running.ordinals(); ordinal < end; ordinal++ {
			for _, prefix := range set.claimPrefixes() {
				claim := release.Ref{APIVersion: "v1", Kind: claimKind, Namespace: namespace, Name: prefix + strconv.Itoa(ordinal)}
				candidates = append(candidates, Item{Ref: claim})
			}
		}
	}
	return without(candidates, func(claim Item) bool {
		ordinal, uses := set.claimOrdinal(claim.Ref)
		return !uses || !wanted(ordinal)
	})
}
