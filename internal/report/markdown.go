package report

import (
	"fmt"
	"html"
	"regexp"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

// Markdown writes a plan for a pull request's comment. To stay within maxBytes it
// leaves out diffs, then notes and warnings, and says so. The summary and the
// blockers always stay.
func Markdown(p *plan.Plan, maxBytes int, full bool) string {
	var summary strings.Builder
	fmt.Fprintf(&summary, "### %s\n", escape((&Theme{}).Paint(Verdict(p)...)))
	var blockers, optional, diffs []block
	for i := range p.Releases {
		r := &p.Releases[i]
		if r.Action == plan.None && len(r.Findings) == 0 {
			continue
		}
		if !strings.Contains(summary.String(), "\n|") {
			summary.WriteString("\n| Release | Action | Chart | Revision | Objects | Findings |\n|---|---|---|---|---|---|\n")
		}
		summary.WriteString(tableRow(r))
		blockers = appendFindings(blockers, r, plan.Blocker)
		optional = appendFindings(optional, r, plan.Warning)
		diffs = appendDiff(diffs, r, full)
	}
	for i := range p.Releases {
		optional = appendFindings(optional, &p.Releases[i], plan.Note)
	}
	for _, b := range blockers {
		summary.WriteString(b.text)
	}
	return fill(summary.String(), append(optional, diffs...), maxBytes)
}

// A block is a part that can be left out whole.
type block struct{ noun, text string }

// fill adds the blocks that fit, in order.
func fill(text string, blocks []block, maxBytes int) string {
	var all strings.Builder
	for _, b := range blocks {
		all.WriteString(b.text)
	}
	if len(text)+all.Len() <= maxBytes {
		return text + all.String()
	}
	const roomForNotice = 160
	cut := map[string]int{}
	for _, b := range blocks {
		if len(text)+len(b.text)+roomForNotice <= maxBytes {
			text += b.text
		} else {
			cut[b.noun]++
		}
	}
	var counts []string
	for _, noun := range []string{string(plan.Warning), string(plan.Note), "diff"} {
		if cut[noun] > 0 {
			counts = append(counts, Count(cut[noun], noun))
		}
	}
	if len(counts) == 0 {
		return text
	}
	return fmt.Sprintf("%s\n_Left out to stay within %d bytes: %s. The text plan has everything._\n", text, maxBytes, strings.Join(counts, ", "))
}

func tableRow(r *plan.Release) string {
	action := actionWords(r)
	if r.Blocked {
		action += ", **blocked**"
	}
	var findings []string
	for _, severity := range []plan.Severity{plan.Blocker, plan.Warning} {
		if n := r.Count(severity); n > 0 {
			findings = append(findings, Count(n, string(severity)))
		}
	}
	return fmt.Sprintf("| %s | %s | %s | %s | %d | %s |\n", escape(r.ID.String()), action, escape(chartWords(r.Chart)),
		transition(r.Revision.From, r.Revision.To), len(r.Objects), strings.Join(findings, ", "))
}

// appendFindings puts each message in a code span, where nothing is a link, a
// mention or a tag.
func appendFindings(blocks []block, r *plan.Release, severity plan.Severity) []block {
	for _, f := range r.Findings {
		if f.Severity == severity {
			message := Plain.Of(strings.ReplaceAll(f.Message, "\n", " ")).Text
			ticks := fence(message, 1)
			blocks = append(blocks, block{string(severity), fmt.Sprintf("\n- **%s** %s, %s: %s %s %[4]s\n", severity, escape(r.ID.String()), f.Code, ticks, message)})
		}
	}
	return blocks
}

func appendDiff(blocks []block, r *plan.Release, full bool) []block {
	var body strings.Builder
	_ = Printer{Out: &body, Theme: &Theme{}, Full: full}.Rows(changeSections(r)) // A builder takes any write.
	text := strings.TrimLeft(body.String(), "\n")
	if text == "" {
		return blocks
	}
	ticks := fence(text, 3)
	title := html.EscapeString(r.ID.String() + ": " + actionWords(r))
	return append(blocks, block{"diff", fmt.Sprintf("\n<details><summary>%s</summary>\n\n%sdiff\n%s%[2]s\n\n</details>\n", title, ticks, text)})
}

var (
	backticks = regexp.MustCompile("`+")
	syntax    = regexp.MustCompile("[\\\\`*_\\[\\]<>|~&#@$!]")
)

// fence returns more backticks than text has in a row.
func fence(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

func escape(text string) string { return syntax.ReplaceAllString(Plain.Of(text).Text, `\$0`) }
