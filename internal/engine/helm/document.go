package helm

import (
	"encoding/base64"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sort"
	"strings"

	"helm.sh/helm/v3/pkg/releaseutil"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

// A Document is one object of a manifest or a hook.
type Document struct {
	// Ref has the namespace as written, which may be none.
	plan.Ref
	Template string
	Object   map[string]any
}

var sourceComment = regexp.MustCompile(`(?m)^# Source: (.+)$`)

// Parse returns the objects of a manifest, with each list replaced by its items.
// template names the origin of those that do not name their own.
func Parse(manifest, template string) ([]Document, error) {
	parts := releaseutil.SplitManifests(manifest)
	names := slices.Collect(maps.Keys(parts))
	sort.Sort(releaseutil.BySplitManifestsOrder(names))

	var documents []Document
	for _, name := range names {
		if source := sourceComment.FindStringSubmatch(parts[name]); source != nil {
			template = source[1]
		}
		// Splitting trims the newline that ends a block scalar, and Helm puts it back.
		var object map[string]any
		if err := yaml.Unmarshal([]byte(parts[name]+"\n"), &object); err != nil {
			return nil, fmt.Errorf("%s: %w", template, err)
		}
		var err error
		if documents, err = appendObject(documents, template, object); err != nil {
			return nil, err
		}
	}
	return documents, nil
}

func appendObject(documents []Document, template string, object map[string]any) ([]Document, error) {
	if len(object) == 0 {
		return documents, nil
	}
	u := unstructured.Unstructured{Object: object}
	if items, isList := listItems(object); isList {
		for _, fields := range items {
			var err error
			if documents, err = appendObject(documents, template, fields); err != nil {
				return nil, err
			}
		}
		return documents, nil
	}
	ref := plan.Ref{APIVersion: u.GetAPIVersion(), Kind: u.GetKind(), Namespace: u.GetNamespace(), Name: u.GetName()}
	if ref.APIVersion == "" || ref.Kind == "" || ref.Name == "" && u.GetGenerateName() == "" {
		return nil, fmt.Errorf("%s: an object needs apiVersion, kind and metadata.name, each as a string", template)
	}
	delete(object, "status")
	if ref.Is("", "Secret") {
		foldStringData(object)
	}
	return append(documents, Document{Ref: ref, Template: template, Object: object}), nil
}

// listItems returns the objects of a kind: List, or of a list of one kind.
func listItems(object map[string]any) (objects []map[string]any, isList bool) {
	kind, _ := object["kind"].(string)
	held, hasItems := object["items"]
	items, _ := held.([]any)
	for _, item := range items {
		if fields, isMap := item.(map[string]any); isMap {
			objects = append(objects, fields)
		}
	}
	return objects, hasItems && strings.HasSuffix(kind, "List")
}

// foldStringData does what the server does with a Secret's stringData, so that
// it can be compared with the live one. What the server would refuse stays.
func foldStringData(secret map[string]any) {
	plain, _ := secret["stringData"].(map[string]any)
	data, isMap := secret["data"].(map[string]any)
	if len(plain) > 0 && !isMap {
		data = map[string]any{}
		secret["data"] = data
	}
	for key, value := range plain {
		if text, isText := value.(string); isText || value == nil {
			data[key] = base64.StdEncoding.EncodeToString([]byte(text))
			delete(plain, key)
		}
	}
	if len(plain) == 0 {
		delete(secret, "stringData")
	}
}
