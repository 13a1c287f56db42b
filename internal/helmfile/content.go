package helmfile

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/vals"
	"github.com/kubectlrelease/kubectl-release/internal/values"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// content is the release.Content of a definition.
type content struct {
	*definition
	// id and file find the same release in another reading.
	id        release.ID
	file      int
	arguments argumentValues
	// objectsIn is a folder of YAML or a kustomization that stands in for a chart.
	objectsIn string
	fault     error
}

// ReadObjects implements release.Content.
func (c *content) ReadObjects(release.Reader) ([]release.PlainObject, error) {
	if c.objectsIn == "" {
		return nil, nil
	}
	given := len(c.Values) + len(c.Secrets) + len(c.Set) + len(c.SetTemplate) + len(c.SetString) + len(c.SetStringTemplate)
	if given > 0 && values.KustomizationIn(c.objectsIn) != "" {
		return nil, c.where("values").Errorf("values for a kustomization are not supported; write them into %s", c.objectsIn)
	}
	objects, err := values.YAMLObjectsAt(c.objectsIn)
	if err == nil && len(objects) == 0 {
		err = c.where("chart").Errorf("%s has neither a Chart.yaml nor objects", c.objectsIn)
	}
	return objects, err
}

// ReadValues implements release.Content.
func (c *content) ReadValues(from release.Reader, _ map[string]any) (*release.Values, error) {
	merged, err := c.merge(from.Helm)
	if err == nil && c.evaluator.sawSecrets.Load() {
		merged.Sensitive = append(merged.Sensitive, c.derivedFromSecrets(&merged.Values, from.Helm)...)
	}
	for i := range merged.Sources {
		merged.Sources[i].Evaluated = true
	}
	return &merged.Values, err
}

// merge reads the values in the order in which helmfile hands them to Helm, and Helm takes them.
func (c *content) merge(helm release.HelmVersion) (*values.Merged, error) {
	m := values.NewMerged(release.Options{}, nil)
	errs := []error{c.fault}
	for i := range c.Values {
		errs = append(errs, c.addEntry(m, &c.Values[i], false, helm))
	}
	for i := range c.Secrets {
		errs = append(errs, c.addEntry(m, &c.Secrets[i], true, helm))
	}
	before, after := c.arguments.before, c.arguments.after
	errs = append(errs,
		m.AddFlags(values.Flags{Set: before.Set}, helm),
		c.assign(m, asTyped, "setTemplate", c.SetTemplate), c.assign(m, asTyped, "set", c.Set),
		m.AddFlags(values.Flags{Set: after.Set, SetString: before.SetString}, helm),
		c.assign(m, asString, "setStringTemplate", c.SetStringTemplate), c.assign(m, asString, "setString", c.SetString),
		m.AddFlags(values.Flags{SetString: after.SetString}, helm),
		c.assign(m, fromFile, "setTemplate", c.SetTemplate), c.assign(m, fromFile, "set", c.Set),
	)
	return m, errors.Join(errs...)
}

// readFile reads the file of values or of a patch that an entry names, unless it may be missing and is.
func (d *definition) readFile(entry *yaml.Node, secret bool) (_ text, found bool, _ error) {
	at, handler := d.at(entry), cmp.Or(d.MissingFileHandler, d.state.MissingFileHandler)
	switch paths, err := matching(d.state.dir, d.ValuesPathPrefix+entry.Value, at, handler); {
	case err != nil, len(paths) == 0:
		return text{}, false, err
	case len(paths) > 1:
		return text{}, false, at.Errorf("%s matches several files, which helmfile refuses too; list each", entry.Value)
	default:
		source, err := d.evaluator.readValues(paths[0], secret, d.state.dir, func() any { return d.data() })
		return source, true, err
	}
}

func (c *content) addEntry(m *values.Merged, entry *yaml.Node, secret bool, helm release.HelmVersion) error {
	if entry.Kind != yaml.ScalarNode {
		if secret {
			return c.at(entry).Errorf("secrets that are encrypted in place are not supported; move them to a file")
		}
		return c.add(m, values.File{Name: c.at(entry).File}, asHelmfileWrites(c.restored(entry)))
	}
	source, found, err := c.readFile(entry, secret)
	if err != nil || !found {
		return err
	}
	documents, err := source.parse(func(name string, content []byte) ([]*yaml.Node, error) {
		return values.Parse(name, content, helm)
	})
	err = redactIf(secret, err)
	// helmfile rewrites a file that has references, and hands any other to Helm as it is.
	rewritten := strings.Contains(source.content, "ref+")
	readsOne := helm != release.Helm4 || rewritten
	switch {
	case readsOne && len(documents) > 1:
		at := yamlfile.Position{File: source.file, Line: documents[1].Line}
		m.Unread, documents = append(m.Unread, at.String()+": a second document begins"), documents[:1]
	case readsOne && len(documents) == 1 && err != nil:
		m.Unread = append(m.Unread, err.Error())
	case err != nil:
		return err
	}
	for i, document := range documents {
		if secret { // The key is there if the file could not be decrypted.
			documents[i] = yamlfile.Without(document, "sops")
		}
		if rewritten {
			documents[i] = asHelmfileWrites(documents[i])
		}
	}
	return c.add(m, values.File{Name: source.file, Secret: secret}, documents...)
}

// add merges documents, whose references are secrets.
func (c *content) add(m *values.Merged, file values.File, documents ...*yaml.Node) error {
	file.Expand = func(name string, scalar *yaml.Node) (*yaml.Node, bool, error) {
		if !vals.HasReference(scalar.Value) {
			return scalar, false, nil
		}
		resolved, err := c.evaluator.resolve(c.state.dir, scalar.Value)
		if err != nil {
			return nil, false, yamlfile.Position{File: name, Line: scalar.Line}.Errorf("%v", err)
		}
		return renumbered(asHelmfileWrites(resolved), func(int) int { return scalar.Line }), true, nil
	}
	c.evaluator.resolveAhead(c.state.dir, documents)
	return m.Add(file, documents...)
}

// asHelmfileWrites returns values as Helm gets them once helmfile has read them and written them
// again. Its YAML is newer than Helm's: no and on are strings there, and 2020-01-01 is a time.
func asHelmfileWrites(node *yaml.Node) *yaml.Node {
	if node.Kind != yaml.ScalarNode {
		copied := *node
		copied.Content = yamlfile.Children(node)
		for i, child := range copied.Content {
			copied.Content[i] = asHelmfileWrites(child)
		}
		return &copied
	}
	var value any
	if node.Decode(&value) != nil { // Reading it reports that.
		return node
	}
	switch value := value.(type) {
	case string:
		return yamlfile.String(value, node.Line)
	case time.Time:
		return yamlfile.String(value.Format(time.RFC3339Nano), node.Line)
	case int:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!int", Value: strconv.Itoa(value), Line: node.Line}
	default:
		return node
	}
}
