package tui

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/muesli/termenv"
	"pgregory.net/rapid"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/report"
	"github.com/kubectlrelease/kubectl-release/test/doctest"
)

var (
	inShop     = Scope{Namespace: "shop"}
	everywhere = Scope{Namespace: "shop", Everywhere: true, Chosen: true}
)

func TestBrowserScreens(t *testing.T) {
	for _, size := range [][2]int{{80, 24}, {200, 30}} {
		d := browse(t, size[0], size[1], liveShop(), everywhere)
		var screens strings.Builder
		for _, step := range [][2]string{
			{"not read yet", ""},
			{"failed", "n"},
			{"drift", "n d"},
			{"computed values", "c"},
			{"a revision is marked", "H space j"},
			{"two revisions", "space"},
			{"help", "esc ?"},
			{"filter", "esc esc / stuck"},
			{"which chart", "enter e"},
		} {
			d.press(strings.Fields(step[1])...)
			fmt.Fprintf(&screens, "-- %s --\n%s\n", step[0], d.screen)
		}
		golden := filepath.Join("testdata", fmt.Sprintf("browser-%dx%d.golden", size[0], size[1]))
		doctest.Generated(t, golden, screens.String())
	}
}

func TestActionIsPlannedOrSaysWhyNot(t *testing.T) {
	tests := []struct{ release, keys, asked, why string }{
		{"web", "r", "rollback web to 0", ""},
		{"web", "H j r", "rollback web to 5", ""},
		{"web", "t", "test web", ""},
		{"web", "x", "uninstall web", ""},
		{"web", "ctrl+d", "uninstall web", ""},
		{"db", "R", "repair db", ""},
		{"api", "t", "test api", ""},
		{"old", "r", "rollback old to 7", ""},
		{"queue", "r", "rollback queue to 0, stuck", ""},

		{"web", "enter ctrl+d", "", "[Objects 2]"},
		{"web", "H r", "", "Revision 7 is the deployed one."},
		{"web", "R", "", "web has no drift."},
		{"web", "p", "", "There is no release.yaml here."},
		{"cache", "r", "", "cache has no earlier revision."},
		{"db", "t", "", "The chart of db has no tests."},
		{"api", "R", "", "Only a deployed revision has drift, and 7 is failed."},
		{"old", "x", "", "old is uninstalled."},
		{"old", "e", "", "old is uninstalled."},
		{"queue", "t", "", "Revision 7 is pending-upgrade, and cannot be tested."},
		{"search", "r", "", "Another run is at work on search."},
		{"nothing", "x", "", "There is no release under the cursor."},
	}
	for _, tt := range tests {
		cluster := liveShop()
		d := browse(t, 80, 24, cluster, inShop).press("/", "shop/"+tt.release, "enter")
		d.press(strings.Fields(tt.keys)...).shows(tt.why)
		if got := strings.Join(cluster.asked, "; "); got != tt.asked {
			t.Errorf("%s on %s planned %q, want %q", tt.keys, tt.release, got, tt.asked)
		}
	}
}

func TestEveryWayOutOfAPlanLeadsToTheList(t *testing.T) {
	for _, keys := range []string{"esc", "q", "enter q", "a y enter", "a y q", "a y p q", "r q", "r esc esc"} {
		cluster := liveShop()
		cluster.hasManifest = true
		d := browse(t, 80, 24, cluster, inShop).press("p", "j").shows("q releases").press(strings.Fields(keys)...)
		if d.shows("Releases in shop"); d.quit {
			t.Errorf("%s ended the browser", keys)
		}
		applied := len(d.model.stack[0].(*Browser).Outcome()) > 0
		if applied != strings.HasPrefix(keys, "a y") {
			t.Errorf("after %s, something was applied: %t", keys, applied)
		}
	}
}

func TestScopeGivesWayOnlyWhereItMust(t *testing.T) {
	browse(t, 80, 24, liveShop(), Scope{Namespace: "default"}).shows("Releases in all namespaces")
	browse(t, 80, 24, liveShop(), Scope{Namespace: "default", Chosen: true}).
		shows("This namespace has no Helm releases").press(":", "ns shop", "enter").shows("Releases in shop").
		press("0").shows("monitoring").press("0").hides("monitoring").
		press(":", "No/Name", "enter").shows("is not a namespace's name")

	confined := liveShop()
	confined.confined = true
	browse(t, 80, 24, confined, Scope{Namespace: "default"}).shows("Releases in default").hides("may not")
	browse(t, 80, 24, confined, everywhere).shows("Releases in shop").shows("You may not list")

	// A namespace that becomes empty is not left.
	cluster := liveShop()
	d := browse(t, 80, 24, cluster, inShop)
	cluster.releases = cluster.releases[:1]
	cluster.show()
	d.press().shows("Releases in shop")
}

