package helmfile

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/vals"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

func referenceKey(dir, text string) string { return dir + "\n" + text }

// resolve returns what a text with references stands for.
func (e *evaluator) resolve(dir, text string) (*yaml.Node, error) {
	key := referenceKey(dir, text)
	if e.standIns && !e.references.Has(key) { // The real reading must not find this one.
		return placeholderFor(text), nil
	}
	return e.references.Get(key, func() (*yaml.Node, error) {
		resolved, err := []*yaml.Node(nil), errNoPrograms
		if !e.settings.NoPrograms {
			resolved, err = vals.Resolve(dir, text)
		}
		switch {
		case err == nil:
			return resolved[0], nil
		case e.leaveOut("the reference " + vals.Redact(text)):
			return placeholderFor(text), nil
		default:
			return nil, err
		}
	})
}

// placeholderFor differs where the reference does, so that to point it elsewhere is a change.
func placeholderFor(reference string) *yaml.Node {
	return yamlfile.String(fmt.Sprintf("%s-%.4x", placeholder, sha256.Sum256([]byte(reference))), 0)
}

// resolveText is resolve where a map or a list will not do.
func (e *evaluator) resolveText(dir, text string) (string, error) {
	resolved, err := e.resolve(dir, text)
	if err != nil {
		return "", err
	}
	return vals.Scalar(resolved)
}

// resolveAhead asks for all references of some documents in one run of vals, which logs in only once.
// If that fails, each is asked for alone, and its error has its line.
func (e *evaluator) resolveAhead(dir string, documents []*yaml.Node) {
	texts := slices.DeleteFunc(referencesIn(documents), func(text string) bool {
		return e.references.Has(referenceKey(dir, text))
	})
	if len(texts) < 2 || e.standIns || e.settings.NoPrograms {
		return
	}
	resolved, _ := vals.Resolve(dir, texts...)
	for i, node := range resolved {
		_, _ = e.references.Get(referenceKey(dir, texts[i]), func() (*yaml.Node, error) { return node, nil })
	}
}

func referencesIn(nodes []*yaml.Node) (texts []string) {
	for _, node := range nodes {
		if vals.HasReference(node.Value) {
			texts = append(texts, node.Value)
		}
		texts = append(texts, referencesIn(node.Content)...)
	}
	return texts
}
