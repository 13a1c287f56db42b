package notes_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/plan/notes"
)

func TestWhichHeadingsAnUpgradeCrosses(t *testing.T) {
	for heading, want := range map[string]string{
		"To 3.0.0":                        "3.0.0",
		"To 3.0":                          "3.0.0",
		"To 4.1.0":                        "4.1.0",
		"From 2.x to 3.x":                 "3.0.0",
		"2.10.x to 2.11.0":                "2.11.0",
		"2.x → 3.x":                       "3.0.0",
		"Upgrading to v4":                 "4.0.0",
		"Upgrade from version 2.x":        "4.1.0",
		"How to upgrade to version 3.2.1": "3.2.1",
		"To 1.0.0 (And 3.0.0)":            "3.0.0",
		"3.2.* and above":                 "3.2.0",
		"Chart version 3.0.0":             "3.0.0",
		"Breaking changes in v3.0.0":      "3.0.0",
		"[3.1.0](https://example.invalid/1.0.0...5.0.0) - 2020-01-02": "3.1.0",
		"<small>3.0.5 (2020-01-02)</small>":                           "3.0.5",
		"4.0.0-rc1 ![AppVersion: v9.0.0](badge)":                      "4.0.0-rc1",

		"Upgrading from < 2.5.0":         "",
		"Upgrading from < 4.1.0":         "4.1.0",
		"From versions before 3.0.0":     "3.0.0",
		"From <= 4.1.0":                  "",
		"To 2.5.0":                       "",
		"To 2.x":                         "",
		"To 4.1.1":                       "",
		"From 4.x to 5.x":                "",
		"From 3.x to 5.x":                "",
		"Upgrading from 1.x":             "",
		"Upgrading from 4.x":             "",
		"1.0.0 ![AppVersion: v3.0.0](b)": "",
		"Upgrading to Kubernetes 3.1":    "",
		"Kubernetes version 3.1 or 3.2":  "",
		"Moving from Redis 2.8 to 3.0":   "",
		"3.1 Add the repository":         "",
		"3.0 to 3.1":                     "3.1.0",
		"Helm v3.0.0":                    "",
		"Helm chart v3.0.0":              "3.0.0",
		"Upgrade PostgreSQL to 3.5.0":    "",
		"Upgrading app to 3.5.0":         "3.5.0",
		"Upgrade 2.x to 3.x":             "3.0.0",
		"Upgrading this chart to 3.0.0":  "3.0.0",
		"3.0 Upgrading":                  "3.0.0",
		"app-2.8.0":                      "2.8.0",
		"app 3.0.0":                      "3.0.0",
		"App 3.0.0":                      "",
		"Upgrading to App 3.0.0":         "",
		"Upgrading App to 3.0.0":         "",
		"App chart 3.0.0":                "3.0.0",
		"App Helm Chart v3.0.0":          "3.0.0",
		"Step 3":                         "",
		"2020-01-02":                     "",
	} {
		var got string
		sources := notes.Sources{Chart: "app", Files: map[string]string{"README.md": "## " + heading + "\ntext"}}
		for _, note := range sources.Between("2.5.0", "4.1.0") {
			got = note.Version
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", heading, got, want)
		}
	}
}

const readme = "\ufeff# Chart\r\n## Upgrading\r\n### To 3.0.0\r\n\r\nThree.\r\n" +
	"#### Steps\r\n```sh\r\n# In 2.0.0\r\n```\r\n" +
	"#### To 2.0.0\r\nTwo.\r\n### To 1.0.0\r\nOne.\r\n### To 2.1.0\r\n## License\r\nNone.\r\n"

func TestSectionsComeWholeAndInTheOrderToFollow(t *testing.T) {
	s := notes.Sources{
		Files:   map[string]string{"README.md": readme, "CHANGELOG.md": "1.5.0\n-----\n\n* Fixed.\n\nOlder\n-----\nx"},
		Changes: "- plain\n- {kind: added, description: more}",
	}
	var got []string
	for _, n := range s.Between("1.0.0", "v3.0.0") {
		got = append(got, fmt.Sprintf("%s:%d %s %t %q", n.File, n.Line, n.Heading, n.Changelog, n.Text))
	}
	want := `README.md:10 To 2.0.0 false "Two."
README.md:3 To 3.0.0 false "Three.\n#### Steps\n` + "```sh\\n# In 2.0.0\\n```" + `"
CHANGELOG.md:1 1.5.0 true "* Fixed."
Chart.yaml:0 artifacthub.io/changes true "- plain\n- added: more"`
	if strings.Join(got, "\n") != want {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
	for _, versions := range [][2]string{{"3.0.0", "1.0.0"}, {"3.0.0", "3.0.0"}, {"", "3.0.0"}} {
		if found := s.Between(versions[0], versions[1]); found != nil {
			t.Errorf("%v has the notes %v", versions, found)
		}
	}
}

func TestLongNotesAreCut(t *testing.T) {
	long := strings.Repeat("# 2.0.0\n"+strings.Repeat("line\n", 300), 300)
	s := notes.Sources{Files: map[string]string{"UPGRADE.md": long}}
	found := s.Between("1.0.0", "2.0.0")
	if !strings.HasPrefix(found[0].Text, "[100 older ones are left out.]") {
		t.Errorf("the first begins %.40q", found[0].Text)
	}
	if text := found[1].Text; len(found) != 200 || strings.Count(text, "\n") != 200 || !strings.HasSuffix(text, "more.]") {
		t.Errorf("got %d notes, the first of %d lines", len(found), strings.Count(text, "\n"))
	}
}

func TestASectionGoesOnAfterOneWithinIt(t *testing.T) {
	const text = "### To 2.0.0\nFirst.\n#### Coming from 0.9.0\nOld.\n#### Back up\nSecond.\n" +
		"<!--\n### To 1.5.0\nA draft.\n-->\n## License\nNone."
	var got []string
	for _, note := range (notes.Sources{Files: map[string]string{"README.md": text}}).Between("1.2.0", "2.0.0-rc.1") {
		got = append(got, note.Version+" "+note.Text)
	}
	if want := []string{"2.0.0 First.", "2.0.0 #### Back up\nSecond."}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
