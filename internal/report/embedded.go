package report

import (
	"regexp"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan/embedded"
)

// A document is the JSON or YAML that a string holds.
type document struct {
	isJSON bool
	tree   any
}

// documentIn is not ok for a text that is no document, nor for one whose tree would hide a change.
func documentIn(value any) (_ document, ok bool) {
	text, _ := value.(string)
	var content embedded.Content
	switch {
	case embedded.LooksLikeJSON(text):
		if content = embedded.Parse(text); !content.IsJSON {
			content = embedded.Parse(quotePlaceholders(text))
		}
		ok = content.Exact && content.IsJSON
	case strings.Contains(strings.TrimSpace(text), "\n") && !strings.HasPrefix(text, "#!"):
		content = embedded.Parse(text)
		ok = content.Exact && isMeantAsYAML(content.Trees[0])
	}
	if !ok {
		return document{}, false
	}
	return document{content.IsJSON, content.Trees[0]}, true
}

// jsonStringOrPlaceholder matches strings too, to pass over the placeholders in them.
var jsonStringOrPlaceholder = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\((?:sensitive|generated)(?:, old|, new)?\)`)

// quotePlaceholders makes JSON valid again in which a number was masked.
func quotePlaceholders(text string) string {
	return jsonStringOrPlaceholder.ReplaceAllStringFunc(text, func(token string) string {
		if token[0] == '"' {
			return token
		}
		return `"` + token + `"`
	})
}

// isMeantAsYAML asks for nesting, and for keys of one word at the top, since nearly any
// script or properties file is valid YAML.
func isMeantAsYAML(tree any) bool {
	children, _ := tree.([]any)
	fields, _ := tree.(map[string]any)
	for key, child := range fields {
		if strings.ContainsAny(key, " \t=") {
			return false
		}
		children = append(children, child)
	}
	for _, child := range children {
		items, _ := child.([]any)
		fields, _ := child.(map[string]any)
		if len(items)+len(fields) > 0 {
			return true
		}
	}
	return false
}
