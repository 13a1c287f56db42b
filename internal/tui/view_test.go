package tui

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"
	"pgregory.net/rapid"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/report"
	"github.com/kubectlrelease/kubectl-release/test/doctest"
)

// tour returns the screens of one review and apply.
func tour(d *driver) string {
	var screens strings.Builder
	record := func(title string) { fmt.Fprintf(&screens, "-- %s --\n%s\n", title, d.screen) }
	for _, step := range [][2]string{
		{"blocked", ""},
		{"values", "j"},
		{"computed, side by side", "c s"},
		{"trace", "c s n t"},
		{"objects", "esc esc tab"},
		{"search", "/ nodeport enter"},
		{"history", "esc tab tab"},
		{"filter", "f cac"},
		{"help", "esc ?"},
		{"question", "esc a"},
	} {
		d.press(strings.Fields(step[1])...)
		record(step[0])
	}
	d.update(keyOf("y"))
	d.deliver()
	d.deliver()
	record("applying")
	d.press()
	record("done")
	return screens.String()
}

func TestScreens(t *testing.T) {
	for _, size := range [][2]int{{80, 24}, {120, 40}, {200, 50}} {
		name := fmt.Sprintf("%dx%d", size[0], size[1])
		t.Run(name, func(t *testing.T) {
			doctest.Generated(t, filepath.Join("testdata", name+".golden"), tour(start(t, size[0], size[1], shop())))
		})
	}
}

func (d *driver) checkFits() {
	d.t.Helper()
	lines := strings.Split(d.screen, "\n")
	tooWide := slices.ContainsFunc(lines, func(line string) bool { return ansi.StringWidth(line) > d.model.width })
	if tooWide || len(lines) > d.model.height || strings.Contains(d.screen, "\x1b[2J") {
		d.t.Fatalf("the screen breaks out of %dx%d:\n%s", d.model.width, d.model.height, d.screen)
	}
}

// awkward has text that is wide, long, deep or meant for the terminal.
func awkward() *plan.Plan {
	text := strings.Repeat("界 👩‍👩‍👧e\u0301⚠️\t\x1b[2J", 6)
	odd := releaseOf(text, plan.Upgrade, plan.Finding{Code: plan.CodeDrift, Severity: plan.Warning, Message: text})
	deep := tree{text: text + "\n" + numbered(30)}
	for range 20 {
		deep = tree{"界": deep}
	}
	odd.Values = fields(tree{"a": text}, tree{"a": "1" + text, "b": deep})
	odd.Values[0].Source = text
	odd.Objects = []plan.Object{
		{Ref: release.Ref{Kind: "Widget", Name: text}, Action: plan.Create, Reason: text, Fields: odd.Values},
	}
	return &plan.Plan{Context: text, Releases: append([]plan.Release{odd}, shop().Releases...)}
}

func TestNoScreenExceedsItsWindow(t *testing.T) {
	plans := []*plan.Plan{awkward(), planOf(releaseOf(strings.Repeat("界", 30), plan.Uninstall)), planOf()}
	names := append(slices.Sorted(maps.Keys(namedKeys)), strings.Fields("a y ay A r p o g G ? 界 / n N f c s t e")...)
	theme := report.NewTheme(termenv.ANSI)
	rapid.Check(t, func(t *rapid.T) {
		d := start(t, 80, 24, rapid.SampledFrom(plans).Draw(t, "plan"))
		d.model.options.Theme = theme
		press := func(t *rapid.T) { d.update(keyOf(rapid.SampledFrom(names).Draw(t, "key"))) }
		t.Repeat(map[string]func(*rapid.T){
			"press":   press,
			"deliver": func(*rapid.T) { d.deliver() },
			"resize": func(t *rapid.T) {
				width := rapid.OneOf(rapid.IntRange(1, 130), rapid.IntRange(minWidth, 130),
					rapid.IntRange(minTwoPanes, 130))
				height := rapid.OneOf(rapid.IntRange(1, 30), rapid.IntRange(minHeight, 30))
				d.update(tea.WindowSizeMsg{Width: width.Draw(t, "width"), Height: height.Draw(t, "height")})
			},
			"": func(*rapid.T) { d.checkFits() },
		})
	})
}

func TestHugeLineCanBeReadToItsEnd(t *testing.T) {
	d := start(t, 80, 24, withValue(strings.Repeat("ab界", 80_000)+"§"))
	d.checkFits()
	d.press("enter", "G").shows("§").checkFits()
}

func TestWrappingLosesNoText(t *testing.T) {
	spans := rapid.SliceOfN(rapid.Map(rapid.StringMatching(`[ab 界]{0,40}`), report.Plain.Of), 1, 3)
	rapid.Check(t, func(t *rapid.T) {
		row := report.Row{
			Spans:  spans.Draw(t, "spans"),
			Indent: rapid.IntRange(0, 40).Draw(t, "indent"),
			Prose:  rapid.Bool().Draw(t, "prose"),
		}
		width := rapid.IntRange(20, 60).Draw(t, "width")
		plain := &report.Theme{}
		var got string
		for _, line := range wrap(&row, false, width) {
			if got += plain.Paint(line...); widthOf(line) > width {
				t.Fatalf("%q is wider than %d", plain.Paint(line...), width)
			}
		}
		if want := plain.Paint(row.Spans...); strings.ReplaceAll(got, " ", "") != strings.ReplaceAll(want, " ", "") {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func BenchmarkKeystroke(b *testing.B) {
	for _, lines := range []int{100, 100_000} {
		for _, mode := range []struct{ name, setUp, key string }{
			{"scroll", "enter", "down"},
			{"search", "/ line enter", "n"},
			{"split", "enter s", "down"},
		} {
			b.Run(fmt.Sprintf("%s/%d lines", mode.name, lines), func(b *testing.B) {
				d := start(b, 120, 40, withValue(numbered(lines))).press(strings.Fields(mode.setUp)...)
				d.model.options.Theme = report.NewTheme(termenv.ANSI)
				for b.Loop() {
					d.update(keyOf(mode.key))
				}
			})
		}
	}
}
