package helmfile

import (
	"cmp"
	"math"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// An environment is the state values so far. Templates see it as .Environment, under helmfile's names.
type environment struct {
	Name        string
	KubeContext string
	// Values are the environment's own, with the overrides on top. Defaults are those of the top-level values.
	Values       map[string]any
	Defaults     map[string]any
	CLIOverrides map[string]any
}

// stateData is what the parts of a helmfile, and the files of its state values, are rendered with.
type stateData struct {
	Environment environment
	Namespace   string
	Values      map[string]any
	StateValues *map[string]any
}

// stateData returns a copy of the values, since templates may change them.
func (l *loader) stateData(s scope) *stateData {
	e := s.environment
	e.Name, e.Defaults, e.CLIOverrides = l.Environment, diff.Clone(e.Defaults), diff.Clone(s.overrides.set)
	own := sparse.merge(e.Values, s.overrides.values)
	e.Values = byIndex.merge(own, s.overrides.set)
	data := &stateData{Environment: e, Namespace: l.Namespace}
	data.Values = byIndex.merge(sparse.merge(e.Defaults, own), s.overrides.set)
	data.StateValues = &data.Values
	return data
}

// environmentAfter returns the state values with those of one more part.
func (l *loader) environmentAfter(part *yaml.Node, s scope) (environment, error) {
	var keys struct {
		Values       []yaml.Node
		Environments map[string]environmentKeys
	}
	if err := l.decode(part, &keys); err != nil {
		return s.environment, err
	}
	own := keys.Environments[l.Environment]
	if strategy := own.MergeStrategy; strategy != "" && strategy != "override" && strategy != "fallback" {
		at := l.atKey(part, "environments")
		return s.environment, at.Errorf("mergeStrategy is %q; write override or fallback", strategy)
	}
	list := valuesList{entries: own.Values, scope: s, handler: own.MissingFileHandler}
	list.fallback = own.MergeStrategy == "fallback"
	plain, plainErr := l.readValuesList(list)
	secret, secretErr := l.readValuesList(valuesList{entries: own.Secrets, scope: s, handler: list.handler, secret: true})
	defaults, defaultsErr := l.readValuesList(valuesList{entries: keys.Values, scope: s})

	e := s.environment
	e.KubeContext = cmp.Or(own.KubeContext, e.KubeContext)
	e.Values = sparse.merge(e.Values, whole.merge(plain, secret))
	e.Defaults = sparse.merge(e.Defaults, defaults)
	return e, cmp.Or(plainErr, secretErr, defaultsErr)
}

// A valuesList is state values, each entry written in place or naming files.
type valuesList struct {
	entries []yaml.Node
	scope   scope
	// handler is its missingFileHandler.
	handler string
	secret  bool
	// fallback lets earlier entries win, and later ones see them.
	fallback bool
}

func (l *loader) readValuesList(list valuesList) (map[string]any, error) {
	merged := map[string]any{}
	add := func(layer map[string]any) {
		if list.fallback {
			merged = sparse.merge(layer, merged)
			list.scope.environment.Values = sparse.merge(list.scope.environment.Values, merged)
		} else {
			merged = whole.merge(merged, layer)
		}
	}
	for i := range list.entries {
		entry := &list.entries[i]
		if entry.Kind != yaml.ScalarNode {
			layer, err := stateValues(l.at(entry).File, l.restored(entry))
			if err != nil {
				return nil, err
			}
			add(layer)
			continue
		}
		paths, err := l.expand(list.scope.dir, entry.Value, l.at(entry), list.handler)
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			layer, err := l.readStateValues(path, list)
			if err != nil {
				return nil, err
			}
			add(layer)
		}
	}
	return merged, nil
}

// readStateValues reads the first document of a file, as helmfile does.
func (l *loader) readStateValues(path string, list valuesList) (map[string]any, error) {
	if filepath.Ext(path) == ".hcl" {
		return nil, yamlfile.Position{File: path}.Errorf("values in HCL are not supported; write them as YAML")
	}
	parse := func() (map[string]any, error) {
		data := func() any { return l.stateData(list.scope) }
		source, err := l.evaluator.readValues(path, list.secret, list.scope.dir, data)
		if err != nil {
			return nil, err
		}
		documents, err := source.parse(yamlfile.Parse)
		if err != nil || len(documents) == 0 {
			return nil, redactIf(list.secret, err)
		}
		tree, err := stateValues(path, documents[0])
		return tree, redactIf(list.secret, err)
	}
	if strings.HasSuffix(path, ".gotmpl") || list.secret {
		tree, err := parse()
		if list.secret {
			delete(tree, "sops") // It is there if the file could not be decrypted.
			tree, _ = l.evaluator.secret(tree).(map[string]any)
		}
		return tree, err
	}
	return l.evaluator.trees.Get(path, parse) // Every helmfile of a folder may name it.
}

func redactIf(secret bool, err error) error {
	if secret {
		return yamlfile.Redact(err)
	}
	return err
}

// stateValues reads values as helmfile does, in which no stays a string.
func stateValues(file string, node *yaml.Node) (map[string]any, error) {
	var tree map[string]any
	if node.Kind != yaml.MappingNode {
		return nil, yamlfile.Position{File: file, Line: node.Line}.Errorf("values must be a map of keys, or a file's name")
	}
	if err := withTextKeys(node).Decode(&tree); err != nil {
		return nil, yamlfile.Position{File: file, Line: node.Line}.Errorf("%v", err)
	}
	return withIntegers(tree), nil
}

// withIntegers makes each whole number an int, as helmfile's own copying does, so that templates can compare them.
func withIntegers(tree map[string]any) map[string]any {
	return diff.Rewrite(nil, tree, func(_ diff.Path, scalar any) any {
		switch number := scalar.(type) {
		case int64:
			return int(number)
		case float64:
			if number == math.Trunc(number) && math.Abs(number) < 1e6 { // A larger one it writes with an exponent.
				return int(number)
			}
		}
		return scalar
	}).(map[string]any)
}

// withTextKeys returns a tree without merge keys, and in which every key is a string.
func withTextKeys(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.ScalarNode {
		return node
	}
	copied := *node
	copied.Content = yamlfile.Children(node)
	for i, child := range copied.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 {
			copied.Content[i] = yamlfile.String(child.Value, child.Line)
		} else {
			copied.Content[i] = withTextKeys(child)
		}
	}
	return &copied
}
