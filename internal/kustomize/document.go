package kustomize

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/yaml"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

type tree = map[string]any

// A document is one part of a manifest. It has several objects if it is a list.
type document struct {
	text    string
	objects []*object
}

// An object has its fields as Helm reads them. A patch replaces these trees and never edits them.
type object struct {
	rendered tree
	// patched is nil once a patch has deleted the object.
	patched tree
}

func (o *object) changed() bool { return !reflect.DeepEqual(o.rendered, o.patched) }

// ids returns the two identities that a patch may know the object by.
func (o *object) ids() []resid.ResId { return []resid.ResId{idOf(o.rendered), idOf(o.patched)} }

func idOf(fields tree) resid.ResId {
	u := unstructured.Unstructured{Object: fields}
	group, version := resid.ParseGroupVersion(u.GetAPIVersion())
	return resid.NewResIdWithNamespace(resid.NewGvk(group, version, u.GetKind()), u.GetName(), u.GetNamespace())
}

// split cuts a manifest before each separator. A document that does not parse has
// no objects: whoever reads the result reports it, with its template.
func split(manifest string) []document {
	var documents []document
	for manifest != "" {
		end := len(manifest)
		if i := strings.Index(manifest, "\n---"); i >= 0 {
			end = i + 1
		}
		fields, _ := parse(manifest[:end])
		documents = append(documents, document{manifest[:end], objectsIn(fields)})
		manifest = manifest[end:]
	}
	return documents
}

func parse(text string) (fields tree, err error) {
	err = kubeyaml.Unmarshal([]byte(text), &fields)
	return fields, err
}

func objectsIn(fields tree) (objects []*object) {
	items, isList := release.Unlist(fields)
	if len(fields) > 0 && !isList {
		return []*object{{rendered: fields, patched: fields}}
	}
	for _, item := range items {
		objects = append(objects, objectsIn(item)...)
	}
	return objects
}

var sourceComment = regexp.MustCompile(`(?m)^# Source: .*\n`)

func join(documents []document) string {
	var manifest strings.Builder
	for _, d := range documents {
		if !slices.ContainsFunc(d.objects, (*object).changed) {
			manifest.WriteString(d.text)
			continue
		}
		for _, o := range d.objects {
			if o.patched != nil {
				manifest.WriteString("---\n" + sourceComment.FindString(d.text) + format(o.patched))
			}
		}
	}
	return manifest.String()
}

// format writes block YAML where that reads back the same. It does not for a key
// named <<, or for blank lines at the very end, which Helm trims.
func format(fields tree) string {
	text, _ := yaml.Marshal(fields) // After an error it is empty, and so does not read back.
	if read, _ := parse(strings.TrimSpace(string(text)) + "\n"); reflect.DeepEqual(read, fields) {
		return string(text)
	}
	return toJSON(fields) + "\n"
}

// unprintable matches what JSON leaves as it is, and YAML would refuse or fold.
var unprintable = regexp.MustCompile(`[\x{7f}-\x{9f}\x{feff}\x{fffe}\x{ffff}]`)

// toJSON returns JSON that every YAML parser reads alike.
func toJSON(fields tree) string {
	text, _ := json.Marshal(fields) // It was read from JSON.
	return unprintable.ReplaceAllStringFunc(string(text), func(character string) string {
		return fmt.Sprintf(`\u%04x`, []rune(character)[0])
	})
}
