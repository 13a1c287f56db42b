package helmfile

import (
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/vals"
	"github.com/kubectlrelease/kubectl-release/internal/values"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// A setFlag is one of Helm's flags for single values.
type setFlag int

const (
	asTyped setFlag = iota
	asString
	fromFile
)

// escape escapes Helm's --set syntax as helmfile does, which leaves backslashes alone.
var escape = strings.NewReplacer("{", `\{`, "}", `\}`, ",", `\,`).Replace

// assign makes those of a key's assignments for which helmfile uses a flag. As there, an empty value sets nothing.
func (c *content) assign(m *values.Merged, how setFlag, key string, entries []setKeys) error {
	for i, set := range entries {
		at := c.at(yamlfile.Child(c.node, key).Content[i])
		value, secret, err := c.assigned(set, how)
		if err == nil && value == "" {
			continue
		}
		var flags values.Flags
		text := []string{escape(set.Name) + "=" + value}
		switch how {
		case asTyped:
			flags.Set = text
		case asString:
			flags.SetString = text
		case fromFile:
			flags.SetFile = text
			flags.Read = func(path string) ([]byte, error) {
				return yamlfile.ReadFile(yamlfile.FromDir(c.state.dir, path))
			}
		}
		before := len(m.Sources)
		if err == nil {
			err = m.AddFlags(flags, 0)
		}
		if err != nil {
			return at.Errorf("%v", err)
		}
		for n := before; n < len(m.Sources); n++ {
			m.Sources[n].Place = at.String()
			if secret {
				m.Sensitive = append(m.Sensitive, m.Sources[n].Path)
			}
		}
	}
	return nil
}

// assigned returns what follows the = of an assignment's flag, or "" if it gets another flag.
func (c *content) assigned(set setKeys, how setFlag) (_ string, secret bool, _ error) {
	texts := set.Values
	switch isFile := set.Value == "" && set.File != "" && how != asString; {
	case isFile != (how == fromFile):
		return "", false, nil
	case isFile:
		return escape(set.File), false, nil
	case set.Value != "":
		texts = []string{set.Value}
	}
	escaped := make([]string, len(texts))
	for i, text := range texts {
		if vals.HasReference(text) {
			resolved, err := c.evaluator.resolveText(c.state.dir, text)
			if err != nil {
				return "", false, err
			}
			text, secret = resolved, true
		}
		escaped[i] = escape(text)
	}
	joined := strings.Join(escaped, ",")
	if set.Value == "" && len(texts) > 0 {
		joined = "{" + joined + "}"
	}
	return joined, secret, nil
}
