package report_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"
	"github.com/muesli/termenv"
	"pgregory.net/rapid"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

var web = release.ID{Name: "web", Namespace: "shop"}

func shop() *plan.Plan {
	scaled := fields(tree{"spec": tree{"replicas": 5.0, "size": "s"}}, tree{"spec": tree{"replicas": 3.0, "size": "m"}})
	scaled[0].Drift, scaled[0].Manager = true, "kubectl"
	tag := fields(tree{"tag": "v1"}, tree{"tag": "v2"})
	tag[0].Source = "values.yaml:12"
	return &plan.Plan{Context: "staging", Releases: []plan.Release{{ID: release.ID{Name: "db"}, Action: plan.None}, {
		ID: web, Action: plan.Upgrade,
		Chart: plan.Chart{Name: "web", From: "1.4.2", To: "1.5.0"}, Revision: plan.Revision{From: 7, To: 8},
		Values: tag, UnchangedValues: 31,
		Objects: []plan.Object{
			{Ref: release.Ref{Kind: "Deployment", Namespace: "shop", Name: "web"}, Action: plan.Update, Fields: scaled},
			{
				Ref: release.Ref{Kind: "Service", Namespace: "edge", Name: "web"}, Action: plan.Create,
				Fields: fields(nil, tree{"spec": tree{"type": "NodePort"}}),
			},
		},
		Hooks: []plan.Hook{{Kind: "Job", Name: "migrate", Event: "pre-upgrade"}},
		Findings: []plan.Finding{
			{Code: plan.CodeDataLoss, Severity: plan.Warning, Allowed: true, Message: "A claim goes."},
		},
	}}}
}

func printPlan(t rapid.TB, printer report.Printer, p *plan.Plan) string {
	t.Helper()
	var out strings.Builder
	printer.Out = &out
	if err := printer.Plan(p); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

var plain = report.Printer{Theme: &report.Theme{}}

func TestPlanAsText(t *testing.T) {
	const want = `~ shop/web  upgrade  web 1.4.2 → 1.5.0  revision 7 → 8

  Findings
⚠   warning data-loss (allowed): A claim goes.

  Values
-   tag: v1
+   tag: v2   # values.yaml:12
    ⋯ 31 unchanged keys

  Objects
~   Deployment web  update
      spec:
-       size: s
+       size: m
      spec:
-       replicas: 5
+       replicas: 3   # drift, by kubectl
+   Service edge/web  create  ⋯ 2 lines

  Hooks
»   Job migrate  pre-upgrade

  Add --full to print what is folded (⋯).
Plan for staging: 1 upgrade, 1 unchanged
`
	if d := cmp.Diff(want, printPlan(t, plain, shop())); d != "" {
		t.Errorf("(-want +got):\n%s", d)
	}
}

func TestNoChangesTakeOneLine(t *testing.T) {
	p := shop()
	p.Releases = p.Releases[:1]
	if got, want := printPlan(t, plain, p), "No changes in staging: 1 unchanged\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFullOpensFolds(t *testing.T) {
	got := printPlan(t, report.Printer{Theme: plain.Theme, Detail: report.Full}, shop())
	if !strings.Contains(got, "type: NodePort") || strings.Contains(got, "--full") {
		t.Errorf("got:\n%s", got)
	}
}

func TestColourChangesNoText(t *testing.T) {
	want := printPlan(t, plain, shop())
	coloured := printPlan(t, report.Printer{Theme: report.NewTheme(termenv.ANSI)}, shop())
	if coloured == want || ansi.Strip(coloured) != want {
		t.Errorf("got %q", coloured)
	}
	if got := printPlan(t, report.Printer{Theme: report.NewTheme(termenv.Ascii)}, shop()); got != want {
		t.Errorf("without colour: got %q", got)
	}
}

func TestPrinterReportsAFailedWrite(t *testing.T) {
	reader, writer := io.Pipe()
	err := errors.Join(reader.Close(), report.Printer{Out: writer, Theme: plain.Theme}.Plan(shop()))
	if !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func TestOutcome(t *testing.T) {
	const want = `✓ shop/web  rolled back  revision 8, deployed  1.2s
✗ shop/web  install failed
    timed out
    twice
`
	got := text(t, report.Outcome(plan.Outcome{
		{
			ID: web, Stage: plan.Applied, Action: plan.Rollback,
			Revision: 8, Status: "deployed", Elapsed: 1234 * time.Millisecond,
		},
		{ID: web, Stage: plan.Failed, Action: plan.Install, Message: "timed out\r\ntwice\n"},
	}))
	if d := cmp.Diff(want, got); d != "" {
		t.Errorf("(-want +got):\n%s", d)
	}
}

func TestWhatATerminalWouldObeyOrHideIsSpelledOut(t *testing.T) {
	for raw, want := range map[string]string{
		"\x1b[2J": `\x1b[2J`, "a\rb\n": `a\rb\n`, "\u009b": `\u009b`, "\u202e": `\u202e`,
		"\xff": "\ufffd", "a\u200bb": `a\u200bb`, "é界": "é界",
	} {
		if got := report.Plain.Of(raw).Text; got != want {
			t.Errorf("Of(%q) = %q, want %q", raw, got, want)
		}
	}
}

func TestNoControlCharacterIsEverPrinted(t *testing.T) {
	piece := rapid.SampledFrom([]string{
		"a", " ", "\n", "\r", "\t", "\x00", "\x1b[31m", "\x1b]0;title\a", "\u009b", "\x9b", "\u202e",
	})
	rapid.Check(t, func(t *rapid.T) {
		s := "x" + strings.Join(rapid.SliceOfN(piece, 1, 6).Draw(t, "text"), "")
		before := tree{s: tree{s: s, "l": []any{tree{"name": s}}}}
		changed := fields(before, tree{s: tree{s: s + s, "l": []any{tree{"name": s, s: s}}}})
		changed[0].Source = s
		changed[0].Drift, changed[0].Manager = true, s
		id := release.ID{Name: s, Namespace: s}
		ref := release.Ref{Kind: s, Namespace: s + s, Name: s}
		got := printPlan(t, plain, &plan.Plan{Context: s, Releases: []plan.Release{{
			ID: id, Action: plan.Upgrade, Chart: plan.Chart{Name: s, To: s}, Values: changed,
			Objects:  []plan.Object{{Ref: ref, Action: plan.Adopt, Reason: s, Fields: changed}},
			Hooks:    []plan.Hook{{Kind: s, Name: s, Event: s, Fields: changed}},
			Findings: []plan.Finding{{Severity: plan.Note, Message: s}},
		}}})
		event := plan.Event{ID: id, Stage: plan.Failed, Message: s, Notes: s, Revision: 1, Status: release.Status(s)}
		got += text(t, report.Event(event)) + text(t, report.Notes(event))
		got += text(t, report.Event(plan.Event{ID: id, Object: &ref, Message: s}))

		obeyed := func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }
		if strings.ContainsFunc(got, obeyed) || !utf8.ValidString(got) {
			t.Fatalf("got %q", got)
		}
	})
}
