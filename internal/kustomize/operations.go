package kustomize

import (
	"encoding/json"
	"fmt"

	jsonpatch "gopkg.in/evanphx/json-patch.v4" // As in kustomize: v5 refuses to replace a missing key.
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"
)

func parseOperations(text []byte) (_ jsonpatch.Patch, ok bool) {
	if !json.Valid(text) {
		text, _ = yaml.YAMLToJSON(text) // After an error it is empty, which DecodePatch refuses.
	}
	operations, err := jsonpatch.DecodePatch(text)
	return operations, err == nil
}

// applyOperations applies a JSON patch. As with kustomize, it can add an annotation
// to an object that has none, and need not quote its value.
func applyOperations(fields tree, operations jsonpatch.Patch) (patched tree, err error) {
	opened := runtime.DeepCopyJSON(fields)
	annotations := metadataMap(fields, "annotations")
	if metadata, ok := opened["metadata"].(tree); ok && annotations == nil {
		metadata["annotations"] = tree{}
	}
	text, err := operations.Apply([]byte(toJSON(opened)))
	if err != nil {
		return nil, err
	}
	if err := kubejson.Unmarshal(text, &patched); err != nil {
		return nil, err
	}
	written := metadataMap(patched, "annotations")
	for key, value := range written {
		switch value.(type) {
		case bool, int64, float64:
			if value != annotations[key] {
				written[key] = fmt.Sprint(value)
			}
		}
	}
	if annotations == nil && written != nil && len(written) == 0 {
		metadata := patched["metadata"].(tree)
		delete(metadata, "annotations")
		if null, found, _ := unstructured.NestedFieldNoCopy(fields, "metadata", "annotations"); found {
			metadata["annotations"] = null
		}
	}
	return patched, nil
}
