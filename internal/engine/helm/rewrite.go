package helm

import (
	"bytes"
	"cmp"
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
	in.Chart, in.Values = rewriteChart(in.Chart, edit, edit), rewriteValues(in.Values, edit)
	return in
}

// rewriteChart edits the templates with one function, and values and other files with another.
func rewriteChart(original *chart.Chart, editTemplate, edit func(string) string) *chart.Chart {
	rewriteFiles := func(files []*chart.File, edit func(string) string) []*chart.File {
		files = slices.Clone(files)
		for i, file := range files {
			if mayBeTemplate(file) {
				files[i] = &chart.File{Name: file.Name, Data: []byte(edit(string(file.Data)))}
			}
		}
		return files
	}
	c := &chart.Chart{
		Metadata: original.Metadata, Schema: original.Schema, Values: rewriteValues(original.Values, edit),
		Templates: rewriteFiles(original.Templates, editTemplate), Files: rewriteFiles(original.Files, edit),
	}
	for _, dependency := range original.Dependencies() {
		c.AddDependency(rewriteChart(dependency, editTemplate, edit))
	}
	return c
}

func mayBeTemplate(file *chart.File) bool {
	return !strings.HasPrefix(file.Name, "crds/") && bytes.Contains(file.Data, []byte("{{"))
}

func rewriteValues(values map[string]any, edit func(string) string) map[string]any {
	return diff.RewriteText(values, edit).(map[string]any)
}

// editCalls replaces each call of one of the functions, and all that follows it, by
// what edit returns. It starts from the end.
func editCalls(text string, functions []string, edit func(function, rest string) string) string {
	mentioned := func(function string) bool { return strings.Contains(text, function) }
	if !strings.Contains(text, "{{") || !slices.ContainsFunc(functions, mentioned) {
		return text
	}
	root, trees := parse.New(""), map[string]*parse.Tree{}
	root.Mode = parse.SkipFuncCheck
	if _, err := root.Parse(text, "", "", trees); err != nil {
		return text // It is not a template.
	}
	var calls []*parse.IdentifierNode
	for _, tree := range trees {
		calls = appendCalls(calls, tree.Root)
	}
	slices.SortFunc(calls, func(a, b *parse.IdentifierNode) int { return cmp.Compare(b.Pos, a.Pos) })
	for _, call := range calls {
		if slices.Contains(functions, call.Ident) {
			text = text[:call.Pos] + edit(call.Ident, text[int(call.Pos)+len(call.Ident):])
		}
	}
	return text
}

func appendCalls(calls []*parse.IdentifierNode, nodes ...parse.Node) []*parse.IdentifierNode {
	branch := func(b parse.BranchNode) []*parse.IdentifierNode {
		return appendCalls(calls, b.Pipe, b.List, b.ElseList)
	}
	for _, node := range nodes {
		switch node := node.(type) {
		case *parse.IdentifierNode:
			calls = append(calls, node)
		case *parse.ListNode:
			if node != nil {
				calls = appendCalls(calls, node.Nodes...)
			}
		case *parse.PipeNode:
			for i := 0; node != nil && i < len(node.Cmds); i++ {
				calls = appendCalls(calls, node.Cmds[i].Args...)
			}
		case *parse.ActionNode:
			calls = appendCalls(calls, node.Pipe)
		case *parse.TemplateNode:
			calls = appendCalls(calls, node.Pipe)
		case *parse.ChainNode:
			calls = appendCalls(calls, node.Node)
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
