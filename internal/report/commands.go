package report

import (
	"regexp"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

// Commands lists the programs that an apply will run for a release, in order.
func Commands(r *plan.Release) []Row {
	var rows []Row
	for _, c := range r.Commands {
		words := []string{shellWord(c.Program)}
		for _, arg := range c.Args {
			words = append(words, shellWord(arg))
		}
		spans := []Span{Strong.Of("$ " + strings.Join(words, " ")), Accent.Of("  " + string(c.When))}
		if c.Dir != "" && c.Dir != "." {
			spans = append(spans, Faint.Of("  in "+c.Dir))
		}
		if c.Shared {
			spans = append(spans, Faint.Of("  once for the run"))
		}
		rows = append(rows, Prose(Accent.Of("»"), spans...))
	}
	return rows
}

var bareWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// shellWord quotes an argument as a shell would need it, to show where it begins and ends.
func shellWord(word string) string {
	if bareWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
