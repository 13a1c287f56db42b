package values

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/kubectlrelease/kubectl-release/internal/kustomize"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// Objects returns the objects in the documents of a file.
func Objects(file string, expand Expander, documents ...*yaml.Node) ([]release.PlainObject, error) {
	var objects []release.PlainObject
	for _, document := range withoutLists(documents) {
		r := reader{File: File{Name: file, Expand: expand}, object: true}
		if document.Kind != yaml.MappingNode {
			return nil, r.at(document).Errorf("this is not a Kubernetes object")
		}
		fields, err := r.readMap(nil, document)
		if err != nil {
			return nil, err
		}
		if fields["apiVersion"] == nil || fields["kind"] == nil {
			return nil, r.at(document).Errorf("an object needs apiVersion and kind")
		}
		objects = append(objects, release.PlainObject{File: filepath.Base(file), Fields: fields, Sensitive: r.sensitive})
	}
	return objects, nil
}

// withoutLists puts its items in the place of each List, so that each has its
// own sensitive fields.
func withoutLists(documents []*yaml.Node) (objects []*yaml.Node) {
	for _, document := range documents {
		var list struct {
			Kind  string
			Items yaml.Node
		}
		if document.Decode(&list) == nil && strings.HasSuffix(list.Kind, "List") && list.Items.Kind == yaml.SequenceNode {
			objects = append(objects, withoutLists(list.Items.Content)...)
		} else {
			objects = append(objects, document)
		}
	}
	return objects
}

// objectsFile matches the names of YAML and JSON files that are not hidden.
var objectsFile = regexp.MustCompile(`(?i)^[^.].*\.(ya?ml|json)$`)

var yamlObjectsFile = regexp.MustCompile(`^[^.].*\.ya?ml$`)

// ObjectsAt returns the objects in a file, a folder or a kustomization. It reads the
// YAML and JSON files below root, and builds each folder that has a kustomization.
func ObjectsAt(root string, expand Expander) ([]release.PlainObject, error) {
	return objectsAt(root, objectsFile, expand)
}

// YAMLObjectsAt is ObjectsAt without the JSON files, and without variables.
func YAMLObjectsAt(root string) ([]release.PlainObject, error) {
	return objectsAt(root, yamlObjectsFile, nil)
}

func objectsAt(root string, names *regexp.Regexp, expand Expander) (objects []release.PlainObject, err error) {
	add := func(file string, documents []*yaml.Node, readErr error) error {
		found, err := Objects(file, expand, documents...)
		objects = append(objects, found...)
		return cmp.Or(err, readErr)
	}
	if slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(root)) {
		root = filepath.Dir(root)
	}
	if info, err := os.Stat(root); err == nil && info.IsDir() {
		root += string(filepath.Separator) // So that a link to a folder is followed.
	}
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case !entry.IsDir() && (path == root || names.MatchString(entry.Name())):
			documents, err := yamlfile.Read(path)
			return add(path, documents, err)
		case !entry.IsDir():
			return nil
		case path != root && entry.Name()[0] == '.':
			return fs.SkipDir
		}
		if file := KustomizationIn(path); file != "" {
			documents, err := build(path)
			return cmp.Or(add(file, documents, err), fs.SkipDir)
		}
		return nil
	})
	return objects, err
}

// KustomizationIn returns a folder's kustomization file, or "".
func KustomizationIn(dir string) string {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

func build(dir string) ([]*yaml.Node, error) {
	text, err := kustomize.Build(dir)
	if err != nil {
		return nil, fmt.Errorf("kustomization %s: %w", dir, err)
	}
	return yamlfile.Parse(dir, text)
}
