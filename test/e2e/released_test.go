package e2e

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	applycorev1 "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/dynamic"
)

const (
	releasedFixtures = "testdata/released"
	// releasedNamespace and releasedClusterUID say where the fixtures were written.
	releasedNamespace  = "released"
	releasedClusterUID = "f7ca8eb7-c1d2-4460-ad31-fbc3e139063f"
)

// The records and the plans name their namespace, so the scripts take turns in it.
var releasedNamespaceInUse sync.Mutex

// TestReleasedData holds this build to what an earlier one stored in clusters and in files.
func TestReleasedData(t *testing.T) {
	more := truthCommands()
	more["fixtures"] = copyFixtures
	more["restore"] = restoreReleases
	more["history"] = assertHistory
	more["repository"] = serveRepository
	more["registry"] = serveRegistry
	more["publish"] = publishChart
	runScripts(t, "compatibility", more)
}

// fixtures copies the released build's files into the script's folder.
func copyFixtures(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) == 0, "fixtures")
	ts.Check(os.CopyFS(ts.MkAbs("."), os.DirFS(releasedFixtures)))
}

// restore is fixtures, and also puts the releases into the cluster and makes $NS their namespace.
// The copies of the saved plans get this cluster's UIDs.
func restoreReleases(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) == 0, "restore")
	copyFixtures(ts, false, nil)
	releasedNamespaceInUse.Lock()
	ts.Defer(releasedNamespaceInUse.Unlock)

	ts.Setenv("NS", releasedNamespace)
	ts.Check(ts.Exec("kubectl", "config", "set-context", "--current", "--namespace", releasedNamespace))
	ts.Check(ts.Exec("kubectl", "delete", "deployments,configmaps,secrets", "--all", "--wait=false"))

	ctx := context.Background()
	namespaces := cluster.Client.CoreV1().Namespaces()
	_, err := namespaces.Apply(ctx, applycorev1.Namespace(releasedNamespace), metav1.ApplyOptions{FieldManager: "test"})
	ts.Check(err)
	system, err := namespaces.Get(ctx, metav1.NamespaceSystem, metav1.GetOptions{})
	ts.Check(err)
	uids := []string{releasedClusterUID, string(system.UID)}

	var stored unstructured.UnstructuredList
	ts.Check(stored.UnmarshalJSON([]byte(ts.ReadFile("objects.json"))))
	for _, object := range stored.Items {
		uid, err := restoreObject(ctx, object.DeepCopy())
		ts.Check(err)
		uids = append(uids, string(object.GetUID()), string(uid))
	}
	for _, name := range []string{"install.plan", "upgrade.plan"} {
		replaceInPlan(ts, name, strings.NewReplacer(uids...))
	}
}

// restoreObject creates an object as it was stored, and returns its new UID.
func restoreObject(ctx context.Context, object *unstructured.Unstructured) (types.UID, error) {
	resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
	client := dynamic.NewForConfigOrDie(cluster.Config).Resource(resource).Namespace(object.GetNamespace())
	object.SetUID("")
	object.SetResourceVersion("")
	created, err := client.Create(ctx, object, metav1.CreateOptions{})
	if err != nil {
		return "", err
	}

	// Creating it made the test the manager of every field.
	patch, err := json.Marshal(map[string]any{"metadata": map[string]any{"managedFields": object.GetManagedFields()}})
	if err != nil {
		return "", err
	}
	_, err = client.Patch(ctx, object.GetName(), types.MergePatchType, patch, metav1.PatchOptions{})
	return created.GetUID(), err
}

func replaceInPlan(ts *testscript.TestScript, name string, replacer *strings.Replacer) {
	header, packed, _ := strings.Cut(ts.ReadFile(name), "\n")
	unpacker, err := gzip.NewReader(strings.NewReader(packed))
	ts.Check(err)
	content, err := io.ReadAll(unpacker)
	ts.Check(err)

	file := bytes.NewBufferString(header + "\n")
	packer := gzip.NewWriter(file)
	_, err = replacer.WriteString(packer, string(content))
	ts.Check(errors.Join(err, packer.Close(), os.WriteFile(ts.MkAbs(name), file.Bytes(), 0o600)))
}
