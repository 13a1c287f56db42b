package helm

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"

	"helm.sh/helm/v3/pkg/chart"
)

// Helm 3's engine lets nobody replace a function. But lookup is ours, and may return
// functions. So calls are rewritten to fetch theirs from it: in the templates at once, and in
// a value or a file only on its way into tpl, since that may also be deployed as it is.
const (
	functionsAPI = "kubectl-release/functions"
	// rewriter names the function that rewrites the text of a tpl.
	rewriter = "rewrite"
)

// viaLookup returns a copy of a chart that calls the given functions in place of the
// engine's, and what lookup must answer for functionsAPI.
func viaLookup(c *Chart, functions template.FuncMap) (*Chart, map[string]any) {
	names := append(slices.Collect(maps.Keys(functions)), "tpl")
	callOf := func(name string) string { return "call (lookup `" + functionsAPI + "` `` `` `all`)." + name }
	rewrite := func(text string) string {
		return editCalls(text, names, func(name, rest string) string {
			switch {
			case name == "tpl":
				rest = strings.TrimLeft(rest, " \t\r\n")
				n := operandLength(rest)
				return "tpl (" + callOf(rewriter) + " " + rest[:n] + ")" + rest[n:]
			case reflect.TypeOf(functions[name]).NumIn() == 0: // It may stand as an argument.
				return "(" + callOf(name) + ")" + rest
			default:
				return callOf(name) + rest
			}
		})
	}
	answer := maps.Clone(functions)
	answer[rewriter] = rewrite
	return edited(c, func(c *Chart) {
		c.Templates = slices.Clone(c.Templates)
		for i, file := range c.Templates {
			if text := rewrite(string(file.Data)); text != string(file.Data) {
				c.Templates[i] = &chart.File{Name: file.Name, Data: []byte(text)}
			}
		}
	}), answer
}

// operandLength returns the length of the argument that a part of an action starts with.
func operandLength(action string) int {
	for i, depth := 0, 0; i < len(action); i++ {
		switch quoted, _ := strconv.QuotedPrefix(action[i:]); {
		case quoted != "":
			i += len(quoted) - 1
		case depth == 0 && strings.IndexByte(" \t\r\n|)}", action[i]) >= 0:
			return i
		case action[i] == '(':
			depth++
		case action[i] == ')':
			depth--
		}
	}
	return len(action)
}

// editCalls replaces each call of one of the functions, and all that follows it, by
// what edit returns. It starts from the end.
func editCalls(text string, functions []string, edit func(function, rest string) string) string {
	if !mayCall(text, functions) {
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

// mayCall spares parsing most templates.
func mayCall(text string, functions []string) bool {
	return anyWord(text, "._$", func(word string) bool { // A field or a variable is no call.
		name, _, _ := strings.Cut(word, ".")
		return slices.Contains(functions, name)
	})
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
