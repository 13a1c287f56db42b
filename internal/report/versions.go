package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/versions"
)

// OutdatedTable returns a heading, and a row for each release.
func OutdatedTable(standings []versions.Standing) [][]string {
	rows := [][]string{{"NAMESPACE", "NAME", "CHART", "DEPLOYED", "WANTED", "SAME MAJOR", "NEWEST", "STATUS"}}
	var anyWanted bool
	for _, s := range standings {
		chart, wanted := s.Chart, s.Wanted
		if s.Range != "" {
			wanted = strings.TrimSpace(wanted + " (" + s.Range + ")")
		}
		if s.Wanted == "" && s.Newest != "" { // It is live, and the repository was a choice of ours.
			chart = s.Source
		}
		anyWanted = anyWanted || wanted != ""
		rows = append(rows, []string{s.Namespace, s.Name, chart, s.Deployed, wanted, s.SameMajor, s.Newest, standing(s)})
	}
	for i := 0; i < len(rows) && !anyWanted; i++ {
		rows[i] = slices.Delete(rows[i], 4, 5)
	}
	return rows
}

func standing(s versions.Standing) string {
	var words []string
	switch {
	case s.Error != "":
		words = append(words, "unknown")
	case s.Outdated:
		words = append(words, "new "+versions.Between(cmp.Or(s.Wanted, s.Deployed), s.Newest).String())
	case s.Newest != "":
		words = append(words, "current")
	}
	if s.Deprecated {
		words = append(words, "deprecated")
	}
	if s.Note != "" {
		words = append(words, s.Note)
	}
	return strings.Join(words, ", ")
}

// Bumps returns what a bump writes, or would write. A release that failed gets no row.
func Bumps(changes []versions.Change, dryRun bool) (rows []Row, verdict Span) {
	var moved, failed int
	for _, change := range changes {
		switch {
		case change.Error != "":
			failed++
		case change.Written != nil:
			moved++
			fallthrough
		case change.Notes != nil:
			rows = append(rows, Bump(change)...)
		}
	}
	summary := Count(moved, "release") + " bumped. Run plan to review that."
	switch {
	case moved == 0 && failed > 0:
		summary = "Nothing was written."
	case moved == 0:
		summary = "There is nothing to bump."
	case dryRun:
		summary = Count(moved, "release") + " would be bumped. Nothing was written."
	}
	if rows != nil {
		rows = append(rows, Row{})
	}
	return rows, Plain.Of(summary)
}

// Bump returns one release's change, with its notes.
func Bump(change versions.Change) []Row {
	spans := []Span{Strong.Of(change.ID.String())}
	if change.Environment != "" {
		spans = append(spans, Plain.Of(" in "+change.Environment))
	}
	mark := Changed.Of("~")
	if change.Written == nil {
		mark = Span{}
		spans = append(spans, Faint.Of("  unchanged"))
	} else {
		spans = append(spans, Plain.Of("  "+cmp.Or(change.From, "-")+" → "), Changed.Of(change.To))
		if change.Range != "" {
			spans = append(spans, Plain.Of(" ("+change.Range+")"))
		}
		if versions.IsNewer(change.From, change.To) {
			spans = append(spans, Caution.Of("  downgrade"))
		} else if versions.Between(change.From, change.To) == versions.Major {
			spans = append(spans, Caution.Of("  major"))
		}
		spans = append(spans, Faint.Of("  "+strings.Join(change.Written, ", ")))
	}
	rows := []Row{{Mark: mark, Spans: spans, Prose: true}}
	for _, note := range change.Notes {
		rows = append(rows, Row{Indent: 2, Spans: []Span{Plain.Of(note)}, Prose: true})
	}
	return rows
}
