package helm

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"helm.sh/helm/v3/pkg/storage/driver"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A Store reads and writes the records of releases.
type Store struct {
	cluster *cluster.Client
	// kind is Secret or ConfigMap.
	kind string
}

// NewStore returns the store that a value of HELM_DRIVER names.
func NewStore(c *cluster.Client, driverName string) (*Store, error) {
	switch driverName {
	case "", "secret", "secrets":
		return &Store{cluster: c, kind: "Secret"}, nil
	case "configmap", "configmaps":
		return &Store{cluster: c, kind: "ConfigMap"}, nil
	default:
		return nil, fmt.Errorf("HELM_DRIVER=%s is not supported; use secret or configmap", driverName)
	}
}

func (s *Store) driver(namespace string) *packingDriver {
	core := s.cluster.Typed.CoreV1()
	d := &packingDriver{Driver: driver.NewSecrets(core.Secrets(namespace)), store: s, namespace: namespace}
	if s.kind == "ConfigMap" {
		d.Driver = driver.NewConfigMaps(core.ConfigMaps(namespace))
	}
	return d
}

// record returns the object that holds a revision.
func (s *Store) record(id release.ID, revision int) release.Ref {
	name := fmt.Sprintf("sh.helm.release.v1.%s.v%d", id.Name, revision)
	return release.Ref{APIVersion: "v1", Kind: s.kind, Namespace: id.Namespace, Name: name}
}

// An Entry is what the labels of a record say about its revision.
type Entry struct {
	release.ID
	Revision int
	Status   release.Status
	// UID tells a revision from a later one of the same number.
	UID string
	// Run identifies the lease under which it was written, if any.
	Run string
}

// The labels that we put on records. Helm copies them to later revisions, so they
// only ever lead to a record, whose stamp or lease then decides.
const (
	ownerLabel = "kubectl-release/owner"
	runLabel   = "kubectl-release/run"
)

// CheckLabels returns an error unless a user may put the labels on a record.
func CheckLabels(wanted map[string]string) error {
	for name := range wanted {
		if slices.Contains(driver.GetSystemLabels(), name) || strings.HasPrefix(name, "kubectl-release/") {
			return fmt.Errorf("the label %s is reserved; choose another name", name)
		}
	}
	_, err := labels.ValidatedSelectorFromSet(wanted)
	return err
}

// labelsOf returns the labels by which Helm knows a release's records, and more.
func labelsOf(name string, more labels.Set) labels.Set {
	return labels.Merge(more, labels.Set{"owner": "helm", "name": name})
}

func ownerHash(owner string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(owner))) }

// Heads returns the newest revision of each release in a namespace, or in all for
// "". With an owner, it returns only those that it may have written.
func (s *Store) Heads(ctx context.Context, namespace, owner string) ([]Entry, error) {
	selector := "owner=helm"
	if owner != "" {
		selector += "," + ownerLabel + "=" + ownerHash(owner)
	}
	entries, err := s.list(ctx, namespace, selector)
	slices.SortStableFunc(entries, func(a, b Entry) int { return cmp.Compare(a.String(), b.String()) })
	return slices.CompactFunc(entries, func(a, b Entry) bool { return a.ID == b.ID }), err
}

// Follow tells of each record of a namespace, or of all for "", as it comes, changes and goes,
// until ctx ends. It reads no record's content.
func (s *Store) Follow(ctx context.Context, namespace string, f RecordFollower) {
	query := release.Ref{APIVersion: "v1", Kind: s.kind, Namespace: namespace}
	s.cluster.Follow(ctx, query, "owner=helm", cluster.Follower{
		Answered: f.Answered,
		Listed:   f.Listed,
		Changed: func(before, after *metav1.PartialObjectMetadata) {
			if record := cmp.Or(after, before); revisionOf(*record) > 0 {
				f.Changed(entryOf(*record), record.CreationTimestamp.Time, after != nil)
			}
		},
	})
}

// A RecordFollower is a cluster.Follower of records.
type RecordFollower struct {
	Changed  func(entry Entry, created time.Time, exists bool)
	Answered func(error)
	Listed   func()
}

// Entries lists the revisions of a release, newest first, without reading them.
func (s *Store) Entries(ctx context.Context, id release.ID) ([]Entry, error) {
	return s.list(ctx, id.Namespace, labelsOf(id.Name, nil).String())
}

func (s *Store) list(ctx context.Context, namespace, selector string) ([]Entry, error) {
	records, err := s.listRecords(ctx, namespace, selector)
	return entriesOf(records), err
}

// listRecords returns the metadata of records, newest first.
func (s *Store) listRecords(ctx context.Context, namespace, selector string) ([]metav1.PartialObjectMetadata, error) {
	client := s.cluster.Metadata.Resource(corev1.SchemeGroupVersion.WithResource(strings.ToLower(s.kind) + "s"))
	list, err := client.Namespace(namespace).List(ctx, metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return nil, fmt.Errorf("cannot read release records: %w", err)
	}
	records := slices.DeleteFunc(list.Items, func(record metav1.PartialObjectMetadata) bool {
		return revisionOf(record) == 0
	})
	slices.SortFunc(records, func(a, b metav1.PartialObjectMetadata) int { return revisionOf(b) - revisionOf(a) })
	return records, nil
}

// revisionOf returns 0 for what only looks like a record.
func revisionOf(record metav1.PartialObjectMetadata) int {
	revision, _ := strconv.Atoi(record.Labels["version"])
	return revision
}

func entriesOf(records []metav1.PartialObjectMetadata) []Entry {
	var entries []Entry
	for _, record := range records {
		entries = append(entries, entryOf(record))
	}
	return entries
}

func entryOf(record metav1.PartialObjectMetadata) Entry {
	return Entry{
		ID:       release.ID{Namespace: record.Namespace, Name: record.Labels["name"]},
		Revision: revisionOf(record),
		Status:   release.Status(record.Labels["status"]),
		UID:      string(record.UID),
		Run:      record.Labels[runLabel],
	}
}

// Head returns the newest revision's entry, which is empty if there is none.
func (s *Store) Head(ctx context.Context, id release.ID) (Entry, error) {
	entries, err := s.Entries(ctx, id)
	if len(entries) == 0 {
		return Entry{}, err
	}
	return entries[0], nil
}
