package helm

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/storage/driver"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
)

// helm upgrade replaces the stamp, and may keep the values that it called secret.
// Helm does copy a record's labels, so those hold a digest of each path that was
// ever declared secret.
const (
	sensitiveLabel = "kubectl-release/sensitive-"
	digestLength   = 9
)

func pathDigest(path diff.Path) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(path.String())))[:digestLength]
}

// digestsIn returns the digests that a record's labels hold.
func digestsIn(labels map[string]string) sets.Set[string] {
	digests := sets.New[string]()
	for name, value := range labels {
		for ; strings.HasPrefix(name, sensitiveLabel) && len(value) >= digestLength; value = value[digestLength:] {
			digests.Insert(value[:digestLength])
		}
	}
	return digests
}

// labelSensitive adds the secret values of a revision to the digests in its labels.
func labelSensitive(labels map[string]string, r *Record) {
	stamp, _ := StampOf(r)
	digests, sensitive := digestsIn(labels), diff.SetOf(stamp.Sensitive)
	diff.Walk(nil, r.Config, func(path diff.Path, _ any) {
		if sensitive.Contains(path) {
			digests.Insert(pathDigest(path))
		}
	})
	maps.DeleteFunc(labels, func(name, _ string) bool { return strings.HasPrefix(name, sensitiveLabel) })
	for i, chunk := range slices.Collect(slices.Chunk(sets.List(digests), validation.LabelValueMaxLength/digestLength)) {
		labels[sensitiveLabel+strconv.Itoa(i+1)] = strings.Join(chunk, "")
	}
}

// mayBeStamped reports whether we may have written a record. A release that only
// Helm has written must not have its whole history read.
func mayBeStamped(record metav1.Object) bool {
	labels := record.GetLabels()
	return labels[runLabel] != "" || labels[ownerLabel] != "" || labels[sensitiveLabel+"1"] != "" ||
		slices.ContainsFunc(record.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
			return entry.Manager == "kubectl-release"
		})
}

// EverDeclared returns the paths in a revision's values that any revision of the
// release has declared secret.
func (h *History) EverDeclared(r *Revision) []diff.Path {
	digests := sets.New[string]()
	for _, record := range h.records {
		maps.Copy(digests, digestsIn(record.Labels))
	}
	var paths []diff.Path
	diff.Walk(nil, r.Values, func(path diff.Path, _ any) {
		if len(digests) > 0 && digests.Has(pathDigest(path)) {
			paths = append(paths, path)
		}
	})
	slices.SortFunc(paths, func(a, b diff.Path) int { return strings.Compare(a.String(), b.String()) })
	return paths
}

// RegisterSecrets tells secrets what a stored revision holds, and returns the paths
// of its values that were declared secret. For one that Helm wrote, the others must
// tell. also are further such paths.
func (h *History) RegisterSecrets(secrets *mask.Set, r *Revision, also []diff.Path) ([]diff.Path, error) {
	declared := r.Stamp.Sensitive
	if r.Stamp.Version == 0 {
		ours, err := h.LastStamped()
		if err != nil {
			return nil, err
		}
		if ours != nil {
			stamp, _ := StampOf(ours) // Finding it has read that.
			secrets.AddValues(ours.Config, stamp.Sensitive)
			secrets.AddParts(stamp.Derived.In(ours))
			declared = stamp.Sensitive
		}
		declared = append(declared, h.EverDeclared(r)...)
	}
	secrets.AddValues(r.Values, slices.Concat(declared, also))
	secrets.AddDefaults(r.Record.Chart.Values, slices.Concat(declared, also))
	secrets.AddParts(r.Stamp.Derived.In(r.Record))
	for _, document := range r.Documents() {
		if document.Is("", "Secret") {
			secrets.AddObject(document.Object)
		}
	}
	return declared, nil
}

func (h *History) findStamped() (*Record, error) {
	for _, record := range h.records {
		if !mayBeStamped(&record) {
			continue
		}
		found, err := decode(h.store.fetch(h.id, revisionOf(record)))
		if err != nil && !errors.Is(err, driver.ErrReleaseNotFound) {
			return nil, fmt.Errorf("cannot read revision %s: %w", record.Labels["version"], err)
		}
		for _, r := range found {
			if stamp, err := StampOf(r.Record); err != nil || stamp.Version > 0 {
				return r.Record, err
			}
		}
	}
	return nil, nil
}
