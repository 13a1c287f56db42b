package helm

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"
)

// podTemplates says where each workload keeps the template of its pods.
var podTemplates = map[string][]string{
	"Deployment": {"spec", "template"}, "StatefulSet": {"spec", "template"}, "DaemonSet": {"spec", "template"},
	"ReplicaSet": {"spec", "template"}, "Job": {"spec", "template"}, "CronJob": {"spec", "jobTemplate", "spec", "template"},
}

// decorate adds the common labels and annotations to one document.
func (o Options) decorate(document string) (string, error) {
	if len(o.Labels)+len(o.Annotations) == 0 {
		return document, nil
	}
	var object map[string]any
	if err := utilyaml.Unmarshal([]byte(document+"\n"), &object); err != nil || len(object) == 0 {
		return document, err
	}
	o.decorateObject(object)
	text, err := yaml.Marshal(object)
	return strings.TrimSuffix(string(text), "\n"), err
}

func (o Options) decorateObject(object map[string]any) {
	if items, isList := listItems(object); isList {
		for _, item := range items {
			o.decorateObject(item)
		}
		return
	}
	kind, _ := object["kind"].(string)
	for key, value := range o.Annotations {
		nestedMap(object, "metadata", "annotations")[key] = value
	}
	for key, value := range o.Labels {
		nestedMap(object, "metadata", "labels")[key] = value
		// A pod must go on matching its workload's selector.
		_, selected, _ := unstructured.NestedFieldNoCopy(object, "spec", "selector", "matchLabels", key)
		if template := podTemplates[kind]; template != nil && !selected {
			nestedMap(nestedMap(object, template...), "metadata", "labels")[key] = value
		}
	}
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
