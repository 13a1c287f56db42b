package plan

import "regexp"

var variableName = regexp.MustCompile(`^[A-Z][A-Z0-9]*(_[A-Z0-9]+)+$`)

// checkReferences warns of {env: NAME} among values, where it is only a map.
func (b *builder) checkReferences() {
	for _, source := range b.ValueSources {
		value, _ := source.Path.In(b.NewValues)
		fields, _ := value.(map[string]any)
		name, _ := fields["env"].(string)
		fallback, _ := source.Path.In(b.Defaults.New)
		if _, takesMap := fallback.(map[string]any); len(fields) == 1 && variableName.MatchString(name) && !takesMap {
			b.report(Warning, CodeAmbiguousValue, nil, "%s: %s goes to the chart as a map. A reference works in vars and in set, setString and setSensitive.", source.Place, source.Path)
		}
	}
}
