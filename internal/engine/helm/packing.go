package helm

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"helm.sh/helm/v3/pkg/storage/driver"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// RecordType is the type of the Secrets that hold revisions.
const RecordType = "helm.sh/release.v1"

const recordKey = "release"

// pack encodes a revision's JSON as Helm does, but compresses it hard only if it must.
// Helm always does, at every write, and that takes a third of an apply.
func pack(plain []byte) []byte {
	var packed bytes.Buffer
	for _, level := range []int{gzip.BestSpeed, gzip.BestCompression} {
		packed.Reset()
		w, _ := gzip.NewWriterLevel(&packed, level) // The level is valid, and a buffer takes any write.
		_, _ = w.Write(plain)
		_ = w.Close()
		if fitsWell(packed.Len()) {
			break
		}
	}
	return base64.StdEncoding.AppendEncode(nil, packed.Bytes())
}

func fitsWell(size int) bool { return base64.StdEncoding.EncodedLen(size) < plan.MaxRecordSize*9/10 }

// Measure returns the size of a revision's record and of its parts, or nothing
// if it cannot be near the limit.
func Measure(r *Record) (size int, parts []plan.FileSize, err error) {
	plain, err := json.Marshal(r)
	if err != nil || fitsWell(len(plain)) {
		return 0, nil, err
	}
	for _, file := range slices.Concat(r.Chart.Files, r.Chart.Templates) {
		parts = append(parts, plan.FileSize{Name: file.Name, Bytes: len(file.Data)})
	}
	return len(pack(plain)), append(parts, plan.FileSize{Name: "the rendered manifest", Bytes: len(r.Manifest)}), nil
}

// A packingDriver reads through Helm's driver, and writes with pack.
type packingDriver struct {
	driver.Driver
	store     *Store
	namespace string
}

func (d packingDriver) Create(key string, r *Record) error {
	err := d.write(key, r, true)
	if apierrors.IsAlreadyExists(err) {
		return driver.ErrReleaseExists
	}
	return err
}

func (d packingDriver) Update(key string, r *Record) error {
	return d.write(key, r, false)
}

func (d packingDriver) write(key string, r *Record, isNew bool) error {
	plain, err := json.Marshal(r)
	if err != nil {
		return err
	}
	packed, timeLabel := pack(plain), "modifiedAt"
	if isNew {
		timeLabel = "createdAt"
	}
	meta := metav1.ObjectMeta{Name: key, Labels: labelsOf(r.Name, labels.Merge(r.Labels, labels.Set{
		"version": strconv.Itoa(r.Version),
		"status":  r.Info.Status.String(),
		timeLabel: strconv.FormatInt(time.Now().Unix(), 10),
	}))}
	core := d.store.cluster.Typed.CoreV1()
	if d.store.kind == "ConfigMap" {
		record := &corev1.ConfigMap{ObjectMeta: meta, Data: map[string]string{recordKey: string(packed)}}
		return put(core.ConfigMaps(d.namespace), record, isNew)
	}
	record := &corev1.Secret{ObjectMeta: meta, Type: RecordType, Data: map[string][]byte{recordKey: packed}}
	return put(core.Secrets(d.namespace), record, isNew)
}

type objectWriter[T any] interface {
	Create(context.Context, T, metav1.CreateOptions) (T, error)
	Update(context.Context, T, metav1.UpdateOptions) (T, error)
}

func put[T any](client objectWriter[T], record T, isNew bool) (err error) {
	if isNew {
		_, err = client.Create(context.Background(), record, metav1.CreateOptions{})
	} else {
		_, err = client.Update(context.Background(), record, metav1.UpdateOptions{})
	}
	return err
}

// Delete does not read the record first, and so returns no revision. Helm's
// actions use none.
func (d packingDriver) Delete(key string) (*Record, error) {
	ref := release.Ref{APIVersion: "v1", Kind: d.store.kind, Namespace: d.namespace, Name: key}
	return nil, d.store.cluster.Writer().Delete(context.Background(), ref, "")
}
