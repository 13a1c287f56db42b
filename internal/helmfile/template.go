package helmfile

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"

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
	// inert keeps it from running programs.
	inert bool
}

func (o *outside) parse(name, content string, at site) (*template.Template, error) {
	t := template.New(name).Option("missingkey=error")
	// Registering all of the two hundred functions would take longer than most renders.
	common, local, used := o.functions(), o.localFunctions(t, at), template.FuncMap{}
	for _, word := range identifier.FindAllString(content, -1) {
		if function := common[word]; function != nil {
			used[word] = function
		}
	}
	return t.Funcs(used).Funcs(local).Parse(content)
}

var identifier = regexp.MustCompile(`[a-z]\w*`)

func (o *outside) parses(content string) bool {
	_, err := o.parse("", content, site{})
	return err == nil
}

// render runs a file's template. The result knows from which line each of its own comes.
func (o *outside) render(source text, at site, data any) (text, error) {
	if !strings.Contains(source.content, "{{") {
		return source, nil
	}
	t, err := o.parse(source.file, source.content, at)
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
func (o *outside) renderField(content string, where yamlfile.Position, at site, data any) (string, error) {
	rendered, err := o.render(text{file: where.File, content: content}, at, data)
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

// A lineTracker knows the template's own text when it is written, by its address, and so the
// line that the template has reached.
type lineTracker struct {
	boundedBuffer
	startLines map[*byte]int
	reached    int
	// lines holds that line for the first word of each line of the output.
	lines   []int
	midLine bool
}

func newLineTracker(t *template.Template, source string) *lineTracker {
	var ends []int
	for i := range len(source) {
		if source[i] == '\n' {
			ends = append(ends, i)
		}
	}
	w := &lineTracker{startLines: map[*byte]int{}, reached: 1, lines: []int{1}}
	for _, defined := range t.Templates() {
		eachText(defined.Root, func(node *parse.TextNode) {
			before, _ := slices.BinarySearch(ends, int(node.Pos))
			w.startLines[&node.Text[0]] = before + 1
		})
	}
	return w
}

func eachText(list *parse.ListNode, visit func(*parse.TextNode)) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		var branch parse.BranchNode
		switch node := node.(type) {
		case *parse.TextNode:
			if len(node.Text) > 0 {
				visit(node)
			}
		case *parse.IfNode:
			branch = node.BranchNode
		case *parse.RangeNode:
			branch = node.BranchNode
		case *parse.WithNode:
			branch = node.BranchNode
		}
		eachText(branch.List, visit)
		eachText(branch.ElseList, visit)
	}
}

func (w *lineTracker) Write(output []byte) (int, error) {
	if len(output) == 0 {
		return 0, nil
	}
	start, isOwnText := w.startLines[&output[0]]
	if isOwnText {
		w.reached = start
	}
	for _, c := range output {
		switch {
		case c == '\n' && isOwnText:
			w.reached++
			fallthrough
		case c == '\n':
			w.lines, w.midLine = append(w.lines, w.reached), false
		case c != ' ' && !w.midLine:
			w.lines[len(w.lines)-1], w.midLine = w.reached, true
		}
	}
	return w.boundedBuffer.Write(output)
}

// call runs a template for tpl or include.
func call(t *template.Template, data any) (string, error) {
	var out boundedBuffer
	err := t.Execute(&out, data)
	return out.String(), err
}

// partial returns a named template of the files _*.tpl beside a template or its helmfile, or nil.
func (o *outside) partial(name string, at site) (*template.Template, error) {
	for _, dir := range slices.Compact([]string{at.stateDir, at.dir}) {
		paths, _ := filepath.Glob(filepath.Join(literal(dir), "_*.tpl")) // The pattern is valid.
		for _, path := range paths {
			content, err := yamlfile.ReadFile(path)
			if err != nil {
				return nil, err
			}
			t, err := o.parse(path, string(content), at)
			if err != nil {
				return nil, err
			}
			if found := t.Lookup(name); found != nil {
				return found, nil
			}
		}
	}
	return nil, nil
}
