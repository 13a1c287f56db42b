package helm

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	"helm.sh/helm/v3/pkg/storage/driver"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A storedRecord is a record with what we read of the fields that Helm 3's type lacks.
type storedRecord struct {
	*Record
	// ApplyMethod is set if Helm 4 wrote it, or we did in its way.
	ApplyMethod string `json:"apply_method,omitempty"`
}

const (
	serverSideApply = "ssa"
	clientSideApply = "csa"
)

// A packedRecord is a record as its Secret or ConfigMap holds it.
type packedRecord struct {
	labels map[string]string
	data   []byte
}

// fetch reads the record of a revision. There may be none, or by mistake several.
func (s *Store) fetch(id release.ID, revision int) ([]packedRecord, error) {
	labelled := withLabel(id, "version", strconv.Itoa(revision))
	// By its usual name, the server finds it without reading all records of the namespace.
	named := labelled
	named.FieldSelector = fields.OneTermEqualSelector("metadata.name", s.record(id, revision).Name).String()
	if found, err := s.fetchWhere(id.Namespace, named); len(found) > 0 || err != nil {
		return found, err
	}
	return s.fetchWhere(id.Namespace, labelled)
}

func withLabel(id release.ID, label, value string) metav1.ListOptions {
	return metav1.ListOptions{LabelSelector: labelsOf(id.Name, labels.Set{label: value}).String()}
}

func (s *Store) fetchWhere(namespace string, options metav1.ListOptions) (found []packedRecord, _ error) {
	core := s.cluster.Typed.CoreV1()
	if s.kind == "ConfigMap" {
		list, err := core.ConfigMaps(namespace).List(context.Background(), options)
		if err != nil {
			return nil, err
		}
		for _, item := range list.Items {
			found = append(found, packedRecord{item.Labels, []byte(item.Data[recordKey])})
		}
		return found, nil
	}
	list, err := core.Secrets(namespace).List(context.Background(), options)
	if err != nil {
		return nil, err
	}
	for _, item := range list.Items {
		found = append(found, packedRecord{item.Labels, item.Data[recordKey]})
	}
	return found, nil
}

// deployed reads the revisions of that status.
func (s *Store) deployed(id release.ID) ([]storedRecord, error) {
	return decode(s.fetchWhere(id.Namespace, withLabel(id, "status", string(release.Deployed))))
}

// decode takes what a fetch returns, and leaves out damaged records. Helm 3's
// driver would drop the field that tells who wrote them.
func decode(packed []packedRecord, err error) (found []storedRecord, _ error) {
	if err == nil && len(packed) == 0 {
		return nil, driver.ErrReleaseNotFound
	}
	for _, record := range packed {
		r := storedRecord{Record: &Record{Labels: record.labels}}
		plain, err := unpack(record.data)
		if err == nil && json.Unmarshal(plain, &r) == nil && r.Info != nil && r.Chart != nil && r.Chart.Metadata != nil {
			found = append(found, r)
		}
	}
	return found, err
}

// Load reads one revision.
func (s *Store) Load(id release.ID, revision int) (*Record, error) {
	r, err := s.load(id, revision)
	return r.Record, err
}

func (s *Store) load(id release.ID, revision int) (r storedRecord, _ error) {
	found, err := decode(s.fetch(id, revision))
	if err != nil {
		return r, fmt.Errorf("cannot read revision %d: %w", revision, err)
	}
	if len(found) == 0 {
		return r, fmt.Errorf("the record of revision %d is damaged; restore or delete %s", revision, s.record(id, revision))
	}
	return found[0], nil
}

// TryWrites makes dry runs of the kinds of write that an action makes to the
// history. The records in them are empty.
func (s *Store) TryWrites(ctx context.Context, id release.ID, head int, purge bool) error {
	dryRun, ref := s.cluster.DryRun(), s.record(id, head+1)
	record := map[string]any{"apiVersion": ref.APIVersion, "kind": ref.Kind, "metadata": map[string]any{
		"name": ref.Name, "labels": map[string]any{"owner": "helm", "name": id.Name},
	}}
	if s.kind == "Secret" {
		record["type"] = RecordType
	}
	var err error
	if purge {
		err = dryRun.Delete(ctx, s.record(id, head), "")
	} else if _, err = dryRun.Create(ctx, ref, record); apierrors.IsAlreadyExists(err) {
		err = nil // Another run has just written it, which applying will notice.
	}
	if err != nil {
		return err
	}
	// Rights are checked before the server looks for the object.
	if _, err = dryRun.Replace(ctx, ref, record); apierrors.IsForbidden(err) {
		return err
	}
	return nil
}
