package helmfile

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"text/template"

	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

func (s site) checkDepth() error {
	if s.depth > maxCalls {
		return errTooDeep
	}
	return nil
}

// includeFor returns the include of a template, which finds its own definitions first.
func (e *evaluator) includeFor(own *template.Template, nested site) func(string, any) (string, error) {
	return func(name string, data any) (_ string, err error) {
		t := own.Lookup(name)
		if t == nil {
			t, err = e.partial(name, nested)
		}
		if err := cmp.Or(err, nested.checkDepth()); err != nil {
			return "", err
		}
		if t == nil {
			return "", fmt.Errorf("no file _*.tpl defines the template %q", name)
		}
		nested.depth++
		defer func() { nested.depth-- }()
		return call(t, data)
	}
}

// call runs a template for tpl or include.
func call(t *template.Template, data any) (string, error) {
	var out boundedBuffer
	err := t.Execute(&out, data)
	return out.String(), err
}

// partial returns a named template of the files _*.tpl beside a template or its helmfile, or nil.
// The nearer and the later file wins.
func (e *evaluator) partial(name string, at site) (*template.Template, error) {
	for _, dir := range slices.Compact([]string{at.dir, at.stateDir}) {
		paths, _ := filepath.Glob(filepath.Join(literal(dir), "_*.tpl")) // The pattern is valid.
		for _, path := range slices.Backward(paths) {
			content, err := yamlfile.ReadFile(path)
			if err != nil {
				return nil, err
			}
			t, err := e.parse(path, string(content), at)
			if err != nil {
				return nil, err
			}
			if found := t.Lookup(name); found != nil {
				return found, nil
			}
		}
	}
	return nil, nil
}
