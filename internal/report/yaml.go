package report

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/embedded"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
)

// maxFlowWidth is the longest list, in bytes, that is written on one line.
const maxFlowWidth = 100

// yamlLines writes a value after its label, "key:" or "-", in a YAML that is
// made for comparing: every difference in type or white space shows.
// With flow, a short list of scalars takes one line.
func yamlLines(label string, value any, flow bool) []string {
	var below []string
	switch value := value.(type) {
	case map[string]any:
		name := "name"
		if field, _ := diff.NameOf(value); flow && label == "-" && field != "" {
			name = field
		}
		for _, key := range nameFirst(value, name) {
			below = append(below, yamlLines(scalarText(key)+":", value[key], flow)...)
		}
	case []any:
		if flow {
			if items, ok := flowItems(value); ok && len(strings.Join(items, ", ")) <= maxFlowWidth {
				return []string{label + " [" + strings.Join(items, ", ") + "]"}
			}
		}
		for _, item := range value {
			below = append(below, yamlLines("-", item, flow)...)
		}
	case string:
		if strings.Contains(value, "\n") {
			return blockLines(label, value)
		}
	}
	if len(below) == 0 {
		return []string{label + " " + scalarText(value)}
	}
	for i := range below {
		below[i] = "  " + below[i]
	}
	if label == "-" {
		below[0] = "-" + below[0][1:]
		return below
	}
	return slices.Insert(below, 0, label)
}

// flowItems spells the items of a list as they stand between brackets. It is not ok
// unless all are scalars.
func flowItems(list []any) (items []string, ok bool) {
	for _, item := range list {
		text := scalarText(item)
		switch item := item.(type) {
		case map[string]any, []any:
			return nil, false
		case string:
			if strings.ContainsAny(item, ",[]{}") {
				text = strconv.Quote(item)
			}
		}
		items = append(items, text)
	}
	return items, true
}

// nameFirst returns a map's keys in order, led by the one that names it.
func nameFirst(fields map[string]any, name string) []string {
	keys := slices.Sorted(maps.Keys(fields))
	if i := slices.Index(keys, name); i > 0 {
		keys = slices.Insert(slices.Delete(keys, i, i+1), 0, name)
	}
	return keys
}

func blockLines(label, text string) []string {
	text, endsLine := strings.CutSuffix(text, "\n")
	lines := []string{label + " |"}
	if !endsLine {
		lines[0] += "-"
	}
	for line := range strings.SplitSeq(text, "\n") {
		trimmed := strings.TrimRight(line, " ")
		lines = append(lines, "  "+trimmed+strings.Repeat("·", len(line)-len(trimmed)))
	}
	return lines
}

var (
	// needsQuotes matches strings that would pass for another type, or for syntax.
	needsQuotes = regexp.MustCompile(`^$|^[\s"'\[{&*!|>%@#,?` + "`" + `]|^-(\s|$)|[\s:]$|: | #|[[:cntrl:]]|` +
		`^(?i:true|false|yes|no|on|off|y|n|null|~)$|^[-+]?[0-9.][0-9._eE+-]*$|` +
		`^[-+]?(?i:0x[0-9a-f_]+|0[ob][0-7_]+|\.inf|\.nan)$|^<<$`)
	placeholders = []string{mask.Hidden, mask.Old, mask.New, plan.GeneratedText, plan.WasGeneratedText}
)

func scalarText(value any) string {
	text, isString := value.(string)
	written, isLiteral := value.(embedded.Literal)
	switch {
	case isLiteral:
		return string(written)
	case !isString:
		encoded, _ := json.Marshal(value) // It came from JSON or YAML.
		return string(encoded)
	case needsQuotes.MatchString(text) && !slices.Contains(placeholders, text):
		return strconv.Quote(text)
	default:
		return text
	}
}
