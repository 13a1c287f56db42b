package helm

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// podOwners says where each workload keeps its selector and its pods' template.
var podOwners = map[string][]string{
	"apps/v1 Deployment": {"spec"}, "apps/v1 StatefulSet": {"spec"}, "apps/v1 DaemonSet": {"spec"},
	"apps/v1 ReplicaSet": {"spec"}, "batch/v1 Job": {"spec"}, "batch/v1 CronJob": {"spec", "jobTemplate", "spec"},
}

// decorate adds the common labels and annotations to one document, as it is sent.
func (o Options) decorate(document string) (string, error) {
	if len(o.Labels)+len(o.Annotations) == 0 {
		return document, nil
	}
	var object map[string]any
	if err := utilyaml.Unmarshal([]byte(withNewline(document)), &object); err != nil || len(object) == 0 {
		return document, err
	}
	o.decorateObject(object)
	text, err := yaml.Marshal(object)
	return string(text), err
}

func (o Options) decorateObject(object map[string]any) {
	if items, isList := release.Unlist(object); isList {
		for _, item := range items {
			o.decorateObject(item)
		}
		return
	}
	owner := podOwners[fmt.Sprint(object["apiVersion"], " ", object["kind"])]
	for key, value := range o.Annotations {
		nestedMap(object, "metadata", "annotations")[key] = value
	}
	for key, value := range o.Labels {
		nestedMap(object, "metadata", "labels")[key] = value
		// A pod must go on matching its workload's selector.
		if spec := nestedMap(object, owner...); owner != nil && !selectsBy(spec, key) {
			nestedMap(spec, "template", "metadata", "labels")[key] = value
		}
	}
}

// selectsBy reports whether the selector in a workload's spec looks at a label.
func selectsBy(spec map[string]any, label string) bool {
	_, matched, _ := unstructured.NestedFieldNoCopy(spec, "selector", "matchLabels", label)
	expressions, _, _ := unstructured.NestedSlice(spec, "selector", "matchExpressions")
	return matched || slices.ContainsFunc(expressions, func(expression any) bool {
		fields, _ := expression.(map[string]any)
		return fields["key"] == label
	})
}

// nestedMap returns the map at a path, which it makes if need be.
func nestedMap(object map[string]any, path ...string) map[string]any {
	for _, name := range path {
		child, isMap := object[name].(map[string]any)
		if !isMap {
			child = map[string]any{}
			object[name] = child
		}
		object = child
	}
	return object
}
