package manifest

import (
	"encoding"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// A decoder fills tagged structs from YAML. Unlike the YAML library's own, it
// goes on after a fault, keeps positions, and leaves `version: 1.10` as written.
type decoder struct {
	settings Settings
	// file is the one being decoded.
	file   string
	faults []*yamlfile.Error

	vars        Vars
	readingVars bool
	// written is where each variable is defined, and ownVars names those that use a release's own.
	written map[string]part
	ownVars []string
	// unchosen is set if the manifest has environments, and none is chosen.
	unchosen *missingEnvironment
	// unresolved holds those of the faults that say a variable has no value.
	unresolved []error
	// ownDefaults holds all defaults if they differ between releases. namespaceAt is where they
	// name a namespace.
	ownDefaults []part
	namespaceAt yamlfile.Position
	// patchesAt is where each file of a patch is named.
	patchesAt map[release.Path]yamlfile.Position
}

func newDecoder(settings Settings) *decoder {
	return &decoder{settings: settings, vars: Vars{}, patchesAt: map[release.Path]yamlfile.Position{}}
}

// dir is what relative paths start from.
func (d *decoder) dir() string { return filepath.Dir(d.file) }

// A custom type of this package has more than one spelling, or needs the decoder's context.
type custom interface {
	decode(d *decoder, key string, node *yaml.Node)
}

func (d *decoder) at(node *yaml.Node) yamlfile.Position {
	return yamlfile.Position{File: d.file, Line: node.Line}
}

func (d *decoder) fail(at yamlfile.Position, format string, args ...any) {
	d.faults = append(d.faults, at.Errorf(format, args...))
}

// reject is fail for a node of the file being decoded.
func (d *decoder) reject(node *yaml.Node, format string, args ...any) {
	d.fail(d.at(node), format, args...)
}

// add records an error, if there is one.
func (d *decoder) add(err error) {
	if fault, located := errors.AsType[*yamlfile.Error](err); located {
		d.faults = append(d.faults, fault)
		if _, needsOne := errors.AsType[*NoEnvironmentError](err); needsOne {
			d.unchosen.faults[fault] = true
		}
	} else if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		d.fail(yamlfile.Position{File: pathErr.Path}, "%v", pathErr.Err)
	} else if err != nil {
		d.fail(yamlfile.Position{File: d.file}, "%v", err)
	}
}

func (d *decoder) failedAt(at yamlfile.Position) bool {
	return slices.ContainsFunc(d.faults, func(fault *yamlfile.Error) bool { return fault.Position == at })
}

const itemOf = "an item of "

var kindNames = map[yaml.Kind]string{
	yaml.ScalarNode:   "a single value",
	yaml.SequenceNode: "a list",
	yaml.MappingNode:  "a map",
}

func (d *decoder) expect(kind yaml.Kind, key string, node *yaml.Node) bool {
	if node.Kind == kind {
		return true
	}
	if name, is := wholeVariable(node); is && d.vars.lack(d.at(node), name) != nil {
		d.addUnresolved(d.vars.lack(d.at(node), name))
	} else {
		d.reject(node, "%s must be %s, not %s", key, kindNames[kind], kindNames[node.Kind])
	}
	return false
}

// decode sets what target points to from node. A null leaves it as it is.
func (d *decoder) decode(key string, node *yaml.Node, target any) {
	if node = d.vars.spliced(node); yamlfile.IsNull(node) || d.decodeSpecial(key, node, target) {
		return
	}
	if node.Kind == yaml.ScalarNode {
		var ok bool
		if node, ok = d.expand(key, node); !ok || yamlfile.IsNull(node) {
			return
		}
	}
	if target, ok := target.(encoding.TextUnmarshaler); ok {
		if d.expect(yaml.ScalarNode, key, node) {
			if err := target.UnmarshalText([]byte(node.Value)); err != nil {
				d.reject(node, "%s: %v", key, err)
			}
		}
		return
	}
	switch out := reflect.ValueOf(target).Elem(); out.Kind() {
	case reflect.Pointer:
		out.Set(reflect.New(out.Type().Elem()))
		d.decode(key, node, out.Interface())
	case reflect.Struct:
		d.fields(key, node, target)
	case reflect.Slice:
		d.list(key, node, out)
	case reflect.Map:
		d.entries(key, node, out)
	default:
		d.scalar(key, node, out)
	}
}

