package helm

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"helm.sh/helm/v3/pkg/release"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

// Measure returns the size of a revision's record and of its parts, or nothing
// if it cannot be near the limit.
func Measure(r *release.Release) (size int, parts []plan.FileSize, err error) {
	plain, err := json.Marshal(r)
	if err != nil {
		return 0, nil, err
	}
	size = len(plain)
	// Helm's level is slow, and only needed if a quick one does not fit.
	for _, level := range []int{gzip.BestSpeed, gzip.BestCompression} {
		if base64.StdEncoding.EncodedLen(size) < plan.MaxRecordSize*9/10 {
			return 0, nil, nil
		}
		var packed bytes.Buffer
		w, _ := gzip.NewWriterLevel(&packed, level) // The level is valid, and a buffer takes any write.
		_, _ = w.Write(plain)
		_ = w.Close()
		size = packed.Len()
	}
	for _, file := range slices.Concat(r.Chart.Files, r.Chart.Templates) {
		parts = append(parts, plan.FileSize{Name: file.Name, Bytes: len(file.Data)})
	}
	parts = append(parts, plan.FileSize{Name: "the rendered manifest", Bytes: len(r.Manifest)})
	return base64.StdEncoding.EncodedLen(size), parts, nil
}

// AppliedServerSide reports whether Helm 4 applied a revision server-side, which
// it notes in a field that Helm 3's types lack.
func (s *Store) AppliedServerSide(ctx context.Context, id plan.ID, revision int) (bool, error) {
	record, err := s.cluster.Get(ctx, s.Record(id, revision))
	if err != nil {
		return false, err
	}
	data, _ := record["data"].(map[string]any)
	text, _ := data["release"].(string)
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
func (s *Store) TryWrites(ctx context.Context, id plan.ID, head int, purge bool) error {
	dryRun, ref := s.cluster.DryRun(), s.Record(id, head+1)
	record := map[string]any{"apiVersion": ref.APIVersion, "kind": ref.Kind, "metadata": map[string]any{
		"name": ref.Name, "labels": map[string]any{"owner": "helm", "name": id.Name},
	}}
	if s.kind == "Secret" {
		record["type"] = "helm.sh/release.v1"
	}
	var err error
	if purge {
		err = dryRun.Delete(ctx, s.Record(id, head), "")
	} else if _, err = dryRun.Create(ctx, ref, record); apierrors.IsAlreadyExists(err) {
		err = nil // A rival has just written it, which applying will notice.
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
