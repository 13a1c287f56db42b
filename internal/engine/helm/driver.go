package helm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"time"

	"helm.sh/helm/v3/pkg/storage/driver"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A packingDriver reads through Helm's driver, and writes with pack.
type packingDriver struct {
	driver.Driver
	store     *Store
	namespace string
	// helm is the one in whose way a new revision was rendered.
	helm release.HelmVersion
	// created is the key of the record that it has made, which holds nothing that we do not know.
	created string
}

func (d *packingDriver) Create(key string, r *Record) error {
	d.created = key
	err := d.write(key, r, true)
	if apierrors.IsAlreadyExists(err) {
		return driver.ErrReleaseExists
	}
	return err
}

func (d *packingDriver) Update(key string, r *Record) error {
	return d.write(key, r, false)
}

func (d *packingDriver) encode(key string, r *Record) ([]byte, error) {
	if key != d.created {
		return d.amend(r)
	}
	stored := storedRecord{Record: r}
	if d.helm == release.Helm4 {
		stored.ApplyMethod = clientSideApply
	}
	return json.Marshal(stored)
}

type jsonObject map[string]json.RawMessage

// overlay sets the fields that a value has, and keeps the others.
func (o *jsonObject) overlay(value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, o)
}

// amend returns the stored JSON of a revision with what an action may change of it: its
// state, and that of its hooks. The fields of a newer Helm stay.
func (d *packingDriver) amend(r *Record) ([]byte, error) {
	found, err := d.store.fetch(release.ID{Namespace: d.namespace, Name: r.Name}, r.Version)
	if err != nil || len(found) == 0 {
		return nil, cmp.Or(err, driver.ErrReleaseNotFound)
	}
	plain, err := unpack(found[0].data)
	if err != nil {
		return nil, err
	}
	var record jsonObject
	var state struct {
		Info  jsonObject
		Hooks []jsonObject
	}
	if err := errors.Join(json.Unmarshal(plain, &record), json.Unmarshal(plain, &state)); err != nil {
		return nil, err
	}
	errs := []error{state.Info.overlay(r.Info)}
	for _, stored := range state.Hooks { // A filter for tests leaves some out, and reorders them.
		var path, manifest string // Either may be absent.
		_, _ = json.Unmarshal(stored["path"], &path), json.Unmarshal(stored["manifest"], &manifest)
		for _, hook := range r.Hooks {
			if hook.Path == path && hook.Manifest == manifest {
				errs = append(errs, stored.overlay(hook))
			}
		}
	}
	errs = append(errs, record.overlay(map[string]any{"info": state.Info, "hooks": state.Hooks}))
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return json.Marshal(record)
}

func (d *packingDriver) write(key string, r *Record, isNew bool) error {
	plain, err := d.encode(key, r)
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
func (d *packingDriver) Delete(key string) (*Record, error) {
	ref := release.Ref{APIVersion: "v1", Kind: d.store.kind, Namespace: d.namespace, Name: key}
	return nil, d.store.cluster.Writer().Delete(context.Background(), ref, "")
}
