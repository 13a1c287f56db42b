package helmfile

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectlrelease/kubectl-release/internal/parallel"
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
	other := c.counterpart(c.id, c.file)
	if other == nil {
		return nil, false
	}
	varied, err := other.Content.(*content).merge(helm)
	return varied.Tree, err == nil
}

// counterpart returns a release as it comes out with stand-ins, or nil.
func (l *loader) counterpart(id release.ID, file int) *Release {
	for _, r := range l.withStandIns() {
		if r.Enabled && r.ID == id && r.file == file {
			return r
		}
	}
	return nil
}

// registerDerivedWords passes to OnSecret the words of a release's hooks and patches that come out
// differently with other secrets. If that cannot be known, it passes those that its file does not contain.
func (l *loader) registerDerivedWords(r *Release) {
	actual := wordsOf(r)
	if len(actual) == 0 || l.OnSecret == nil || !l.evaluator.sawSecrets.Load() {
		return
	}
	written, _ := yamlfile.ReadFile(r.at.File) // Without it, more is masked.
	public := words(string(written))
	if other := l.counterpart(r.ID, r.file); other != nil && other.Content.(*content).fault == nil {
		public = wordsOf(other)
	}
	for word := range actual.Difference(public) {
		l.OnSecret(word)
	}
}

func wordsOf(r *Release) sets.Set[string] {
	var texts []string
	for _, command := range slices.Concat(r.Commands, r.Removed().Commands) {
		texts = append(texts, command.Args...)
	}
	for _, patch := range r.Patches {
		texts = append(texts, string(patch.Patch))
	}
	return words(strings.Join(texts, " "))
}

func words(text string) sets.Set[string] {
	return sets.New(strings.FieldsFunc(text, func(c rune) bool {
		return unicode.IsSpace(c) || strings.ContainsRune(`"'=,;[]{}`, c)
	})...)
}

// madeByTemplates returns the strings and numbers that do not stand in the template which gave them.
func madeByTemplates(actual *release.Values) (paths []diff.Path) {
	var files parallel.Memo[string, string]
	for _, source := range actual.Sources {
		file := source.Place[:max(strings.LastIndexByte(source.Place, ':'), 0)]
		written, _ := files.Get(file, func() (string, error) {
			content, err := yamlfile.ReadFile(file)
			return string(content), err
		})
		value, _ := source.Path.In(actual.Tree)
		isPlainFile := written != "" && !strings.Contains(written, "{{")
		var text string
		switch value := value.(type) {
		case string:
			text = value
		case float64:
			text = strconv.FormatFloat(value, 'f', -1, 64)
		case int64: // From set.
			text = strconv.FormatInt(value, 10)
		}
		if !isPlainFile && !strings.Contains(written, text) {
			paths = append(paths, source.Path)
		}
	}
	return paths
}
