package planfile

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/engine/apply"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// A key that is renamed would be dropped in silence, and with it a part of what
// was approved.
func TestVersion1SavedPlanOpensWhole(t *testing.T) {
	content, err := os.ReadFile("testdata/saved-plan-v1.json")
	file := bytes.NewBufferString("kubectl-release saved plan, version 1\n")
	packer := gzip.NewWriter(file)
	_, writeErr := packer.Write(content)
	if err := errors.Join(err, writeErr, packer.Close()); err != nil {
		t.Fatal(err)
	}

	saved, err := Parse("shop.plan", file.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	kept, err := json.Marshal(saved.encode())
	var before, after map[string]any
	if err := errors.Join(err, json.Unmarshal(content, &before), json.Unmarshal(kept, &after)); err != nil {
		t.Fatal(err)
	}
	for _, change := range diff.Trees(before, after) {
		if change.Op != diff.OpAdd {
			t.Errorf("%s was %v, and is now %v", change.Path, change.From, change.To)
		}
	}
}

// The file of the test above has none of these.
func TestKeysThatWereAddedToVersion1KeepTheirNames(t *testing.T) {
	for in, keys := range map[reflect.Type]string{
		reflect.TypeFor[fileV1]():     "lists",
		reflect.TypeFor[listV1]():     "first fields path items",
		reflect.TypeFor[jobV1]():      "helm hideNotes test commands programs labels",
		reflect.TypeFor[commandV1]():  "when program args dir quiet shared",
		reflect.TypeFor[adoptionV1](): "hook",
	} {
		for key := range strings.FieldsSeq(keys) {
			if !slices.ContainsFunc(reflect.VisibleFields(in), func(field reflect.StructField) bool {
				return strings.TrimSuffix(field.Tag.Get("json"), ",omitempty") == key
			}) {
				t.Errorf("%s no longer has the key %s", in, key)
			}
		}
	}
}

// An option that an apply or its undo reads must not fall back to its default in a saved plan.
func TestEveryOptionIsSavedOrOnlyPlannedWith(t *testing.T) {
	onlyPlannedWith := strings.Fields(`Repository Version Devel Verify Keyring DependencyUpdate ReuseValues
		SkipSchemaValidation SensitivePaths EnableDNS RenderSubchartNotes CommonLabels CommonAnnotations
		Patches PostRenderer CreateNamespace TakeOwnership CRDs Drift KeepResources`)
	for i, field := range reflect.VisibleFields(reflect.TypeFor[release.Options]()) {
		if slices.Contains(onlyPlannedWith, field.Name) {
			continue
		}
		work := &apply.Work{}
		work.Action, work.Options = plan.Upgrade, release.DefaultOptions()
		option := reflect.ValueOf(&work.Options).Elem().Field(i)
		switch {
		case option.Kind() == reflect.Bool:
			option.SetBool(!option.Bool())
		case option.CanInt():
			option.SetInt(7)
		case option.Kind() == reflect.String:
			option.SetString(string(release.ImmutableRecreate))
		default:
			option.Set(reflect.MakeSlice(field.Type, 1, 1))
		}
		got := reflect.ValueOf(encodeJob(work).options()).Field(i)
		if !reflect.DeepEqual(got.Interface(), option.Interface()) {
			t.Errorf("%s was %v, and is %v once saved", field.Name, option, got)
		}
	}
}
