// Package values merges a release's layers of values as Helm does, and
// remembers where each key came from. It also reads a release's plain objects,
// which take variables in the same way.
package values

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/sops"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// Merged are the values that a release passes to its chart.
type Merged struct {
	Tree map[string]any
	// Sources lists where keys were set, later over earlier.
	Sources []plan.ValueSource
	// Sensitive are the paths that the manifest declares secret.
	Sensitive []diff.Path

	resolver manifest.Resolver
}

// Merge reads and merges a release's values, and reports all their faults. live
// are the deployed values, which only reuseValues looks at.
func Merge(r *manifest.Release, resolver manifest.Resolver, live map[string]any) (*Merged, error) {
	m := &Merged{Tree: map[string]any{}, Sensitive: slices.Clone(r.SensitivePaths), resolver: resolver}
	if r.ReuseValues {
		m.Tree = diff.Clone(live)
		m.Sources = []plan.ValueSource{{Place: "the live release"}}
	}
	var errs []error
	for _, layer := range r.Layers {
		errs = append(errs, m.addLayer(layer)...)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return m, nil
}

func (m *Merged) addLayer(layer manifest.Layer) (errs []error) {
	for _, file := range layer.ValuesFiles {
		errs = append(errs, m.addFile(file))
	}
	for _, file := range layer.SecretFiles {
		errs = append(errs, m.addSecretFile(file))
	}
	if layer.Values.Node != nil {
		errs = append(errs, m.add(reader{file: layer.Values.File, expands: true}, layer.Values.Node))
	}
	for _, from := range layer.ValuesFrom {
		errs = append(errs, m.addKey("ConfigMap", from.ConfigMap, from.At("configMapKeyRef")), m.addKey("Secret", from.Secret, from.At("secretKeyRef")))
	}
	for mode, entries := range []manifest.Assignments{typed: layer.Set, asString: layer.SetString, sensitive: layer.SetSensitive} {
		for _, entry := range entries {
			errs = append(errs, m.assign(entry, setMode(mode)))
		}
	}
	return append(errs, m.addFlags(layer))
}

func (m *Merged) addFile(file manifest.File) error {
	documents, err := yamlfile.Read(string(file.Path))
	if errors.Is(err, fs.ErrNotExist) && file.Optional {
		return nil
	}
	if _, located := errors.AsType[*yamlfile.Error](err); located && strings.HasSuffix(string(file.Path), ".gotmpl") {
		return fmt.Errorf("%w\nA values file is plain YAML, and no template in it is run; use ${var.NAME} instead", err)
	}
	return errors.Join(err, m.add(reader{file: string(file.Path), expands: true}, documents...))
}

func (m *Merged) addSecretFile(file manifest.File) error {
	documents, err := sops.Documents(string(file.Path))
	switch {
	case err == nil:
		return m.add(reader{file: string(file.Path), secret: true}, documents...)
	case errors.Is(err, fs.ErrNotExist) && file.Optional:
		return nil
	case m.resolver.Lenient:
		// sops leaves the keys readable, and the encrypted values will do.
		m.resolver.OnLeftOut("the secrets in " + string(file.Path))
		documents, err = yamlfile.Read(string(file.Path))
		err = errors.Join(err, m.add(reader{file: string(file.Path), secret: true}, documents...))
		delete(m.Tree, "sops")
		return err
	default:
		return file.At("path").Errorf("%v", err)
	}
}

func (m *Merged) addKey(kind string, ref *manifest.KeyRef, at yamlfile.Position) error {
	if ref == nil {
		return nil
	}
	source := *ref
	source.Key = cmp.Or(ref.Key, "values.yaml")
	if m.resolver.ReadKey == nil {
		m.resolver.OnLeftOut(fmt.Sprintf("%s %s (%s)", kind, ref.Name, at))
		return nil
	}
	text, err := m.resolver.ReadKey(kind, source)
	if errors.Is(err, manifest.ErrMissing) && ref.Optional {
		return nil
	}
	if err != nil {
		return at.Errorf("%v", err)
	}
	name := fmt.Sprintf("%s %s, %s", kind, source.Name, source.Key)
	documents, err := yamlfile.Parse(name, []byte(text))
	if fault, located := errors.AsType[*yamlfile.Error](err); located && kind == "Secret" {
		return fault.Errorf("not valid YAML") // The parser's words may quote a secret.
	}
	return errors.Join(err, m.add(reader{file: name, secret: kind == "Secret"}, documents...))
}

func (m *Merged) add(r reader, documents ...*yaml.Node) error {
	r.resolver = m.resolver
	for _, root := range documents {
		if root.Kind != yaml.MappingNode {
			return r.at(root).Errorf("values must be a map of keys, as in replicaCount: 2")
		}
		layer, err := r.readMap(nil, root)
		if err != nil {
			return err
		}
		overlay(m.Tree, layer)
	}
	m.Sources, m.Sensitive = append(m.Sources, r.sources...), append(m.Sensitive, r.sensitive...)
	return nil
}

// overlay merges maps and replaces everything else, nulls included: Helm
// applies those to the chart's defaults later.
func overlay(base, layer map[string]any) {
	for key, value := range layer {
		below, baseIsMap := base[key].(map[string]any)
		if above, isMap := value.(map[string]any); isMap && baseIsMap {
			overlay(below, above)
		} else {
			base[key] = value
		}
	}
}
