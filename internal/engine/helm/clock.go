package helm

import (
	"regexp"
	"slices"
	"strings"
	"text/template/parse"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// volatileWords matches whatever can make two renders differ. It may also match
// prose, which only costs a render.
var volatileWords = regexp.MustCompile(`\b(now|ago|rand[A-Z]\w*|uuidv4|shuffle|htpasswd|bcrypt|encryptAES|` +
	`gen(PrivateKey|CA|SelfSignedCert|SignedCert)\w*|Revision|keys|values \.)\b`)

// Volatile reports whether two renders of the input could differ.
func (in Input) Volatile() bool {
	var found bool
	search := func(text string) string {
		for rest := text; !found; {
			_, after, opened := strings.Cut(rest, "{{")
			if !opened {
				break
			}
			var action string
			action, rest, _ = strings.Cut(after, "}}")
			found = volatileWords.MatchString(action)
		}
		return text
	}
	in.rewrite(search)
	return found
}

// Elsewhen returns the input with another clock and revision number. Two renders
// in one second agree on the time, and Helm 3 lets nobody replace `now`, so the
// templates are rewritten.
func (in Input) Elsewhen() Input {
	in = in.rewrite(shiftClock)
	in.Revision++
	in.SkipSchema = true
	return in
}

// rewrite returns a copy of the input in which edit has seen every text that
// may be run as a template.
func (in Input) rewrite(edit func(string) string) Input {
	in.Chart, in.Values = rewriteChart(in.Chart, edit), rewriteValues(in.Values, edit)
	return in
}

func rewriteChart(original *chart.Chart, edit func(string) string) *chart.Chart {
	rewriteFiles := func(files []*chart.File) []*chart.File {
		files = slices.Clone(files)
		for i, file := range files {
			if !strings.HasPrefix(file.Name, "crds/") {
				files[i] = &chart.File{Name: file.Name, Data: []byte(edit(string(file.Data)))}
			}
		}
		return files
	}
	c := &chart.Chart{
		Metadata: original.Metadata, Schema: original.Schema, Values: rewriteValues(original.Values, edit),
		Templates: rewriteFiles(original.Templates), Files: rewriteFiles(original.Files),
	}
	for _, dependency := range original.Dependencies() {
		c.AddDependency(rewriteChart(dependency, edit))
	}
	return c
}

func rewriteValues(values map[string]any, edit func(string) string) map[string]any {
	return diff.Rewrite(nil, values, func(_ diff.Path, scalar any) any {
		if text, ok := scalar.(string); ok {
			return edit(text)
		}
		return scalar
	}).(map[string]any)
}

// otherNow differs from now in every unit, from the year to the second.
const otherNow = "(now | dateModify `-9613h1m1s`)"

func shiftClock(text string) string {
	if !strings.Contains(text, "now") || !strings.Contains(text, "{{") {
		return text
	}
	root, trees := parse.New(""), map[string]*parse.Tree{}
	root.Mode = parse.SkipFuncCheck
	if _, err := root.Parse(text, "", "", trees); err != nil {
		return text // It is not a template.
	}
	var calls []int
	for _, tree := range trees {
		calls = appendClockCalls(calls, tree.Root)
	}
	slices.Sort(calls)
	for _, at := range slices.Backward(calls) {
		text = text[:at] + otherNow + text[at+len("now"):]
	}
	return text
}

func appendClockCalls(calls []int, nodes ...parse.Node) []int {
	branch := func(b parse.BranchNode) []int { return appendClockCalls(calls, b.Pipe, b.List, b.ElseList) }
	for _, node := range nodes {
		switch node := node.(type) {
		case *parse.IdentifierNode:
			if node.Ident == "now" {
				calls = append(calls, int(node.Pos))
			}
		case *parse.ListNode:
			if node != nil {
				calls = appendClockCalls(calls, node.Nodes...)
			}
		case *parse.PipeNode:
			for i := 0; node != nil && i < len(node.Cmds); i++ {
				calls = appendClockCalls(calls, node.Cmds[i].Args...)
			}
		case *parse.ActionNode:
			calls = appendClockCalls(calls, node.Pipe)
		case *parse.TemplateNode:
			calls = appendClockCalls(calls, node.Pipe)
		case *parse.ChainNode:
			calls = appendClockCalls(calls, node.Node)
		case *parse.IfNode:
			calls = branch(node.BranchNode)
		case *parse.RangeNode:
			calls = branch(node.BranchNode)
		case *parse.WithNode:
			calls = branch(node.BranchNode)
		}
	}
	return calls
}
