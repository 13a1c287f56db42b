package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
)

const (
	// maxPlainHeight is the height up to which a diff of lines is clear as it is.
	maxPlainHeight = 12
	// screenWidth is where lines are taken to wrap, and maxPlainLine the longest that is read at a glance.
	screenWidth  = 120
	maxPlainLine = 2 * screenWidth
	// maxOpenDocumentRows is the size above which the changes to a document of very long lines start folded.
	maxOpenDocumentRows = 20
	// maxNesting allows for JSON in YAML in a field.
	maxNesting = 2
	// maxNamedKeys is how many of its changed keys a folded document names.
	maxNamedKeys = 4
)

// documentRows shows a string that holds JSON or YAML by the paths that change in it.
// It returns nil for any other part, and where the diff of lines reads as well.
func documentRows(p part, lines []Row) []Row {
	longest := longestLine(lines)
	if p.Op != diff.OpChange || p.nesting >= maxNesting || height(lines) <= maxPlainHeight && longest <= maxPlainLine {
		return nil
	}
	from, ok := documentIn(p.From)
	if !ok {
		return nil
	}
	to, ok := documentIn(p.To)
	if !ok || from.isJSON != to.isJSON {
		return nil
	}
	if diff.Equal(from.tree, to.tree) {
		return restyledRows(p, to, lines)
	}
	root := part{Change: diff.Change{Op: diff.OpChange, From: from.tree, To: to.tree}, field: p.field}
	root.nesting = p.nesting + 1
	parts := root.refine()
	if !parts[0].refined && parts[0].moves == nil {
		return nil
	}

	head := diffRow(Faint, 0, p.label())
	head.Note = Faint.Of("JSON")
	rows := append([]Row{head}, Indented(2, pathRows(mergeRepeats(parts), noNote))...)
	if longest <= maxPlainLine && height(rows)+1 >= height(lines) {
		return nil
	}
	if !to.isJSON { // Its comments may have changed too.
		rows[0].Note = Faint.Of("YAML")
		text := []Span{Faint.Of("as text, with comments and key order")}
		rows = append(rows, Row{Indent: 2, Spans: text, Children: Indented(4, lines), Folded: true})
	}
	if longest > maxOpenLine && len(rows) > maxOpenDocumentRows {
		return []Row{foldPart(p, summarize(parts), rows)}
	}
	return rows
}

// restyledRows folds the lines of a document whose data stays the same. Where secrets
// are masked that is not known: two may have changed places.
func restyledRows(p part, to document, lines []Row) []Row {
	if text, _ := p.To.(string); p.From == p.To || strings.Contains(text, mask.Hidden) {
		return nil
	}
	summary := "the same YAML but for comments, key order, quoting or spacing"
	if to.isJSON {
		summary = "the same JSON but for key order, escapes or spacing"
	}
	return []Row{foldPart(p, summary, lines)}
}

// height estimates how many lines of a screen the open rows take.
func height(rows []Row) (lines int) {
	for _, row := range rows {
		lines += 1 + len(noColor.Paint(row.Spans...))/screenWidth
	}
	return lines
}

// summarize counts changes by their key, the commonest first.
func summarize(parts []part) string {
	var keys []string
	counts := map[string]int{}
	for _, p := range parts {
		key := cmp.Or(p.Path.LastField(), "items")
		if counts[key]++; counts[key] == 1 {
			keys = append(keys, key)
		}
	}
	slices.SortStableFunc(keys, func(a, b string) int { return counts[b] - counts[a] })
	var texts []string
	rest := len(parts)
	for _, key := range keys[:min(len(keys), maxNamedKeys)] {
		texts = append(texts, fmt.Sprintf("%d to %s", counts[key], key))
		rest -= counts[key]
	}
	if rest > 0 {
		texts = append(texts, fmt.Sprintf("%d more", rest))
	}
	return Count(len(parts), "change") + ": " + strings.Join(texts, ", ")
}