// fields decodes a map into the struct that target points to, over what it holds.
// The caller decodes the keys named in later.
func (d *decoder) fields(key string, node *yaml.Node, target any, later ...string) {
	out := reflect.ValueOf(target).Elem()
	known := fieldsOf(out.Type())
	positions := d.eachKey(key, node, func(name, value *yaml.Node) {
		if _, isTop := target.(*Manifest); isTop && isFreeKey(name.Value) {
			return
		}
		if index, ok := known[name.Value]; !ok {
			d.unknownKey(name, keysOf(out.Type()))
		} else if !slices.Contains(later, name.Value) {
			field := out.FieldByIndex(index)
			decode := func() { d.decode(name.Value, value, field.Addr().Interface()) }
			if cause := d.attemptIf(d.mayLack(target, name.Value), decode); cause != nil {
				d.doWithout(target, field, cause)
			}
		}
	})
	if located, ok := target.(interface{ origin() *Origin }); ok && positions != nil {
		if origin := located.origin(); origin.keys == nil {
			*origin = Origin{at: d.at(node), keys: positions}
		} else {
			maps.Copy(origin.keys, positions)
		}
	}
}

// isFreeKey reports whether a key of the top level is the user's own, as for anchors.
func isFreeKey(key string) bool { return strings.HasPrefix(key, "x-") }

func fieldsOf(t reflect.Type) map[string][]int {
	fields := map[string][]int{}
	for _, field := range reflect.VisibleFields(t) {
		if name := field.Tag.Get("yaml"); name != "" && name != "-" {
			fields[name] = field.Index
		}
	}
	return fields
}

func keysOf(t reflect.Type) []string { return slices.Sorted(maps.Keys(fieldsOf(t))) }

// eachKey visits the entries of a map, and returns where its keys stand. It returns
// nil for a node that is absent, or is reported as not a map.
func (d *decoder) eachKey(key string, node *yaml.Node, visit func(key, value *yaml.Node)) map[string]yamlfile.Position {
	if node == nil {
		return nil
	}
	if node = d.vars.spliced(node); !d.expect(yaml.MappingNode, key, node) {
		return nil
	}
	positions := map[string]yamlfile.Position{}
	for key, value := range yamlfile.Pairs(node) {
		key, ok := d.expand("a key", key)
		if !ok {
			continue
		}
		if first, repeated := positions[key.Value]; repeated {
			d.reject(key, "%s is already set on line %d; remove one", key.Value, first.Line)
			continue
		}
		positions[key.Value] = d.at(key)
		visit(key, value)
	}
	return positions
}

func (d *decoder) list(key string, node *yaml.Node, out reflect.Value) {
	if !d.expect(yaml.SequenceNode, key, node) {
		return
	}
	out.Set(reflect.MakeSlice(out.Type(), 0, len(node.Content)))
	for _, child := range node.Content {
		if yamlfile.IsNull(child) {
			d.reject(child, "%s has an empty item; remove it", key)
			continue
		}
		item := reflect.New(out.Type().Elem())
		d.decode(itemOf+key, child, item.Interface())
		out.Set(reflect.Append(out, item.Elem()))
	}
}

func (d *decoder) entries(key string, node *yaml.Node, out reflect.Value) {
	out.Set(reflect.MakeMap(out.Type()))
	d.eachKey(key, node, func(name, value *yaml.Node) {
		entry := reflect.New(out.Type().Elem())
		d.decode(key+"."+name.Value, value, entry.Interface())
		out.SetMapIndex(reflect.ValueOf(name.Value), entry.Elem())
	})
}

func (d *decoder) scalar(key string, node *yaml.Node, out reflect.Value) {
	if !d.expect(yaml.ScalarNode, key, node) {
		return
	}
	if words := enums[out.Type()]; words != nil && !slices.Contains(words, node.Value) {
		d.reject(node, "%s must be one of %s, not %q", key, strings.Join(words, ", "), node.Value)
		return
	}
	switch out.Kind() {
	case reflect.Bool:
		// A reference gives a string, so quotes make no difference.
		bare := &yaml.Node{Kind: yaml.ScalarNode, Value: node.Value}
		if yamlfile.IsNull(bare) || bare.Decode(out.Addr().Interface()) != nil {
			d.reject(node, "%s must be true or false, not %q", key, node.Value)
		}
	case reflect.Int:
		number, err := strconv.ParseUint(node.Value, 10, 31)
		if err != nil {
			d.reject(node, "%s must be a whole number, 0 or more, not %q", key, node.Value)
		}
		out.SetInt(int64(number))
	default:
		if out.Type() == reflect.TypeFor[release.Allowance]() {
			if err := plan.CheckAllowance(node.Value); err != nil {
				d.reject(node, "%s: %v", key, err)
			}
		}
		out.SetString(node.Value)
	}
}
