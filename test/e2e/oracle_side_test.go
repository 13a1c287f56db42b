package e2e

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	helmrelease "helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage/driver"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"
)

var (
	oracleValuesFiles = []string{"first.yaml", "second.yaml", flawedValues}

	oracleResources = []string{
		"configmaps.v1.", "secrets.v1.", "services.v1.", "serviceaccounts.v1.", "deployments.v1.apps",
		"statefulsets.v1.apps", "networkpolicies.v1.networking.k8s.io", "widgets.v1.SIDE.example.com",
	}
	// The objects of these have their side's namespace in the label side.
	oracleClusterResources = []string{
		"clusterroles.v1.rbac.authorization.k8s.io", "customresourcedefinitions.v1.apiextensions.k8s.io",
	}
)

// An oracleSide is a namespace and a copy of the files: Helm's, or ours.
type oracleSide struct {
	*sandbox
	client dynamic.Interface
	// flags set values, and mean the same to Helm and to us.
	flags []string
}

// newOracleSide writes a manifest whose release has the given options.
func newOracleSide(t *testing.T, options string) *oracleSide {
	s := &oracleSide{sandbox: newSandbox(t), client: dynamic.NewForConfigOrDie(cluster.Config)}
	s.declare(fmt.Sprintf("name: app, wait: false, valuesFiles: [%s], %s", strings.Join(oracleValuesFiles, ", "), options))
	t.Cleanup(func() { // Each CRD that stayed would slow the server down.
		for _, name := range oracleClusterResources {
			s.must(s.resource(name).DeleteCollection(context.Background(), metav1.DeleteOptions{}, s.own()))
		}
	})
	return s
}

func (s *oracleSide) own() metav1.ListOptions {
	return metav1.ListOptions{LabelSelector: "side=" + s.namespace}
}

func (s *oracleSide) resource(name string) dynamic.NamespaceableResourceInterface {
	resource, _ := schema.ParseResourceArg(strings.ReplaceAll(name, "SIDE", s.namespace))
	return s.client.Resource(*resource)
}

func (s *oracleSide) checkOut(files map[string]string) {
	s.must(os.RemoveAll(filepath.Join(s.dir, "app")))
	for _, name := range oracleValuesFiles {
		s.write(name, "")
	}
	for name, text := range files {
		s.write(name, strings.ReplaceAll(text, "SIDE", s.namespace))
	}
	s.flags = strings.Fields(files["flags"])
}

// observe returns what must be the same on both sides, with SIDE for the namespace.
func (s *oracleSide) observe() oracleFacts {
	objects := s.objects()
	state := map[string]any{"record": s.record(), "hook order": orderOfHooks(objects)}
	for _, object := range objects {
		dropBookkeeping(object)
		state[object.GetKind()+"/"+object.GetName()] = object.Object
	}
	return s.factsOf(state)
}

func (s *oracleSide) factsOf(state map[string]any) (facts oracleFacts) {
	text, err := json.Marshal(state)
	s.must(err)
	decoder := json.NewDecoder(strings.NewReader(strings.ReplaceAll(string(text), s.namespace, "SIDE")))
	decoder.UseNumber()
	s.must(decoder.Decode(&facts))
	return facts
}

func (s *oracleSide) objects() (objects []unstructured.Unstructured) {
	add := func(list *unstructured.UnstructuredList, err error) {
		if !apierrors.IsNotFound(err) {
			s.must(err)
			objects = append(objects, list.Items...)
		}
	}
	// Helm's records are read apart, and Kubernetes makes the other two in its own time.
	charted := metav1.ListOptions{
		LabelSelector: "owner!=helm", FieldSelector: "metadata.name!=default,metadata.name!=kube-root-ca.crt",
	}
	for _, name := range oracleResources {
		add(s.resource(name).Namespace(s.namespace).List(s.t.Context(), charted))
	}
	for _, name := range oracleClusterResources {
		add(s.resource(name).List(s.t.Context(), s.own()))
	}
	return objects
}

// dropBookkeeping removes what the server and its controllers chose.
func dropBookkeeping(object unstructured.Unstructured) {
	for _, field := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"} {
		unstructured.RemoveNestedField(object.Object, "metadata", field)
	}
	unstructured.RemoveNestedField(object.Object, "spec", "clusterIP")
	unstructured.RemoveNestedField(object.Object, "spec", "clusterIPs")
	if object.GetKind() != "Widget" {
		delete(object.Object, "status")
	}
}

