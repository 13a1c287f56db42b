package manifest

import (
	"encoding"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/suggest"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// A decoder fills tagged structs from YAML. Unlike the YAML library's own, it
// goes on after a fault, keeps positions, and leaves `version: 1.10` as written.
type decoder struct {
	file string
	// dir is what relative paths are relative to.
	dir    string
	faults []*yamlfile.Error
	// defaults is what each release starts from.
	defaults Defaults
}

// A custom type has more than one spelling, or needs the decoder's context.
type custom interface {
	decode(d *decoder, key string, node *yaml.Node)
}

func (d *decoder) at(node *yaml.Node) yamlfile.Position {
	return yamlfile.Position{File: d.file, Line: node.Line}
}

func (d *decoder) fail(at yamlfile.Position, format string, args ...any) {
	d.faults = append(d.faults, at.Errorf(format, args...))
}

var kindNames = map[yaml.Kind]string{
	yaml.ScalarNode:   "a single value",
	yaml.SequenceNode: "a list",
	yaml.MappingNode:  "a map",
}

func (d *decoder) expect(kind yaml.Kind, key string, node *yaml.Node) bool {
	if node.Kind != kind {
		d.fail(d.at(node), "%s must be %s, not %s", key, kindNames[kind], kindNames[node.Kind])
	}
	return node.Kind == kind
}

// decode sets out from node. A null leaves out as it is.
func (d *decoder) decode(key string, node *yaml.Node, out reflect.Value) {
	if yamlfile.IsNull(node) {
		return
	}
	switch target := out.Addr().Interface().(type) {
	case custom:
		target.decode(d, key, node)
		return
	case encoding.TextUnmarshaler:
		if d.expect(yaml.ScalarNode, key, node) {
			if err := target.UnmarshalText([]byte(node.Value)); err != nil {
				d.fail(d.at(node), "%s: %v", key, err)
			}
		}
		return
	}
	switch out.Kind() {
	case reflect.Struct:
		d.fields(key, node, out.Addr().Interface())
	case reflect.Slice:
		d.list(key, node, out)
	case reflect.Map:
		d.entries(key, node, out)
	default:
		d.scalar(key, node, out)
	}
}

// fields decodes a map into the struct that target points to.
func (d *decoder) fields(key string, node *yaml.Node, target any) {
	if !d.expect(yaml.MappingNode, key, node) {
		return
	}
	out := reflect.ValueOf(target).Elem()
	known := map[string][]int{}
	for _, field := range reflect.VisibleFields(out.Type()) {
		if name := field.Tag.Get("yaml"); name != "" {
			known[name] = field.Index
		}
	}
	positions := d.eachKey(node, func(name, value *yaml.Node) {
		if index, ok := known[name.Value]; ok {
			d.decode(name.Value, value, out.FieldByIndex(index))
		} else {
			d.unknownKey(name, slices.Sorted(maps.Keys(known)))
		}
	})
	if located, ok := target.(interface{ origin() *Origin }); ok {
		*located.origin() = Origin{at: d.at(node), keys: positions}
	}
}

func (d *decoder) eachKey(node *yaml.Node, visit func(key, value *yaml.Node)) map[string]yamlfile.Position {
	positions := map[string]yamlfile.Position{}
	for key, value := range yamlfile.Pairs(node) {
		if first, repeated := positions[key.Value]; repeated {
			d.fail(d.at(key), "%s is already set on line %d; remove one", key.Value, first.Line)
			continue
		}
		positions[key.Value] = d.at(key)
		visit(key, value)
	}
	return positions
}

func (d *decoder) unknownKey(key *yaml.Node, known []string) {
	switch nearest, likely := suggest.Nearest(key.Value, known); {
	case slices.Contains(reservedKeys, key.Value):
		d.fail(d.at(key), "%s is not supported by this version; remove it", key.Value)
	case likely:
		d.fail(d.at(key), "unknown key %q. Did you mean %s?", key.Value, nearest)
	default:
		d.fail(d.at(key), "unknown key %q. The keys here are %s", key.Value, strings.Join(known, ", "))
	}
}

// reservedKeys belong to the format but have no feature behind them.
var reservedKeys = []string{
	"vars", "namespaces", "environments", "enabled", "manifests", "secretFiles", "valuesFrom",
	"devel", "verify", "keyring", "dependencyUpdate", "reuseValues", "skipSchemaValidation",
	"enableDNS", "renderSubchartNotes", "commonLabels", "commonAnnotations", "patches", "postRenderer",
	"waitForJobs", "waitFor", "atomic", "cleanupOnFail", "forceReplace", "recreatePods", "noHooks",
	"disableOpenAPIValidation", "impersonateServiceAccount", "description", "keepResources", "keepHistory",
	"username", "password", "caFile", "certFile", "keyFile", "insecureSkipTLSVerify", "passCredentials",
	"sops", "secretKeyRef",
}

func (d *decoder) list(key string, node *yaml.Node, out reflect.Value) {
	if !d.expect(yaml.SequenceNode, key, node) {
		return
	}
	out.Set(reflect.MakeSlice(out.Type(), 0, len(node.Content)))
	for _, child := range node.Content {
		if yamlfile.IsNull(child) {
			d.fail(d.at(child), "%s has an empty item; remove it", key)
			continue
		}
		item := reflect.New(out.Type().Elem()).Elem()
		d.decode("an item of "+key, child, item)
		out.Set(reflect.Append(out, item))
	}
}

func (d *decoder) entries(key string, node *yaml.Node, out reflect.Value) {
	if !d.expect(yaml.MappingNode, key, node) {
		return
	}
	out.Set(reflect.MakeMap(out.Type()))
	d.eachKey(node, func(name, value *yaml.Node) {
		entry := reflect.New(out.Type().Elem()).Elem()
		d.decode(key+"."+name.Value, value, entry)
		out.SetMapIndex(reflect.ValueOf(name.Value), entry)
	})
}

func (d *decoder) scalar(key string, node *yaml.Node, out reflect.Value) {
	if !d.expect(yaml.ScalarNode, key, node) {
		return
	}
	switch out.Kind() {
	case reflect.Bool:
		if node.Decode(out.Addr().Interface()) != nil {
			d.fail(d.at(node), "%s must be true or false, without quotes, not %q", key, node.Value)
		}
	case reflect.Int:
		number, err := strconv.ParseUint(node.Value, 10, 31)
		if err != nil {
			d.fail(d.at(node), "%s must be a whole number, 0 or more, not %q", key, node.Value)
		}
		out.SetInt(int64(number))
	default:
		if limited, ok := out.Interface().(choice); ok && !slices.Contains(limited.choices(), node.Value) {
			d.fail(d.at(node), "%s must be one of %s, not %q", key, strings.Join(limited.choices(), ", "), node.Value)
		}
		out.SetString(node.Value)
	}
}
