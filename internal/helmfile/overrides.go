package helmfile

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/values"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// overrides are the values that stand above an environment's own.
type overrides struct {
	// values are from files or from the parent helmfile, and set from the command line.
	values, set map[string]any
	// given says that there are any, so that a file without environments fits every environment.
	given bool
}

func (l *loader) commandLineOverrides() (o overrides, err error) {
	var files []yaml.Node
	for _, path := range l.StateFiles {
		files = append(files, *l.adopt("--state-values-file", yamlfile.String(path, 0)))
	}
	if o.values, err = l.readValuesList(valuesList{entries: files, scope: scope{dir: "."}}); err != nil {
		return o, err
	}
	if o.set, err = parseStateSet(l.StateSetString, l.StateSet); err != nil {
		return o, err
	}
	o.given = len(l.StateFiles)+len(o.set) > 0
	return o, nil
}

// quotedOrBare matches an assignment of the state flags. Quotes protect commas, and stay in the value.
var quotedOrBare = regexp.MustCompile(`[^,=]+=(?:"[^"]*"|'[^']*'|[^,]*)|[^,]+`)

// parseStateSet reads the flags. Their keys are as in Helm, and their values know no lists and no escapes.
func parseStateSet(asStrings, typed []string) (map[string]any, error) {
	set := values.NewMerged(release.Options{}, nil)
	for i, flag := range slices.Concat(asStrings, typed) {
		for _, assignment := range quotedOrBare.FindAllString(flag, -1) {
			key, value, hasValue := strings.Cut(assignment, "=")
			text := []string{key + "=" + escape(strings.ReplaceAll(value, `\`, `\\`))}
			flags := values.Flags{Set: text}
			if i < len(asStrings) {
				flags = values.Flags{SetString: text}
			}
			if !hasValue || set.AddFlags(flags, 0) != nil {
				return nil, errors.New("write state values as KEY=VALUE, with commas only between them")
			}
		}
	}
	return withIntegers(set.Tree), nil
}
