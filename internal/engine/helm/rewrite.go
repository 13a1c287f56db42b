package helm

import (
	"iter"
	"slices"
	"strings"
	"text/template/parse"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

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

// replaceCalls puts an expression in place of each call of a function.
func replaceCalls(text, function, expression string) string {
	if !strings.Contains(text, function) || !strings.Contains(text, "{{") {
		return text
	}
	root, trees := parse.New(""), map[string]*parse.Tree{}
	root.Mode = parse.SkipFuncCheck
	if _, err := root.Parse(text, "", "", trees); err != nil {
		return text // It is not a template.
	}
	var calls []int
	for _, tree := range trees {
		calls = appendCalls(calls, function, tree.Root)
	}
	slices.Sort(calls)
	for _, at := range slices.Backward(calls) {
		text = text[:at] + expression + text[at+len(function):]
	}
	return text
}

func appendCalls(calls []int, function string, nodes ...parse.Node) []int {
	branch := func(b parse.BranchNode) []int { return appendCalls(calls, function, b.Pipe, b.List, b.ElseList) }
	for _, node := range nodes {
		switch node := node.(type) {
		case *parse.IdentifierNode:
			if node.Ident == function {
				calls = append(calls, int(node.Pos))
			}
		case *parse.ListNode:
			if node != nil {
				calls = appendCalls(calls, function, node.Nodes...)
			}
		case *parse.PipeNode:
			for i := 0; node != nil && i < len(node.Cmds); i++ {
				calls = appendCalls(calls, function, node.Cmds[i].Args...)
			}
		case *parse.ActionNode:
			calls = appendCalls(calls, function, node.Pipe)
		case *parse.TemplateNode:
			calls = appendCalls(calls, function, node.Pipe)
		case *parse.ChainNode:
			calls = appendCalls(calls, function, node.Node)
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

// actions iterates over what stands between {{ and }} in a text.
func actions(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for {
			_, after, opened := strings.Cut(text, "{{")
			var action string
			action, text, _ = strings.Cut(after, "}}")
			if !opened || !yield(action) {
				return
			}
		}
	}
}
