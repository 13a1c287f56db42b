package report_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/notes"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// upgradedShop has a release that crosses a major version, after a less serious one.
func upgradedShop() *plan.Plan {
	p := shop()
	p.Releases[1].Findings = nil
	store := release.Ref{Kind: "StatefulSet", Namespace: "shop", Name: "db"}
	p.Releases = append(p.Releases, plan.Release{
		ID: release.ID{Name: "db", Namespace: "shop"}, Action: plan.Upgrade,
		Chart: plan.Chart{Name: "db", From: "1.0.0", To: "2.1.0", Step: plan.Major},
		Objects: []plan.Object{
			{Ref: store, Action: plan.Update, Fields: fields(tree{"image": "db:15.1"}, tree{"image": "db:16.0"})},
			{Ref: release.Ref{Kind: "Service", Namespace: "shop", Name: "old"}, Action: plan.Delete},
		},
		Findings: []plan.Finding{
			{Code: plan.CodeRotatesSecret, Severity: plan.Warning, Message: "It rotates."},
			{Code: plan.CodeRestartsPods, Severity: plan.Note, Message: "It will replace its pods.", Object: &store},
		},
		Impact: []plan.Impact{
			{Topic: "rights", Severity: plan.Warning, Message: "db may read Secrets."},
			{Topic: "restarts", Severity: plan.Note, Message: "db restarts."},
		},
		UpgradeNotes: []notes.Note{
			{Version: "2.0.0", File: "README.md", Heading: "To 2.0.0", Text: "Back up\n```\n\x1b[2J@all"},
			{Version: "2.0.0", File: "CHANGELOG.md", Heading: "2.0.0", Text: "* One", Changelog: true},
			{Version: "2.1.0", File: "CHANGELOG.md", Heading: "2.1.0", Text: "* Two", Changelog: true},
		},
	})
	return p
}

func TestBriefHasWhatNeedsADecisionTheMostSeriousFirst(t *testing.T) {
	const want = `~ shop/db  upgrade  db 1.0.0 → 2.1.0 (major)
⚠   warning rotates-secret: It rotates.
⚠   rights: db may read Secrets.
-   Service old  delete
~   db:15.1 → 16.0 (major)   # db
•   restarts: db restarts.
¶   The chart has upgrade notes for 2.0.0, and a changelog of 2 versions, 2.0.0 to 2.1.0.

~ shop/web  upgrade  web 1.4.2 → 1.5.0  revision 7 → 8

Plan for staging: 2 upgrade, 1 unchanged
`
	got := printPlan(t, report.Printer{Theme: plain.Theme, Detail: report.Brief}, upgradedShop())
	if d := cmp.Diff(want, got); d != "" {
		t.Errorf("(-want +got):\n%s", d)
	}
}

func TestNotesAreFoldedAndStayText(t *testing.T) {
	usual := printPlan(t, plain, upgradedShop())
	full := printPlan(t, report.Printer{Theme: plain.Theme, Detail: report.Full}, upgradedShop())
	if !strings.Contains(usual, "To 2.0.0: Back up ``` \\x1b[2J@all  ⋯ 3 lines   # README.md") ||
		strings.Contains(usual, "* Two") || !strings.Contains(full, "* Two") || strings.Contains(usual+full, "\x1b") {
		t.Errorf("got\n%s\nand in full\n%s", usual, full)
	}
}

func TestMarkdownLeadsWithTheDigest(t *testing.T) {
	got := report.Markdown(upgradedShop(), 65_000, report.Full)
	var last int
	for _, part := range []string{
		"2.1.0, **major**", "It rotates.", "db may read Secrets.", "<details>", "````diff", "@all",
	} {
		at := strings.Index(got, part)
		if at < last {
			t.Fatalf("%s is missing or out of order in\n%s", part, got)
		}
		last = at
	}
	if brief := report.Markdown(upgradedShop(), 65_000, report.Brief); !strings.HasPrefix(got, brief) || brief == got {
		t.Errorf("the brief one is\n%s", brief)
	}
}

func TestMarkdownKeepsTheDigestsThatFit(t *testing.T) {
	p := upgradedShop()
	p.Releases[1].Impact = []plan.Impact{{Topic: "exposure", Severity: plan.Note, Message: strings.Repeat("port ", 1000)}}
	got := report.Markdown(p, 2000, report.Usual)
	if !strings.Contains(got, "db may read Secrets.") || !strings.Contains(got, "bytes: 1 digest") {
		t.Errorf("got\n%s", got)
	}
}
