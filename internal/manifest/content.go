package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/sops"
	"github.com/kubectlrelease/kubectl-release/internal/values"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

func (r *Release) resolver(from release.Reader) resolver {
	return resolver{Reader: from, vars: r.Vars, comparing: r.comparing}
}

// ReadObjects implements release.Content.
func (r *Release) ReadObjects(from release.Reader) ([]release.PlainObject, error) {
	expand := r.resolver(from).expandValue
	var objects []release.PlainObject
	var errs []error
	for _, entry := range r.Manifests {
		var found []release.PlainObject
		var err error
		if entry.Inline.Node != nil {
			found, err = values.Objects(entry.Inline.File, expand, entry.Inline.Node)
		} else if found, err = values.ObjectsAt(string(entry.Path), expand); err == nil && found == nil {
			err = entry.At.Errorf("%s holds no objects", entry.Path)
		}
		objects = append(objects, found...)
		errs = append(errs, err)
	}
	return objects, errors.Join(errs...)
}

// ReadValues implements release.Content. It reports the faults of all layers.
func (r *Release) ReadValues(from release.Reader, deployed map[string]any) (*release.Values, error) {
	m := merger{values.NewMerged(r.Options, deployed), r.resolver(from)}
	return &m.Values, m.addLayers(r.Layers)
}

// A merger reads layers into values.
type merger struct {
	*values.Merged
	resolver
}

func (m merger) addLayers(layers []Layer) error {
	var errs []error
	for _, layer := range layers {
		errs = append(errs, m.addLayer(layer)...)
	}
	return errors.Join(errs...)
}

func (m merger) addLayer(layer Layer) (errs []error) {
	for _, file := range layer.ValuesFiles {
		errs = append(errs, m.addFile(file))
	}
	for _, file := range layer.SecretFiles {
		errs = append(errs, m.addSecretFile(file))
	}
	if layer.Values.Node != nil {
		errs = append(errs, m.Add(values.File{Name: layer.Values.File, Expand: m.expandValue}, layer.Values.Node))
	}
	for _, from := range layer.ValuesFrom {
		errs = append(errs, m.addKey("ConfigMap", from.ConfigMap, from.At("configMapKeyRef")))
		errs = append(errs, m.addKey("Secret", from.Secret, from.At("secretKeyRef")))
	}
	errs = slices.Concat(errs,
		m.assign(layer.Set, values.Assignment{}),
		m.assign(layer.SetString, values.Assignment{AsString: true}),
		m.assign(layer.SetSensitive, values.Assignment{Secret: true}),
	)
	return append(errs, m.AddFlags(values.Flags{Set: layer.SetFlags, SetString: layer.SetStringFlags}, m.Helm))
}

func (m merger) assign(entries Assignments, like values.Assignment) (errs []error) {
	m.secret = like.Secret
	for _, entry := range entries {
		scalar, secret, err := m.value(entry.Value)
		if err == nil {
			err = m.Set(values.Assignment{
				Key: entry.Key, Scalar: scalar, At: entry.At, AsString: like.AsString, Secret: like.Secret || secret,
			})
		}
		errs = append(errs, err)
	}
	return errs
}

func (m merger) addFile(file File) error {
	path := string(file.Path)
	documents, err := m.readFile(path)
	if errors.Is(err, fs.ErrNotExist) && file.Optional {
		return nil
	}
	if _, located := errors.AsType[*yamlfile.Error](err); located && strings.HasSuffix(path, ".gotmpl") {
		return fmt.Errorf("%w\nA values file is plain YAML, and no template in it is run; use ${var.NAME} instead", err)
	}
	return errors.Join(err, m.Add(values.File{Name: path, Expand: m.expandValue}, documents...))
}

func (m merger) readFile(path string) ([]*yaml.Node, error) {
	content, err := yamlfile.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return values.Parse(path, content, m.Helm)
}

func (m merger) addSecretFile(file File) error {
	secret := values.File{Name: string(file.Path), Secret: true}
	documents, err := sops.Documents(secret.Name)
	switch {
	case err == nil:
		return m.Add(secret, documents...)
	case errors.Is(err, fs.ErrNotExist) && file.Optional:
		return nil
	case m.Lenient:
		// sops leaves the keys readable, and the encrypted values will do.
		m.OnLeftOut(secretsIn(secret.Name))
		documents, err = yamlfile.Read(secret.Name)
		for i, document := range documents {
			documents[i] = yamlfile.Without(document, "sops")
		}
		return errors.Join(err, m.Add(secret, documents...))
	default:
		return file.At("path").Errorf("%v", err)
	}
}

func (m merger) addKey(kind string, ref *KeyRef, at yamlfile.Position) error {
	if ref == nil {
		return nil
	}
	source := *ref
	source.Key = cmp.Or(ref.Key, "values.yaml")
	if m.ReadKey == nil {
		what := kind + " " + ref.Name
		if !m.comparing { // Its line may differ between the sides.
			what += fmt.Sprintf(" (%s)", at)
		}
		m.OnLeftOut(what)
		return nil
	}
	text, err := m.readKey(kind, source)
	if errors.Is(err, release.ErrMissing) && ref.Optional {
		return nil
	}
	if err != nil {
		return at.Errorf("%v", err)
	}
	name := fmt.Sprintf("%s %s, %s", kind, source.Name, source.Key)
	documents, err := yamlfile.Parse(name, []byte(text))
	if err != nil && kind == "Secret" {
		return yamlfile.Redact(err)
	}
	return errors.Join(err, m.Add(values.File{Name: name, Secret: kind == "Secret"}, documents...))
}
