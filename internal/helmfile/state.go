package helmfile

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// A state is one helmfile, with its parts and its bases merged.
type state struct {
	stateKeys
	file string
	root *yaml.Node
	// scope has the values that all its parts have set.
	scope
	// values returns them merged. They must not be changed.
	values func() map[string]any
	// overwritten marks the options of templates that a release has changed.
	overwritten map[*yaml.Node]bool
}

// A scope is what a part of a file is read in.
type scope struct {
	// dir is where paths start. For a base, that is the folder of the file which names it.
	dir         string
	environment environment
	overrides   overrides
	isBase      bool
}

// loadState renders and merges the parts of a file. Each sees the values of those before it.
func (l *loader) loadState(path string, within scope) (*state, error) {
	content, err := l.readState(path)
	if err != nil {
		return nil, err
	}
	s := &state{file: path, scope: within, overwritten: map[*yaml.Node]bool{}}
	s.values = sync.OnceValue(func() map[string]any { return l.stateData(s.scope).Values })
	isTemplate := l.isTemplate(path, content)
	for _, part := range partsOf(content) {
		source := text{file: path, content: part}
		if isTemplate {
			if source, err = l.evaluator.render(source, s.site(), l.stateData(s.scope)); err != nil {
				return nil, err
			}
		}
		root, err := l.readPart(source, s.scope)
		if err != nil {
			return nil, err
		}
		if root == nil {
			continue
		}
		if s.environment, err = l.environmentAfter(root, s.scope); err != nil {
			return nil, err
		}
		s.root = overPart.merge(s.root, root)
	}
	if s.root == nil {
		return s, nil
	}
	return s, l.decode(s.root, &s.stateKeys)
}

func (l *loader) readState(path string) (string, error) {
	content, err := l.Stdin, error(nil)
	if path != "-" {
		content, err = l.Settings.Files.ReadFile(path)
	}
	if err != nil {
		return "", err
	}
	content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	return strings.ReplaceAll(string(content), "\r\n", "\n"), err
}

var (
	// laterAction matches an action that only a release, a hook or a chart can fill in.
	laterAction = regexp.MustCompile(`\{\{[^}]*[\s({-]\.(Release|Event|HelmfileCommand|Chart|Capabilities|Files)\b`)
	// quotedAction is how a template writes an action for later.
	quotedAction = regexp.MustCompile("(?s)\\{\\{-?\\s*(`.*?`|\"(\\\\.|[^\"\\\\])*\")")
)

// isTemplate reports whether a file is to be rendered. As before helmfile 1.0, a plain .yaml with actions
// is, unless it is valid YAML whose actions are for later or do not parse.
func (l *loader) isTemplate(path, content string) bool {
	switch setting := os.Getenv("HELMFILE_RENDER_YAML"); {
	case strings.HasSuffix(path, ".gotmpl"), setting == "true":
		return true
	case setting != "", !strings.Contains(content, "{{"):
		return false
	}
	if _, err := yamlfile.Parse(path, []byte(content)); err != nil {
		return true
	}
	if laterAction.MatchString(quotedAction.ReplaceAllString(content, "{{")) || !l.evaluator.parses(content) {
		return false
	}
	l.warn("plain template", yamlfile.Position{File: path}, "it is rendered as a template, as before helmfile 1.0; "+
		"set HELMFILE_RENDER_YAML to true if that is meant, or else to false")
	return true
}

var (
	environmentsSection = regexp.MustCompile(`(?m)^environments:.*\n(?:(?:[ \t#].*)?\n)*`)
	releasesSection     = regexp.MustCompile(`(?m)^releases:`)
)

// partsOf divides a file at its --- lines. Blank lines before each part keep its line numbers.
// Before helmfile 1.0, releases saw the environments of their own part, so those become an earlier part.
func partsOf(content string) (parts []string) {
	var line int
	for part := range strings.SplitSeq(content, "\n---\n") {
		placed := strings.Repeat("\n", line) + part
		line += strings.Count(part, "\n") + 2
		if at := environmentsSection.FindStringIndex(placed + "\n"); at != nil && releasesSection.MatchString(part) {
			placed += "\n"
			section := placed[at[0]:at[1]]
			parts = append(parts, blanked(placed[:at[0]])+section)
			placed = placed[:at[0]] + blanked(section) + placed[at[1]:]
		}
		parts = append(parts, placed)
	}
	return parts
}

func blanked(text string) string { return strings.Repeat("\n", strings.Count(text, "\n")) }

// readPart returns the keys of a part over those of its bases, or nil if it has none.
func (l *loader) readPart(source text, within scope) (part *yaml.Node, _ error) {
	documents, err := source.parse(yamlfile.Parse)
	if err != nil {
		return nil, err
	}
	var bases []yaml.Node
	for _, document := range documents {
		document = l.adopt(source.file, document)
		keys, err := read[stateKeys](l, document)
		if err != nil {
			return nil, err
		}
		for name := range keys.Environments {
			l.environments[name] = true
		}
		part, bases = overBase.merge(part, document), slices.Concat(bases, keys.Bases)
	}
	var below *yaml.Node
	for i := range bases {
		at := l.at(&bases[i])
		if within.isBase {
			return nil, at.Errorf("a base cannot have bases; list them in the helmfile that names this one")
		}
		paths, err := matching(within.dir, bases[i].Value, at, "Error")
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			asBase := within
			asBase.isBase = true
			base, err := l.loadState(path, asBase)
			if err != nil {
				return nil, err
			}
			if base.root != nil {
				below = overBase.merge(below, base.root)
			}
		}
	}
	if part == nil {
		return nil, nil
	}
	return overBase.merge(below, part), nil
}

// site returns where the templates of a scope look for files.
func (s scope) site() site { return site{dir: s.dir, stateDir: s.dir} }

// context returns that of a release, given the one that it names itself.
func (s *state) context(environment, own string) string {
	return cmp.Or(s.KubeContext, own, s.HelmDefaults.KubeContext, s.Environments[environment].KubeContext)
}
