package helmfile

import (
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// derivedFromSecrets returns the values that come out differently with other secrets,
// whatever the templates have done to those.
func (c *content) derivedFromSecrets(actual *release.Values, helm release.HelmVersion) (paths []diff.Path) {
	varied, known := c.withOtherSecrets(helm)
	if !known {
		return madeByTemplates(actual)
	}
	diff.Walk(nil, actual.Tree, func(path diff.Path, scalar any) {
		if then, _ := path.In(varied); !diff.Equal(then, scalar) {
			paths = append(paths, slices.Clone(path))
		}
	})
	return paths
}

// withOtherSecrets returns the release's values as they come out with stand-ins, if the templates take those.
func (c *content) withOtherSecrets(helm release.HelmVersion) (_ map[string]any, known bool) {
	for _, r := range c.withStandIns() {
		if other, isEnabled := r.Content.(*content); isEnabled && other.id == c.id && other.file == c.file {
			varied, err := other.merge(helm)
			return varied.Tree, err == nil
		}
	}
	return nil, false
}

// madeByTemplates returns the strings that do not stand in the template which gave them. Any of them may be secret.
func madeByTemplates(actual *release.Values) (paths []diff.Path) {
	var files memo[string]
	for _, source := range actual.Sources {
		file := source.Place[:max(strings.LastIndexByte(source.Place, ':'), 0)]
		written, _ := files.get(file, func() (string, error) {
			content, err := yamlfile.ReadFile(file)
			return string(content), err
		})
		value, _ := source.Path.In(actual.Tree)
		isPlainFile := written != "" && !strings.Contains(written, "{{")
		if text, isText := value.(string); isText && !isPlainFile && !strings.Contains(written, text) {
			paths = append(paths, source.Path)
		}
	}
	return paths
}
