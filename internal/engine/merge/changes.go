package merge

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

var builtIn = func() *runtime.Scheme {
	s := runtime.NewScheme()
	utilruntime.Must(scheme.AddToScheme(s))
	utilruntime.Must(apiextensionsv1.AddToScheme(s))
	return s
}()

// typed returns an empty Go value of the object's kind, or nil if it is custom.
func typed(object map[string]any) runtime.Object {
	value, _ := builtIn.New((&unstructured.Unstructured{Object: object}).GroupVersionKind())
	return value
}

func schemaOf(object map[string]any) strategicpatch.LookupPatchMeta {
	if value := typed(object); value != nil {
		return strategicpatch.PatchMetaFromStruct{T: reflect.TypeOf(value).Elem()}
	}
	return nil
}

// Empty reports whether the merge left the live object as it is.
func (r *Result) Empty() bool { return diff.Equal(r.Live, r.Object) }

// Patch returns the JSON merge patch that makes the changes. It holds whole
// lists, so it names the resource version that it was computed for.
func (r *Result) Patch() ([]byte, error) {
	before := withoutMetadata(r.Live, "resourceVersion")
	from, err := json.Marshal(before)
	if err != nil {
		return nil, err
	}
	to, err := json.Marshal(r.Object)
	if err != nil {
		return nil, err
	}
	return jsonpatch.CreateMergePatch(from, to)
}

// Changes compares two states of an object, without the server's bookkeeping. In a
// custom resource, the status may be a field like any other.
func Changes(before, after map[string]any) []diff.Change {
	if typed(after) == nil {
		return diff.Trees(withoutMetadata(before, versioning...), withoutMetadata(after, versioning...))
	}
	return diff.Trees(Essence(before), Essence(after))
}

// versioning is the metadata by which the server tells objects and their states apart.
var versioning = []string{"managedFields", "resourceVersion", "generation", "creationTimestamp", "uid"}

// Essence returns the object without its status and the server's bookkeeping.
func Essence(object map[string]any) map[string]any {
	essence := withoutMetadata(object, versioning...)
	delete(essence, "status")
	return essence
}

func withoutMetadata(object map[string]any, names ...string) map[string]any {
	object = maps.Clone(object)
	if metadata, ok := object["metadata"].(map[string]any); ok {
		metadata = maps.Clone(metadata)
		maps.DeleteFunc(metadata, func(name string, _ any) bool { return slices.Contains(names, name) })
		object["metadata"] = metadata
	}
	return object
}

// Estimate returns the changes without asking the server. It leaves out what
// the server would most likely undo: other spellings of the same value, and the
// loss of its own defaults.
func (r *Result) Estimate() []diff.Change { return slices.Clone(r.estimate()) }

func (r *Result) likelyChanges() []diff.Change {
	if r.Empty() {
		return nil
	}
	if r.Desired["kind"] == "CustomResourceDefinition" { // Its schemas get no defaults.
		live, merged := withoutCommonProperties("", r.Live, r.Object)
		return Changes(canonical(live.(map[string]any)), canonical(merged.(map[string]any)))
	}
	return slices.DeleteFunc(Changes(canonical(r.Live), canonical(r.Object)), func(c diff.Change) bool {
		defaulted := c.Op == diff.OpRemove && !r.wasSet(c) ||
			c.Op == diff.OpChange && c.To == "" && r.alwaysEmpty(c.Path)
		return defaulted && !isForeign(r.Manager(c.Path))
	})
}

// AnyChange returns one change, or none if Estimate does. It is much quicker for a CRD
// in which any text was reworded.
func (r *Result) AnyChange() []diff.Change {
	changes := slices.DeleteFunc(Changes(r.Live, r.Object), func(c diff.Change) bool {
		return c.Op != diff.OpChange || c.Path.LastField() != "description" || c.To == ""
	})
	if len(changes) == 0 {
		changes = r.Estimate()
	}
	return slices.Clone(changes[:min(len(changes), 1)])
}

func (r *Result) stillWanted(path diff.Path) bool {
	value, _ := path.In(r.Desired)
	return value != nil
}

// alwaysEmpty reports whether the release has never put anything at a path.
func (r *Result) alwaysEmpty(path diff.Path) bool {
	return len(r.Stored) > 0 && !slices.ContainsFunc(r.Stored, func(stored map[string]any) bool {
		value, _ := path.In(stored)
		return value != nil && value != ""
	})
}

// wasSet reports whether what a change removes may have come from the release.
func (r *Result) wasSet(c diff.Change) bool {
	return c.Path[len(c.Path)-1].IsItem || slices.ContainsFunc(r.Stored, func(stored map[string]any) bool {
		value, _ := c.Path.In(stored)
		return value != nil && (!reflect.ValueOf(value).IsZero() || !r.stillWanted(c.Path))
	})
}

// canonical spells the object as the server would, as far as its Go type tells.
func canonical(object map[string]any) map[string]any {
	converter := runtime.DefaultUnstructuredConverter
	spelled := runtime.DeepCopyJSON(object)
	if value := typed(object); value != nil && converter.FromUnstructured(object, value) == nil {
		if respelled, err := converter.ToUnstructured(value); err == nil {
			spelled = respelled
		}
	}
	diff.DropNulls(spelled)
	return spelled
}

// withoutCommonProperties empties in two CRDs the properties in which they
// agree. Respelling a schema takes time that grows with the square of its depth.
func withoutCommonProperties(field string, a, b any) (_, _ any) {
	switch a := a.(type) {
	case map[string]any:
		if b, isMap := b.(map[string]any); isMap {
			a, b = maps.Clone(a), maps.Clone(b)
			for name := range a {
				switch _, shared := b[name]; {
				case !shared:
				case field != "properties":
					a[name], b[name] = withoutCommonProperties(name, a[name], b[name])
				case diff.Equal(a[name], b[name]):
					a[name], b[name] = map[string]any{}, map[string]any{}
				default: // The name is the user's, and may itself be "properties".
					a[name], b[name] = withoutCommonProperties("", a[name], b[name])
				}
			}
			return a, b
		}
	case []any:
		b, isList := b.([]any)
		if isList && field == "versions" && slices.Equal(diff.Items(nil, a), diff.Items(nil, b)) {
			a, b = slices.Clone(a), slices.Clone(b)
			for i := range a {
				a[i], b[i] = withoutCommonProperties("", a[i], b[i])
			}
			return a, b
		}
	}
	return a, b
}
