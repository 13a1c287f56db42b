package tui

import (
	"slices"
	"strconv"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// matchesFilter reports whether each word of a filter holds for a release's row. As in k9s,
// a|b is either, and a word that begins with ! must not be there.
func matchesFilter(r *plan.LiveRelease, filter string, now time.Time) bool {
	if filter == "" {
		return true
	}
	cells := report.Live(r, now)
	row := strings.ToLower(strings.Join([]string{
		r.ID.String(), string(r.Status), cells.Status.Text, cells.Chart.Text, cells.AppVersion.Text, cells.Health.Text,
	}, " "))
	inRow := func(text string) bool { return strings.Contains(row, text) }
	for word := range strings.FieldsSeq(strings.ToLower(filter)) {
		word, negated := strings.CutPrefix(word, "!")
		choices := strings.FieldsFunc(word, func(r rune) bool { return r == '|' })
		if len(choices) > 0 && slices.ContainsFunc(choices, inRow) == negated {
			return false
		}
	}
	return true
}

func (b *Browser) setFilter(text string) {
	b.filter = text
	b.setOverview(b.overview)
}

// goToNamespace also takes the commands that a user of k9s would type. After ns, any word is a name.
func (b *Browser) goToNamespace(m *model, text string) tea.Cmd {
	text = strings.TrimSpace(text)
	switch name := strings.TrimSpace(strings.TrimPrefix(text, "ns ")); {
	case text == "q", text == "q!", text == "quit":
		return m.quit()
	case text == "ns":
		b.message = "Name the namespace, as in :shop, or press 0 for all."
	case name == "":
	case name == "all":
		b.watch(m, Scope{Namespace: b.scope.Namespace, Everywhere: true, Chosen: true})
	case len(validation.IsDNS1123Label(name)) > 0:
		b.message = strconv.Quote(name) + " is not a namespace's name."
	default:
		b.watch(m, Scope{Namespace: name, Chosen: true})
	}
	return nil
}
