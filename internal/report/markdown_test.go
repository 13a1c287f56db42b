package report_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

func upgrading(to any, findings ...plan.Finding) *plan.Plan {
	r := plan.Release{
		ID: web, Action: plan.Upgrade,
		Chart: plan.Chart{Name: "web", From: "1.4.2", To: "1.5.0"}, Revision: plan.Revision{From: 7, To: 8},
		Values: fields(tree{"text": "old"}, tree{"text": to}), Findings: findings,
	}
	r.Blocked = r.Count(plan.Blocker) > 0
	return &plan.Plan{Context: "staging", Releases: []plan.Release{r}}
}

func TestMarkdown(t *testing.T) {
	want := strings.ReplaceAll(`### Plan for staging: 1 upgrade (1 blocked)

| Release | Action | Chart | Revision | Objects | Findings |
|---|---|---|---|---|---|
| shop/web | upgrade, **blocked** | web 1.4.2 → 1.5.0 | 7 → 8 | 0 | 1 blocker |

- **blocker** shop/web, rejected: '' Ask @ops about 'x'. Now. ''

<details><summary>shop/web: upgrade</summary>

'''diff
  Values
-   text: old
+   text: new
'''

</details>
`, "'", "`")
	blocker := plan.Finding{Severity: plan.Blocker, Code: plan.CodeRejected, Message: "Ask @ops about `x`.\nNow."}
	p := upgrading("new", blocker)
	if d := cmp.Diff(want, report.Markdown(p, 65_000, report.Usual)); d != "" {
		t.Errorf("(-want +got):\n%s", d)
	}
}

func TestValuesStayInsideTheirFence(t *testing.T) {
	piece := rapid.SampledFrom([]string{"`", "```", "\n", "\r", " ", "~~~", "</details>", "a"})
	fenced := regexp.MustCompile("(?s)\n(`{3,})diff\n(.*)\n(`{3,})\n\n</details>\n$")
	rapid.Check(t, func(t *rapid.T) {
		got := report.Markdown(upgrading(strings.Join(rapid.SliceOf(piece).Draw(t, "value"), "")), 65_000, report.Full)
		parts := fenced.FindStringSubmatch(got)
		if parts == nil || parts[1] != parts[3] || strings.Contains(parts[2], parts[1]) {
			t.Fatalf("got:\n%s", got)
		}
	})
}

func TestMarkdownIsCutFromTheLeastImportant(t *testing.T) {
	p := upgrading(numbered(200),
		plan.Finding{Severity: plan.Blocker, Message: "The server refuses."},
		plan.Finding{Severity: plan.Warning, Message: strings.Repeat("w", 500)},
		plan.Finding{Severity: plan.Note, Message: strings.Repeat("n", 500)})
	for maxBytes, want := range map[int]string{
		65_000: "</details>\n",
		2000:   "2000 bytes: 1 diff.",
		1200:   "1200 bytes: 1 note, 1 diff.",
		500:    "500 bytes: 1 warning, 1 note, 1 diff.",
		1:      "1 warning, 1 note, 1 diff.",
	} {
		got := report.Markdown(p, maxBytes, report.Usual)
		for _, part := range []string{"| shop/web |", "The server refuses.", want} {
			if !strings.Contains(got, part) {
				t.Errorf("within %d bytes, %q is missing:\n%s", maxBytes, part, got)
			}
		}
		if roomForSummary := maxBytes > 1; roomForSummary && len(got) > maxBytes {
			t.Errorf("got %d bytes, want at most %d", len(got), maxBytes)
		}
	}
}
