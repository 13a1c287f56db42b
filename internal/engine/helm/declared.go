package helm

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage/driver"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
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
func labelSensitive(labels map[string]string, r *release.Release) {
	stamp, _ := StampOf(r)
	digests := digestsIn(labels)
	diff.Walk(nil, r.Config, func(path diff.Path, _ any) {
		if diff.AnyContains(stamp.Sensitive, path) {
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
func (h *History) EverDeclared(r *release.Release) []diff.Path {
	digests := sets.New[string]()
	for _, record := range h.records {
		maps.Copy(digests, digestsIn(record.Labels))
	}
	var paths []diff.Path
	diff.Walk(nil, r.Config, func(path diff.Path, _ any) {
		if len(digests) > 0 && digests.Has(pathDigest(path)) {
			paths = append(paths, path)
		}
	})
	slices.SortFunc(paths, func(a, b diff.Path) int { return strings.Compare(a.String(), b.String()) })
	return paths
}

// LastStamped returns the newest revision that we wrote, or nil.
func (h *History) LastStamped() (*release.Release, error) { return h.lastStamped() }

func (h *History) findStamped() (*release.Release, error) {
	for _, record := range h.records {
		if !mayBeStamped(&record) {
			continue
		}
		found, err := h.store.query(h.id, "version", record.Labels["version"])
		if err != nil && !errors.Is(err, driver.ErrReleaseNotFound) {
			return nil, fmt.Errorf("cannot read revision %s: %w", record.Labels["version"], err)
		}
		for _, r := range found {
			if stamp, err := StampOf(r); err != nil || stamp.Version > 0 {
				return r, err
			}
		}
	}
	return nil, nil
}
