package planner

import (
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/engine/target"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A chart may move an object between its templates, its hooks and its crds folder. Helm
// marks only the first with the release, so the records must tell whose the others are.

// A section returns the documents that a revision has in one role.
type section func(*helm.Revision) []release.Document

func asMembers(r *helm.Revision) []release.Document { return r.Members }

func asHooks(r *helm.Revision) []release.Document { return r.Hooks }

func inFolder(r *helm.Revision) []release.Document { return r.CRDs() }

// in returns an object as each of some revisions has it in a role.
func (v observer) in(revisions []*helm.Revision, as section, ref release.Ref) (versions []map[string]any) {
	for _, r := range revisions {
		for _, document := range as(r) {
			if document.Name == ref.Name && v.kinds.locate(document.Ref).Key() == ref.Key() {
				versions = append(versions, release.InNamespace(document.Object, ref.Namespace).Object)
			}
		}
	}
	return versions
}

// fromFolder returns a live object as the crds folder had it, if that may have made it.
// Helm skips one that someone else has made.
func (v observer) fromFolder(ref release.Ref, live map[string]any) []map[string]any {
	byHelm := func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == release.FieldManager }
	if !slices.ContainsFunc((&unstructured.Unstructured{Object: live}).GetManagedFields(), byHelm) {
		return nil
	}
	return v.in(v.history.Recent, inFolder, ref)
}

// leavesManifest reports whether a recent revision has an object among its members, and
// would lose it to the wanted one.
func (v observer) leavesManifest(wanted *helm.Revision, ref release.Ref) bool {
	was := v.in(v.history.Recent, asMembers, ref)
	stays := v.action.MakesRevision() && v.in([]*helm.Revision{wanted}, asMembers, ref) != nil
	return was != nil && !stays && !slices.ContainsFunc(was, release.MarkedToKeep)
}

// allMembers observes members, and again those that the release has made in another role.
func (v observer) allMembers(ctx context.Context, members []*object) error {
	if err := v.all(ctx, members); err != nil || !v.action.MakesRevision() {
		return err
	}
	others := v.otherHistories(ctx)
	var moved []*object
	for _, o := range members {
		former, err := v.inFormerRole(o, others)
		if err != nil {
			return err
		}
		if former != nil {
			o.versions, o.Stored, o.Tentative = append(o.versions, former...), former[0], false
			moved = append(moved, o)
		}
	}
	v.options.OnImmutable = release.ImmutableRecreate // A hook's object was made to be replaced.
	return v.all(ctx, moved)
}

// inFormerRole returns a member as the release's hooks or crds folder had it, if the live
// object is from there.
func (v observer) inFormerRole(o *object, others histories) ([]map[string]any, error) {
	_, owned := release.Owner(o.Live)
	byHook := target.MadeByHook(o.Live) && !release.IsHook(o.Desired)
	if o.Desired == nil || o.Live == nil || o.Unreadable || !byHook && (owned || o.Stored != nil && !o.Tentative) {
		return nil, nil
	}
	hooks := v.in(v.history.Recent, asHooks, o.Ref)
	switch {
	case hooks == nil && !byHook:
		return v.fromFolder(o.Ref, o.Live), nil
	case hooks == nil:
		hooks = append(hooks, hookMarks(o.Live))
	}
	if stranger, err := v.strangerOf(o.Ref, hooks[0], o.Live, others); stranger != "" || err != nil {
		return nil, err
	}
	return hooks, nil
}

// hookMarks returns all that is known of a hook that is no longer in the records.
func hookMarks(live map[string]any) map[string]any {
	marks := map[string]any{}
	for name, value := range (&unstructured.Unstructured{Object: live}).GetAnnotations() {
		if strings.HasPrefix(name, release.HookAnnotation) {
			marks[name] = value
		}
	}
	return map[string]any{"metadata": map[string]any{"annotations": marks}}
}

// withoutHookedCRDs leaves out the CRDs that become hooks. Helm never deletes a hook's CRD,
// since every object of its kind would go too.
func (v observer) withoutHookedCRDs(wanted *helm.Revision, members []*object) []*object {
	return slices.DeleteFunc(members, func(o *object) bool {
		return o.IsCRD() && o.Desired == nil && v.in([]*helm.Revision{wanted}, asHooks, o.Ref) != nil
	})
}
