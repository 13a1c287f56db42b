package kustomize

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// followRenames updates the references to objects that a JSON patch renamed or moved.
// Only a build knows where references are, so one is made, and its strings are taken.
func followRenames(objects []*object) error {
	objects = slices.DeleteFunc(slices.Clone(objects), func(o *object) bool { return idOf(o.patched).Name == "" })
	if !slices.ContainsFunc(objects, (*object).renamed) {
		return nil
	}
	var input strings.Builder
	for _, o := range objects {
		input.WriteString("---\n" + toJSON(o.buildable()) + "\n")
	}
	files := filesys.MakeFsInMemory()
	err := errors.Join(
		files.WriteFile("objects.yaml", []byte(input.String())),
		files.WriteFile("kustomization.yaml", []byte("resources: [objects.yaml]")),
	)
	if err != nil {
		return err
	}
	built, err := build(files, ".")
	if err != nil {
		return err
	}
	for i, followed := range built.Resources() {
		fields, err := treeOf(&followed.RNode)
		if err != nil {
			return err
		}
		objects[i].patched = withStringsOf(objects[i].patched, fields).(tree)
	}
	return nil
}

func (o *object) renamed() bool { return !idOf(o.rendered).Equals(idOf(o.patched)) }

// buildable returns the object in a form that a build keeps, and that tells of its former identity.
func (o *object) buildable() tree {
	annotations := tree{}
	maps.Copy(annotations, metadataMap(o.patched, "annotations"))
	delete(annotations, konfig.IgnoredByKustomizeAnnotation)
	if was := idOf(o.rendered); o.renamed() {
		annotations[konfig.ConfigAnnoDomain+"/previousKinds"] = was.Kind
		annotations[konfig.ConfigAnnoDomain+"/previousNames"] = was.Name
		annotations[konfig.ConfigAnnoDomain+"/previousNamespaces"] = was.EffectiveNamespace()
	}
	kept := withoutNulls(o.patched).(tree)
	kept["metadata"].(tree)["annotations"] = annotations
	return kept
}

// withoutNulls returns a copy that has an empty map for each null item, which a build refuses.
func withoutNulls(value any) any {
	switch value := value.(type) {
	case tree:
		fields := tree{}
		for name, child := range value {
			if child != nil {
				fields[name] = withoutNulls(child)
			}
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = withoutNulls(item)
		}
		return items
	case nil:
		return tree{}
	}
	return value
}

// withStringsOf returns a copy of a value, with the strings that another has in the place of its own.
func withStringsOf(value, other any) any {
	switch value := value.(type) {
	case tree:
		others, _ := other.(tree)
		fields := tree{}
		if namespace, isText := others["namespace"].(string); isText { // A subject may gain one.
			fields["namespace"] = namespace
		}
		for name, child := range value {
			fields[name] = withStringsOf(child, others[name])
		}
		return fields
	case []any:
		others, _ := other.([]any)
		items := slices.Clone(value)
		for i := range min(len(items), len(others)) {
			items[i] = withStringsOf(items[i], others[i])
		}
		return items
	case string:
		if text, isText := other.(string); isText {
			return text
		}
	}
	return value
}
