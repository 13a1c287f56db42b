package unused

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// A Text is what can be read from a chart without rendering it. It only chooses what to try.
type Text struct {
	// named holds the paths that templates spell out in full, and those above them.
	named map[string]bool
	// actions are all but comments and ends.
	actions []string
}

// A Template is the actions of one file.
type Template struct {
	// Scope is where its chart's values are among the release's.
	Scope   diff.Path
	Actions []string
}

var (
	valuePath = regexp.MustCompile(`\.Values((?:\.\w+)+)`)
	defines   = regexp.MustCompile(`^-?\s*define\s+"([^"]+)"`)
	opens     = regexp.MustCompile(`^-?\s*(if|with|range|define|block)\b`)
	closes    = regexp.MustCompile(`^-?\s*end\b`)
	calls     = regexp.MustCompile(`\b(?:include|template)\s+"([^"]+)"`)
	compares  = regexp.MustCompile(`\b(eq|ne|lt|le|gt|ge|has|mustHas|contains|hasPrefix|hasSuffix)\s`)
	literal   = regexp.MustCompile(`"([^"]+)"|\b(\d{1,4})\b`)
)

// A block is a named template, or all that stands outside of one.
type block struct {
	paths []string
	calls []string
}

// Read reads templates, and the paths of the conditions and tags of subcharts.
func Read(templates []Template, conditions []diff.Path) Text {
	t := Text{named: map[string]bool{}}
	blocks := map[string]block{}
	for _, template := range templates {
		t.scan(template, blocks)
	}
	// A helper that nothing calls any more reads nothing.
	for waiting := []string{""}; len(waiting) > 0; waiting = waiting[1:] {
		reached := blocks[waiting[0]]
		delete(blocks, waiting[0])
		waiting = append(waiting, reached.calls...)
		for _, path := range reached.paths {
			t.name(path)
		}
	}
	for _, condition := range conditions {
		t.name(condition.String())
	}
	return t
}

func (t *Text) scan(template Template, blocks map[string]block) {
	name, depth := "", 0
	for _, action := range template.Actions {
		switch {
		case strings.HasPrefix(strings.TrimLeft(action, "- \t\r\n"), "/*"):
			continue
		case opens.MatchString(action):
			if found := defines.FindStringSubmatch(action); found != nil {
				name, depth = found[1], 0
			}
			depth++
		case closes.MatchString(action):
			if depth--; depth == 0 {
				name = ""
			}
			continue
		}
		b := blocks[name]
		for _, found := range valuePath.FindAllStringSubmatch(action, -1) {
			path := found[1][1:]
			if len(template.Scope) > 0 {
				if strings.HasPrefix(path, "global.") {
					b.paths = append(b.paths, path)
				}
				path = template.Scope.String() + "." + path
			}
			b.paths = append(b.paths, path)
		}
		if strings.Contains(action, `"`) {
			for _, found := range calls.FindAllStringSubmatch(action, -1) {
				b.calls = append(b.calls, found[1])
			}
		}
		blocks[name] = b
		t.actions = append(t.actions, action)
	}
}

func (t *Text) name(path string) {
	for ; !t.named[path]; path = path[:max(strings.LastIndexByte(path, '.'), 0)] {
		t.named[path] = true
	}
}

// Names reports whether a template or a condition spells out a key in full, or one below it.
func (t Text) Names(key diff.Path) bool { return t.named[key.String()] }

// maxLiterals bounds what one key is tried with.
const maxLiterals = 6

// comparedWith returns the texts and numbers in the actions that compare a field of the key's name.
func (t Text) comparedWith(key diff.Path) (literals []any) {
	field := regexp.MustCompile(`[."$]` + regexp.QuoteMeta(key.LastField()) + `\b`)
	for _, action := range t.actions {
		if !strings.Contains(action, key.LastField()) || !field.MatchString(action) || !compares.MatchString(action) {
			continue
		}
		for _, found := range literal.FindAllStringSubmatch(action, -1) {
			var value any = found[1]
			if n, err := strconv.ParseInt(found[2], 10, 64); err == nil {
				value = n
			}
			if !slices.Contains(literals, value) {
				literals = append(literals, value)
			}
		}
	}
	return literals[:min(len(literals), maxLiterals)]
}
