package report

import (
	"bytes"
	"cmp"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

const tableHeader = "\n| Release | Action | Chart | Revision | Objects | Findings |\n|---|---|---|---|---|---|\n"

// Markdown writes a plan for a pull request's comment. To stay within maxBytes it
// leaves out diffs, then notes, the digest and warnings, and says so. The summary, the errors
// and the blockers always stay.
func Markdown(p *plan.Plan, maxBytes int, detail Detail) string {
	var table string
	var diffs []block
	shown := worthShowing(p)
	for _, r := range shown {
		table = cmp.Or(table, tableHeader) + tableRow(r)
		if detail != Brief {
			diffs = appendDiff(diffs, r, detail)
		}
	}
	summary := "### " + escape(noColor.Paint(Verdict(p)...)) + "\n" + table
	for _, r := range p.Releases {
		if text := Inert(r.Error); text != "" {
			summary += fmt.Sprintf("\n**error** %s:\n\n%s\n%s\n%[2]s\n", escape(r.ID.String()), fence(text, 3), text)
		}
	}
	for _, b := range findingBlocks(shown, plan.Blocker) {
		summary += b.text
	}
	findings := slices.Concat(findingBlocks(shown, plan.Warning), digestBlocks(p), findingBlocks(shown, plan.Note))
	return fill(summary, slices.Concat(findings, diffs, leftOutBlocks(p.LeftOut())), maxBytes)
}

// A block is a part that can be left out whole.
type block struct{ noun, text string }

// fill adds the blocks that fit, in order.
func fill(text string, blocks []block, maxBytes int) string {
	size := len(text)
	for _, b := range blocks {
		size += len(b.text)
	}
	const roomForNotice = 160
	out := bytes.NewBufferString(text)
	cut := map[string]int{}
	for _, b := range blocks {
		if size <= maxBytes || out.Len()+len(b.text)+roomForNotice <= maxBytes {
			out.WriteString(b.text)
		} else {
			cut[b.noun]++
		}
	}
	var counts []string
	for _, noun := range []string{string(plan.Warning), "digest", string(plan.Note), "diff"} {
		if cut[noun] > 0 {
			counts = append(counts, Count(cut[noun], noun))
		}
	}
	if counts != nil {
		fmt.Fprintf(out, "\n_Left out to stay within %d bytes: %s. The text plan has everything._\n",
			maxBytes, strings.Join(counts, ", "))
	}
	return out.String()
}

func tableRow(r *plan.Release) string {
	action := actionWords(r)
	if r.Blocked {
		action += ", **blocked**"
	}
	chart := escape(chartWords(r.Chart))
	if r.Chart.Step != "" {
		chart += ", **" + string(r.Chart.Step) + "**"
	}
	var findings []string
	for _, severity := range []plan.Severity{plan.Blocker, plan.Warning} {
		if n := r.Count(severity); n > 0 {
			findings = append(findings, Count(n, string(severity)))
		}
	}
	return fmt.Sprintf("| %s | %s | %s | %s | %d | %s |\n", escape(r.ID.String()), action, chart,
		revisionWords(r), len(r.Objects), strings.Join(findings, ", "))
}

// findingBlocks puts each message in a code span, where nothing is a link, a
// mention or a tag.
func findingBlocks(releases []*plan.Release, severity plan.Severity) (blocks []block) {
	for _, r := range releases {
		for _, f := range r.Findings {
			if f.Severity == severity && !toldByImpact(r, f) {
				message := Plain.Of(strings.ReplaceAll(f.Message, "\n", " ")).Text
				text := fmt.Sprintf("\n- **%s** %s, %s: %s %s %[4]s\n",
					severity, escape(r.ID.String()), f.Code, fence(message, 1), message)
				blocks = append(blocks, block{string(severity), text})
			}
		}
	}
	return blocks
}

// digestBlocks has the overview, less the findings, which stand around it.
func digestBlocks(p *plan.Plan) (blocks []block) {
	for _, r := range mostSeriousFirst(p) {
		if rows := consequences(r); len(rows) > 0 {
			text := plainText(headed(r, rows), Usual)
			blocks = append(blocks, block{"digest", fmt.Sprintf("\n%sdiff\n%s%[1]s\n", fence(text, 3), text)})
		}
	}
	return blocks
}

func plainText(rows []Row, detail Detail) string {
	var text strings.Builder
	_ = Printer{Out: &text, Theme: &noColor, Detail: detail}.Rows(rows) // A builder takes any write.
	return strings.TrimLeft(text.String(), "\n")
}

// leftOutBlocks folds the inputs that a comparison had to do without.
func leftOutBlocks(inputs []string) []block {
	if len(inputs) == 0 {
		return nil
	}
	list := Inert(strings.Join(inputs, "\n"))
	text := fmt.Sprintf("\n<details><summary>%s (%d)</summary>\n\n%s\n%s\n%[3]s\n\n</details>\n",
		leftOutLead, len(inputs), fence(list, 3), list)
	return []block{{string(plan.Note), text}}
}

func appendDiff(blocks []block, r *plan.Release, detail Detail) []block {
	text := plainText(changeSections(r), detail)
	if text == "" {
		return blocks
	}
	title := html.EscapeString(r.ID.String() + ": " + actionWords(r))
	text = fmt.Sprintf("\n<details><summary>%s</summary>\n\n%sdiff\n%s%[2]s\n\n</details>\n",
		title, fence(text, 3), text)
	return append(blocks, block{"diff", text})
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
