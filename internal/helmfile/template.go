package helmfile

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"text/template"

	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// The limits on one template. docs/helmfile.md states them.
const (
	maxOutput = 16 << 20
	maxCalls  = 100
)

// A site is where a template runs.
type site struct {
	// dir is where its paths start, and stateDir is the folder of its helmfile.
	dir, stateDir string
	// depth counts the calls of tpl and include that lead to it.
	depth int
	// noExec keeps it from running programs.
	noExec bool
}

func (e *evaluator) parse(name, content string, at site) (*template.Template, error) {
	t := template.New(name).Option("missingkey=error")
	// Registering all of the two hundred functions would take longer than most renders.
	common, local, used := e.functions(), e.localFunctions(t, at), template.FuncMap{}
	for _, word := range identifier.FindAllString(content, -1) {
		if function := common[word]; function != nil {
			used[word] = function
		}
	}
	return t.Funcs(used).Funcs(local).Parse(content)
}

var identifier = regexp.MustCompile(`[a-z]\w*`)

func (e *evaluator) parses(content string) bool {
	_, err := e.parse("", content, site{})
	return err == nil
}

// render runs a file's template. The result knows from which line each of its own comes.
func (e *evaluator) render(source text, at site, data any) (text, error) {
	if !strings.Contains(source.content, "{{") {
		return source, nil
	}
	t, err := e.parse(source.file, source.content, at)
	if err != nil {
		return source, located(source.file, err)
	}
	out := newLineTracker(t, source.content)
	if err := t.Execute(out, data); err != nil {
		return source, located(source.file, err)
	}
	return text{file: source.file, content: out.String(), lines: out.lines}, nil
}

// renderField runs the template in one value.
func (e *evaluator) renderField(content string, where yamlfile.Position, at site, data any) (string, error) {
	rendered, err := e.render(text{file: where.File, content: content}, at, data)
	if fault, ok := errors.AsType[*yamlfile.Error](err); ok {
		fault.Position = where
	}
	return rendered.content, err
}

var (
	executing = regexp.MustCompile(`^executing "[^"]*" at (<.*?>): (?:error calling \w+: )?`)
	typeName  = regexp.MustCompile(` in type \*?helmfile\.\w+`)
	noEntry   = regexp.MustCompile(`map has no entry for key "[^"]*"$`)
)

// located words a template's error as our others: file, line and cause.
func located(file string, err error) error {
	at, message := yamlfile.Position{File: file}, err.Error()
	if found := regexp.MustCompile(`(?s)^template: ` + regexp.QuoteMeta(file) + `:(\d+)(?::\d+)?: (.*)`).
		FindStringSubmatch(message); found != nil {
		at.Line, _ = strconv.Atoi(found[1])
		message = executing.ReplaceAllString(found[2], "at $1: ")
	}
	message = typeName.ReplaceAllString(message, " here")
	if noEntry.MatchString(message) {
		message += "; define it in the environment's values, above a --- line, or read it with get"
	}
	if errors.Is(err, errTooDeep) { // Each call has added its place.
		message = errTooDeep.Error()
	}
	return at.Errorf("%s", message)
}

var (
	errTooLong = fmt.Errorf("its output is larger than the limit of %d MiB", maxOutput>>20)
	errTooDeep = fmt.Errorf("tpl and include are nested deeper than the limit of %d; does one call itself?", maxCalls)
)

// A boundedBuffer takes a template's output.
type boundedBuffer struct{ strings.Builder }

func (b *boundedBuffer) Write(output []byte) (int, error) {
	if b.Len()+len(output) > maxOutput {
		return 0, errTooLong
	}
	return b.Builder.Write(output)
}
