package kustomize

import (
	"fmt"
	"maps"
	"slices"

	kubejson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/kustomize/api/filters/patchstrategicmerge"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// merge applies a strategic merge patch, which it consumes. It returns nil if that deletes the object.
func merge(fields tree, patch *yaml.RNode) (tree, error) {
	if err := address(patch, fields); err != nil {
		return nil, err
	}
	keepText(patch)
	var aside shelf
	schema := openapi.SchemaForResourceType(idOf(fields).AsTypeMeta())
	visible, err := yaml.Parse(toJSON(aside.hideFields(fields, []*yaml.RNode{patch}, schema, nil)))
	if err != nil {
		return nil, err
	}
	merged, err := patchstrategicmerge.Filter{Patch: patch}.Filter([]*yaml.RNode{visible})
	if err != nil || len(merged) == 0 {
		return nil, err
	}
	patched, err := treeOf(merged[0])
	aside.restore(patched)
	return patched, err
}

func treeOf(node *yaml.RNode) (fields tree, err error) {
	text, err := node.MarshalJSON()
	if err != nil {
		return nil, err
	}
	err = kubejson.Unmarshal(text, &fields)
	return fields, err
}

// address gives a patch the identity of its object, which it must not change.
func address(patch *yaml.RNode, fields tree) error {
	id := idOf(fields)
	patch.SetApiVersion(id.ApiVersion())
	patch.SetKind(id.Kind)
	for name, value := range map[string]string{yaml.NameField: id.Name, yaml.NamespaceField: id.Namespace} {
		var set yaml.Filter = yaml.Clear(name)
		if value != "" {
			set = yaml.SetField(name, yaml.NewStringRNode(value))
		}
		if err := patch.PipeE(yaml.LookupCreate(yaml.MappingNode, yaml.MetadataField), set); err != nil {
			return err
		}
	}
	return nil
}

// keepText makes strings of a patch's dates, and of its labels and annotations.
func keepText(patch *yaml.RNode) {
	retag(patch.YNode(), "!!timestamp")
	for _, name := range []string{yaml.LabelsField, yaml.AnnotationsField} {
		if entries, _ := patch.Pipe(yaml.Lookup(yaml.MetadataField, name)); entries != nil {
			retag(entries.YNode(), yaml.NodeTagBool, yaml.NodeTagInt, yaml.NodeTagFloat)
		}
	}
}

func retag(node *yaml.Node, tags ...string) {
	if slices.Contains(tags, node.Tag) {
		node.Tag = yaml.NodeTagString
	}
	for _, child := range node.Content {
		retag(child, tags...)
	}
}

// A shelf holds the parts of an object that a patch does not name. kustomize's merge
// would drop nulls from them, and list items that repeat a key or lack one. A marker
// with the part's index stands in for it, and goes if the patch replaces what is around it.
type shelf []any

const (
	fieldsMarker = "$hiddenFields"
	itemMarker   = "$hiddenItem"
)

func (s *shelf) put(part any) int {
	*s = append(*s, part)
	return len(*s) - 1
}

// hideFields returns a map with only its merge keys and what any of the patches names.
func (s *shelf) hideFields(fields tree, patches []*yaml.RNode, schema *openapi.ResourceSchema, keys []string) tree {
	visible, hidden := tree{}, tree{}
	for name, value := range fields {
		var parts []*yaml.RNode
		for _, patch := range patches {
			if field := patch.Field(name); field != nil {
				parts = append(parts, field.Value)
			}
		}
		if parts == nil && !slices.Contains(keys, name) {
			hidden[name] = value
			continue
		}
		var fieldSchema *openapi.ResourceSchema
		if schema != nil {
			fieldSchema = schema.Field(name)
		}
		switch value := value.(type) {
		case tree:
			visible[name] = s.hideFields(value, parts, fieldSchema, nil)
		case []any:
			visible[name] = s.hideItems(value, parts, fieldSchema)
		default:
			visible[name] = value
		}
	}
	if len(hidden) > 0 {
		visible[fieldsMarker] = s.put(hidden)
	}
	return visible
}

// hideItems hides the items of a keyed list that none of the patches names.
func (s *shelf) hideItems(items []any, patches []*yaml.RNode, schema *openapi.ResourceSchema) []any {
	var keys []string
	if schema != nil {
		_, keys = schema.PatchStrategyAndKeyList()
	}
	if len(keys) == 0 {
		return items
	}
	visible := make([]any, len(items))
	for i, item := range items {
		fields, _ := item.(tree)
		if parts := itemsNaming(fields, patches, keys); parts != nil {
			visible[i] = s.hideFields(fields, parts, schema.Elements(), keys)
			continue
		}
		standIn := tree{keys[0]: fmt.Sprint(itemMarker, i), itemMarker: s.put(item)}
		for _, key := range keys[1:] {
			if value, found := fields[key]; found {
				standIn[key] = value
			}
		}
		visible[i] = standIn
	}
	return visible
}

// itemsNaming returns the items of lists that agree with an item on its first merge
// key, and on the others where both have them.
func itemsNaming(item tree, lists []*yaml.RNode, keys []string) (naming []*yaml.RNode) {
	for _, list := range lists {
		for _, node := range list.Content() {
			candidate := yaml.NewRNode(node)
			differs := func(key string) bool {
				if field := candidate.Field(key); field != nil && item[key] != nil {
					return field.Value.YNode().Value != fmt.Sprint(item[key])
				}
				return key == keys[0]
			}
			if !slices.ContainsFunc(keys, differs) {
				naming = append(naming, candidate)
			}
		}
	}
	return naming
}

// restore puts the parts in the place of their markers.
func (s shelf) restore(merged any) any {
	switch merged := merged.(type) {
	case []any:
		for i, item := range merged {
			merged[i] = s.restore(item)
		}
	case tree:
		if item, marked := s.take(merged, itemMarker); marked {
			return item
		}
		part, _ := s.take(merged, fieldsMarker)
		for name, value := range merged {
			merged[name] = s.restore(value)
		}
		hidden, _ := part.(tree)
		maps.Copy(merged, hidden)
	}
	return merged
}

// take removes a marker, and returns the part that it stands for.
func (s shelf) take(fields tree, marker string) (part any, marked bool) {
	index, marked := fields[marker].(int64)
	if !marked || index < 0 || index >= int64(len(s)) {
		return nil, false
	}
	delete(fields, marker)
	return s[index], true
}
