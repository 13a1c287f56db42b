package report

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
)

// yamlLines writes a value after its label, "key:" or "-", in a YAML that is
// made for comparing: every difference in type or white space shows.
func yamlLines(label string, value any) []string {
	var below []string
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.SortedFunc(maps.Keys(value), nameFirst) {
			below = append(below, yamlLines(scalarText(key)+":", value[key])...)
		}
	case []any:
		for _, item := range value {
			below = append(below, yamlLines("-", item)...)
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

func nameFirst(a, b string) int {
	switch {
	case a == "name":
		return -1
	case b == "name":
		return 1
	default:
		return strings.Compare(a, b)
	}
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
		`^(?i:true|false|yes|no|on|off|y|n|null|~)$|^[-+]?[0-9.][0-9._eE+-]*$`)
	placeholders = []string{mask.Hidden, mask.Old, mask.New, plan.GeneratedText, plan.WasGeneratedText}
)

func scalarText(value any) string {
	text, isString := value.(string)
	switch {
	case !isString:
		encoded, _ := json.Marshal(value) // It came from JSON or YAML.
		return string(encoded)
	case needsQuotes.MatchString(text) && !slices.Contains(placeholders, text):
		return strconv.Quote(text)
	default:
		return text
	}
}
