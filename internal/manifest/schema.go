package manifest

import (
	"encoding/json"
	"reflect"
	"strconv"

	"github.com/invopop/jsonschema"
	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// Schema returns the JSON Schema of a manifest.
func Schema() ([]byte, error) {
	reflector := jsonschema.Reflector{
		FieldNameTag: "yaml", Anonymous: true, ExpandedStruct: true, RequiredFromJSONSchemaTags: true,
		Mapper: spelling,
		LookupComment: func(t reflect.Type, name string) string {
			if name == "" {
				return ""
			}
			field, _ := t.FieldByName(name)
			return field.Tag.Get("doc")
		},
	}
	schema := reflector.Reflect(&Manifest{})
	schema.Title = "A manifest for kubectl release"
	// The reflector does not look behind the types that spelling answers for.
	hidden := map[string]any{
		"Reference": &Reference{}, "Literal": &literal{}, "File": &plainFile{}, "IgnoreRule": &plainIgnoreRule{},
	}
	for name, value := range hidden {
		own := reflector.Reflect(value)
		own.Version, own.Definitions = "", nil
		schema.Definitions[name] = own
	}
	schema.PatternProperties = map[string]*jsonschema.Schema{"^x-": jsonschema.TrueSchema}
	for _, definition := range schema.Definitions {
		allowVariables(definition)
	}
	return json.MarshalIndent(schema, "", "  ")
}

// variable is the schema of a scalar that holds one.
var variable = &jsonschema.Schema{Type: "string", Pattern: `\$\{var\.`}

// allowVariables lets a variable stand for each map and list of a definition.
func allowVariables(definition *jsonschema.Schema) {
	for _, property := range definition.Properties.FromOldest() {
		if plain := *property; plain.Type == "array" || plain.Type == "object" || plain.Ref != "" {
			*property = jsonschema.Schema{Description: plain.Description, AnyOf: []*jsonschema.Schema{&plain, variable}}
			plain.Description = ""
		}
	}
}

type (
	plainFile       File
	plainIgnoreRule release.IgnoreRule
)

// spelling returns the schema of a type that is not written as Go declares it.
func spelling(t reflect.Type) *jsonschema.Schema {
	of := func(kind string) *jsonschema.Schema { return &jsonschema.Schema{Type: kind} }
	named := func(name string) *jsonschema.Schema { return &jsonschema.Schema{Ref: "#/$defs/" + name} }
	either := func(schemas ...*jsonschema.Schema) *jsonschema.Schema { return &jsonschema.Schema{AnyOf: schemas} }
	value := either(of("string"), of("number"), of("boolean"), of("null"), named("Reference"))

	if words := enums[t]; words != nil {
		enum := enumOf(words)
		for _, word := range words {
			if number, err := strconv.Atoi(word); err == nil {
				enum.Enum = append(enum.Enum, number)
			}
		}
		return either(enum, variable)
	}
	switch reflect.Zero(t).Interface().(type) {
	case release.Allowance:
		return enumOf(plan.AllowableCodes())
	case bool:
		return either(of("boolean"), variable)
	case int:
		return either(of("integer"), variable)
	case string, release.Duration:
		return either(of("string"), of("number"), of("boolean"))
	case Located, diff.Path:
		return of("string")
	case Fragment:
		return of("object")
	case Objects:
		return either(of("string"), of("object"))
	case release.PatchText:
		return either(of("string"), of("object"), of("array"))
	case File:
		return either(of("string"), named("File"))
	case release.IgnoreRule:
		return either(of("string"), named("IgnoreRule"))
	case Value:
		return value
	case Variable:
		return either(append(value.AnyOf, named("Literal"))...)
	case yaml.Node:
		return &jsonschema.Schema{}
	case Assignments:
		return &jsonschema.Schema{Type: "object", AdditionalProperties: value}
	default:
		return nil
	}
}

func enumOf(words []string) *jsonschema.Schema {
	var schema jsonschema.Schema
	for _, word := range words {
		schema.Enum = append(schema.Enum, word)
	}
	return &schema
}
