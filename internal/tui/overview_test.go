package tui

import (
	"strings"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/notes"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// bigUpgrade is the shop, in which web crosses a major version.
func bigUpgrade() *plan.Plan {
	p := shop()
	web := &p.Releases[1]
	web.Chart.To, web.Chart.Step = "2.0.0", plan.Major
	web.Impact = []plan.Impact{
		{Topic: "exposure", Severity: plan.Warning, Message: "Service web is new.", Object: &web.Objects[0].Ref},
		{Topic: "privileges", Severity: plan.Warning, Message: "It runs as root.", Object: &release.Ref{
			Kind: "Job", Name: "migrate", Namespace: "shop",
		}},
	}
	web.UpgradeNotes = []notes.Note{{Version: "2.0.0", File: "README.md", Heading: "To 2.0.0", Text: "First\n\nback up."}}
	return p
}

func TestOverviewLeadsToTheChangeBehindEachLine(t *testing.T) {
	for keys, want := range map[string][]string{
		"":                      {"▸Overview", "most serious first", "blocker rejected"},
		"enter enter":           {"[Summary]", "shop/search"},
		"enter n n enter":       {"[Summary]", "2.0.0 (major)"},
		"enter n n n n enter":   {"[Objects 2]", "▸+ Service web", "type: NodePort"},
		"enter n n n n n enter": {"[Hooks 1]", "▸» Job migrate"},
		"j j":                   {"[Summary]", "To 2.0.0: First back up."},
		"j j enter n enter":     {"[Objects 2]", "▸+ Service web"},
		"j k":                   {"▸Overview"},
		"r":                     {"That key is for one release"},
		"v":                     {"That key is for one release"},
		"space":                 {"a apply 0"},
		"p":                     {"▸Overview"},
		"/ NodePort enter":      {"[Objects 2]", "type: NodePort"},
		"/ nowhere enter":       {"▸Overview", "Nothing in this plan matches"},
		"f web enter k":         {"▸[x] ~ web"},
	} {
		t.Run(keys, func(t *testing.T) {
			d := startWith(t, 120, 30, &stubSource{plans: []*plan.Plan{bigUpgrade(), bigUpgrade()}})
			d.press(strings.Fields(keys)...)
			for _, text := range want {
				d.shows(text)
			}
		})
	}
}

func TestOneChangeHasNoOverview(t *testing.T) {
	startWith(t, 80, 24, &stubSource{plans: []*plan.Plan{withValue(1.0)}}).hides("Overview").shows("▸[x] ~ web")
}

func TestALineWithAPathLeadsToItsField(t *testing.T) {
	p := bigUpgrade()
	p.Releases[1].Impact[0].Path = diff.Fields("spec", "type")
	d := startWith(t, 120, 30, &stubSource{plans: []*plan.Plan{p}})
	d.press("j", "j", "enter", "n", "enter").shows("▸+   spec:").shows("Service web")
}

func TestTheQuestionNamesWhatIsGained(t *testing.T) {
	startWith(t, 120, 30, &stubSource{plans: []*plan.Plan{bigUpgrade()}}).press("a").shows("privileges: It runs as root.")
}
