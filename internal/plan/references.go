package plan

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

var variableName = regexp.MustCompile(`^[A-Z][A-Z0-9]*(_[A-Z0-9]+)+$`)

// checkReferences warns of {env: NAME} among values, where it is only a map.
func (b *builder) checkReferences() {
	for _, source := range b.ValueSources {
		if source.Evaluated {
			continue
		}
		value, _ := source.Path.In(b.NewValues)
		fields, _ := value.(map[string]any)
		name, _ := fields["env"].(string)
		fallback, _ := source.Path.In(b.Defaults.New)
		if _, takesMap := fallback.(map[string]any); len(fields) == 1 && variableName.MatchString(name) && !takesMap {
			b.report(Warning, CodeAmbiguousValue, nil,
				"%s: %s goes to the chart as a map. A reference works in vars and in set, setString and setSensitive.",
				source.Place, source.Path)
		}
	}
}

var (
	valsReference = regexp.MustCompile(`\b(?:secret)?ref\+[a-z][a-z0-9]*://`)
	templateFile  = regexp.MustCompile(`(?i)^(.+\.gotmpl):\d+$`)
)

// checkHelmfileSyntax warns of what helmfile would evaluate, and we pass on as text.
func (b *builder) checkHelmfileSyntax() {
	for _, unread := range b.UnreadValues {
		b.report(Warning, CodeAmbiguousValue, nil,
			"%s. As with helmfile, what follows is left out.", b.secrets.Message(unread))
	}
	for _, source := range b.ValueSources {
		if file := templateFile.FindStringSubmatch(source.Place); file != nil && !source.Evaluated {
			b.report(Warning, CodeAmbiguousValue, nil,
				"%s is read as plain YAML, and no template in it is run. Use ${var.NAME} in it, and drop .gotmpl from its name.",
				file[1])
		}
	}
	var paths []diff.Path
	diff.Walk(nil, b.NewValues, func(path diff.Path, scalar any) {
		if text, _ := scalar.(string); strings.Contains(text, "ref+") && valsReference.MatchString(text) {
			paths = append(paths, path)
		}
	})
	slices.SortFunc(paths, func(x, y diff.Path) int { return strings.Compare(x.String(), y.String()) })
	for _, path := range paths {
		b.report(Warning, CodeAmbiguousValue, nil,
			"%s: %s holds a ref+ reference of vals, which goes to the chart as text. "+
				"Write it as {vals: ref+…} in vars, set, setString or setSensitive.",
			b.sources().of(path).Place, path)
	}
}
