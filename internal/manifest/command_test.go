package manifest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/manifest"
)

func TestCommandIsNeverDroppedForAMissingVariable(t *testing.T) {
	const all = "before-apply!, after-apply!, before-uninstall!, after-uninstall!"
	for commands, want := range map[string]string{
		`[{when: [after-uninstall, before-apply], command: a, args: [1.10]}]`: "before-apply ops a [1.10], " +
			"after-uninstall ops a [1.10]",
		`[{args: ["${var.none}"], when: [after-apply], command: a}, {when: [before-uninstall], command: b}]`: "" +
			"after-apply!, before-uninstall ops b []",
		`[{when: [after-apply, "${var.none}"], command: a}]`: all,
		`["${var.none}"]`: all,
		`"${var.none}"`:   all,
	} {
		t.Run(commands, func(t *testing.T) {
			text := "releases: []\n-- ops/a.release.yaml --\nreleases: [{name: web, commands: " + commands + "}]"
			var got []string
			for _, c := range mustParse(t, text, manifest.Settings{NamesOnly: true}).Releases[0].Spec().Commands {
				if c.Fault != nil {
					got = append(got, string(c.When)+"!")
				} else {
					got = append(got, fmt.Sprintf("%s %s %s %v", c.When, c.Dir, c.Program, c.Args))
				}
			}
			if strings.Join(got, ", ") != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}