func TestFilterAndCommandsAreThoseOfK9s(t *testing.T) {
	browse(t, 80, 24, liveShop(), inShop).press("/", "db|queue", "enter").shows(" db ").shows(" queue ").hides(" cache ")
	browse(t, 80, 24, liveShop(), inShop).press("/", "!cache", "enter").shows(" db ").hides(" cache ")
	browse(t, 80, 24, liveShop(), inShop).press(":", "ns q", "enter").shows("Releases in q")
	if d := browse(t, 80, 24, liveShop(), inShop).press(":", "q", "enter"); !d.quit {
		t.Error(":q did not end the browser")
	}
}

func TestCursorStaysOnItsRelease(t *testing.T) {
	cluster := liveShop()
	d := browse(t, 80, 24, cluster, inShop).press("j", "j", "enter").shows("shop/db")
	cluster.releases = slices.Delete(cluster.releases, 1, 2)
	cluster.show()
	if d.press().shows("shop/db").hides("Releases in"); cluster.inSight[0].Name != "db" {
		t.Errorf("%s is read first", cluster.inSight[0])
	}
	cluster.releases = slices.Delete(cluster.releases, 2, 3)
	cluster.show()
	d.press().shows("Releases in shop").hides("shop/db")
}

func TestMouseWorksOnThePaneBelowIt(t *testing.T) {
	cluster := liveShop()
	cluster.releases[2].Inspection.Notes = numbered(50)
	d := browse(t, 80, 24, cluster, inShop).press("shift+tab", "shift+tab")
	point := func(button tea.MouseButton, y int) *driver {
		d.update(tea.MouseMsg{Button: button, X: 10, Y: y})
		return d.press()
	}
	point(tea.MouseButtonWheelDown, 4).shows("shop/cache").shows(" 1–9 of ")
	point(tea.MouseButtonWheelDown, 20).shows("shop/cache").shows(" 4–12 of ")
	point(tea.MouseButtonLeft, 9).shows("shop/web")
	point(tea.MouseButtonWheelUp, 9).shows("shop/search")
	d.press("?").shows(" 1–20 of ")
	point(tea.MouseButtonWheelDown, 9).shows(" 2–21 of ")
}

func TestComparisonCannotBeApplied(t *testing.T) {
	d := browse(t, 80, 24, liveShop(), inShop).press("H", "enter").shows("revision 5 → 7")
	for _, b := range planningKeys {
		d.press(strings.Replace(b.keys[0], " ", "space", 1)).shows("This is a comparison.")
	}
	d.press("tab", "tab", "tab").shows("[Values 1]").press("esc", "j", "enter").shows("no revision before 5")
}

func TestBrowserNeverExceedsItsWindow(t *testing.T) {
	names := append(slices.Sorted(maps.Keys(namedKeys)), strings.Fields("r R t x e p v c d H 0 : / n N g G ? a y 界")...)
	theme, text := report.NewTheme(termenv.ANSI), strings.Repeat("界 👩‍👩‍👧e\u0301⚠️\t\x1b[2J", 6)
	odd := live("shop/"+text, 3, release.Status(text), &plan.Inspection{Notes: text, Error: text})
	odd.AppliedBy, odd.AppVersion = text, text
	rapid.Check(t, func(t *rapid.T) {
		cluster := liveShop()
		all := append(slices.Clip(cluster.releases), odd)
		d := browse(t, 80, 24, cluster, everywhere)
		d.model.options.Theme, cluster.hasManifest = theme, true
		t.Repeat(map[string]func(*rapid.T){
			"press":   func(t *rapid.T) { d.update(keyOf(rapid.SampledFrom(names).Draw(t, "key"))) },
			"deliver": func(*rapid.T) { d.deliver() },
			"change": func(t *rapid.T) {
				cluster.releases = all[rapid.IntRange(0, len(all)).Draw(t, "gone"):]
				cluster.show()
				d.collect()
			},
			"point": func(t *rapid.T) {
				button := rapid.SampledFrom([]tea.MouseButton{tea.MouseButtonLeft, tea.MouseButtonWheelDown})
				at := rapid.IntRange(0, 40)
				d.update(tea.MouseMsg{Button: button.Draw(t, "button"), X: at.Draw(t, "x"), Y: at.Draw(t, "y")})
			},
			"resize": func(t *rapid.T) {
				width, height := rapid.IntRange(minWidth-1, 200), rapid.IntRange(minHeight-1, 30)
				d.update(tea.WindowSizeMsg{Width: width.Draw(t, "width"), Height: height.Draw(t, "height")})
			},
			"": func(*rapid.T) { d.checkFits() },
		})
	})
}

// BenchmarkGrowth takes in a list of releases, draws it, and filters it.
func BenchmarkGrowth(b *testing.B) {
	for _, n := range []int{500, 5000} {
		b.Run(fmt.Sprint(n, " releases"), func(b *testing.B) {
			cluster := &stubCluster{}
			for i := range n {
				id := fmt.Sprintf("team-%03d/app-%d", i/20, i)
				cluster.releases = append(cluster.releases, live(id, 1, release.Deployed, nil))
			}
			for b.Loop() {
				browse(b, 120, 40, cluster, everywhere).press("j", "/", "app-1", "enter", "j")
			}
		})
	}
}
