package helm

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// AppliedServerSide reports whether Helm 4 applied a revision server-side, which
// it notes in a field that Helm 3's types lack.
func (s *Store) AppliedServerSide(ctx context.Context, id release.ID, revision int) (bool, error) {
	record, err := s.cluster.Get(ctx, s.record(id, revision))
	if err != nil {
		return false, err
	}
	data, _ := record["data"].(map[string]any)
	text, _ := data[recordKey].(string)
	packed := base64.NewDecoder(base64.StdEncoding, bytes.NewBufferString(text))
	if s.kind == "Secret" {
		packed = base64.NewDecoder(base64.StdEncoding, packed)
	}
	plain, err := gzip.NewReader(packed)
	if err != nil {
		return false, nil //nolint:nilerr // Helm 4 always compresses.
	}
	var fields struct {
		ApplyMethod string `json:"apply_method"`
	}
	err = json.NewDecoder(plain).Decode(&fields)
	return fields.ApplyMethod == "ssa", err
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