// orderOfHooks lists the hooks that are still there, as they ran. The server's versions are etcd's count of writes.
func orderOfHooks(objects []unstructured.Unstructured) (names string) {
	written := func(object unstructured.Unstructured) int {
		version, _ := strconv.Atoi(object.GetResourceVersion())
		return version
	}
	slices.SortFunc(objects, func(a, b unstructured.Unstructured) int { return cmp.Compare(written(a), written(b)) })
	for _, object := range objects {
		if object.GetAnnotations()[helmrelease.HookAnnotation] != "" {
			names += object.GetName() + "\n"
		}
	}
	return names
}

// newest returns the newest revision, or nil.
func (s *oracleSide) newest() *helmrelease.Release {
	storage := driver.NewSecrets(cluster.Client.CoreV1().Secrets(s.namespace))
	records, err := storage.List(func(*helmrelease.Release) bool { return true })
	s.must(err)
	if len(records) == 0 {
		return nil
	}
	return slices.MaxFunc(records, func(a, b *helmrelease.Release) int { return cmp.Compare(a.Version, b.Version) })
}

// record returns the newest revision as it is stored, without its times.
func (s *oracleSide) record() map[string]any {
	r := s.newest()
	if r == nil {
		return nil
	}
	for _, hook := range r.Hooks {
		hook.LastRun = helmrelease.HookExecution{Phase: hook.LastRun.Phase}
	}
	return map[string]any{
		"revision": r.Version, "status": r.Info.Status, "description": r.Info.Description,
		"manifest": r.Manifest, "hooks": r.Hooks, "notes": r.Info.Notes,
		"values": r.Config, "defaults": r.Chart.Values, "chart": r.Chart.Metadata,
	}
}

// rendered returns the scalar that the stored manifest has at the path of a difference.
func (s *oracleSide) rendered(path string) any {
	scalars := map[string]any{}
	for text := range strings.SplitSeq(cmp.Or(s.newest(), &helmrelease.Release{}).Manifest, "\n---") {
		var object unstructured.Unstructured
		s.must(yaml.Unmarshal([]byte(text), &object.Object))
		items := []unstructured.Unstructured{object}
		if object.IsList() {
			list, err := object.ToList()
			s.must(err)
			items = list.Items
		}
		for _, item := range items {
			flatten(scalars, item.GetKind()+"/"+item.GetName(), item.Object)
		}
	}
	return fieldOf(scalars, path)
}

// begin starts a program, and kills it if it does not end. Helm never does for some charts.
func (s *oracleSide) begin(program string, args ...string) (wait func() result) {
	cmd := s.command(program, args...)
	wait = s.start(cmd)
	time.AfterFunc(oraclePatience, func() { _ = cmd.Process.Kill() }) // It fails if the program has ended.
	return wait
}

// startPlan plans the side's files. The function that it returns gives all that the plan would change.
func (s *oracleSide) startPlan() (changes func() oracleFacts) {
	wait := s.begin("kubectl-release", append([]string{"plan", "-o", "json"}, s.flags...)...)
	return func() oracleFacts {
		got := wait()
		var printed struct{ Releases []printedRelease }
		if json.Unmarshal([]byte(got.stdout), &printed) != nil || len(printed.Releases) != 1 {
			return oracleFacts{"error": got.String()}
		}
		planned := printed.Releases[0]
		state := map[string]any{}
		// A repair is no more than its objects.
		if planned.Action != "none" && (planned.Action != "repair" || len(planned.Objects) == 0) || got.code != 0 {
			state["action"] = fmt.Sprintf("%s, exit %d, objects %v", planned.Action, got.code, planned.Objects)
		}
		for _, object := range planned.Objects {
			if object.Action != "update" || len(object.Fields) == 0 {
				state[object.String()] = object.Action
				continue
			}
			for _, field := range object.Fields {
				from, to := cmp.Or(field.From, field.Masked.From), cmp.Or(field.To, field.Masked.To)
				state[object.String()+"."+field.Path] = spell(from) + " -> " + spell(to)
			}
		}
		return s.factsOf(state)
	}
}
