package helmfile

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/suggest"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

var nodeType = reflect.TypeFor[yaml.Node]()

// fieldsByType holds what fieldsOf has returned.
var fieldsByType sync.Map

// fieldsOf returns the fields of one of the format's types by their keys.
func fieldsOf(t reflect.Type) map[string]reflect.StructField {
	if known, ok := fieldsByType.Load(t); ok {
		return known.(map[string]reflect.StructField)
	}
	fields := map[string]reflect.StructField{}
	for _, field := range reflect.VisibleFields(t) {
		if !field.Anonymous {
			fields[field.Tag.Get("yaml")] = field
		}
	}
	fieldsByType.Store(t, fields)
	return fields
}

// eachKey visits the keys in a tree of a type, with their fields. A key that the type lacks is an error.
func (p *positions) eachKey(node *yaml.Node, t reflect.Type, visit func(*yaml.Node, reflect.StructField)) error {
	var errs []error
	switch kind := t.Kind(); {
	case t == nodeType:
	case kind == reflect.Slice && node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			errs = append(errs, p.eachKey(item, t.Elem(), visit))
		}
	case node.Kind != yaml.MappingNode: // Decoding reports it, if it is wrong.
	case kind == reflect.Slice:
		return p.eachKey(node, t.Elem(), visit)
	case kind == reflect.Map:
		for _, value := range yamlfile.Pairs(node) {
			errs = append(errs, p.eachKey(value, t.Elem(), visit))
		}
	case kind == reflect.Struct:
		fields := fieldsOf(t)
		for key, value := range yamlfile.Pairs(node) {
			field, known := fields[key.Value]
			if !known {
				errs = append(errs, p.at(key).Errorf("helmfile has no key %q here.%s",
					key.Value, suggest.DidYouMean(key.Value, slices.Sorted(maps.Keys(fields)))))
				continue
			}
			if !isEmpty(value) {
				visit(key, field)
			}
			errs = append(errs, p.eachKey(value, field.Type, visit))
		}
	}
	return errors.Join(errs...)
}

// read decodes a tree of one of the format's types, and warns of its keys that have no effect.
func read[T any](l *loader, node *yaml.Node) (keys T, _ error) {
	err := l.eachKey(node, reflect.TypeFor[T](), func(key *yaml.Node, field reflect.StructField) {
		if why := field.Tag.Get("ignored"); why != "" {
			l.warn(key.Value, l.at(key), "%s has no effect here, since %s", key.Value, why)
		}
	})
	if err == nil {
		err = l.decode(node, &keys)
	}
	return keys, err
}

// refusals returns an error for each key in a tree that cannot be honoured.
func refusals[T any](l *loader, node *yaml.Node) error {
	var errs []error
	// read has reported the unknown keys.
	_ = l.eachKey(node, reflect.TypeFor[T](), func(key *yaml.Node, field reflect.StructField) {
		if instead := field.Tag.Get("refused"); instead != "" {
			errs = append(errs, l.at(key).Errorf("%s is not supported; %s", key.Value, instead))
		}
	})
	return errors.Join(errs...)
}
