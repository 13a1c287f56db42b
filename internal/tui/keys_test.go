package tui

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kubectlrelease/kubectl-release/test/doctest"
)

func TestKeysPageIsTheBindings(t *testing.T) {
	var page strings.Builder
	page.WriteString("# Keys of the terminal UI\n\n")
	page.WriteString("`make docs` writes this page from the bindings. ")
	page.WriteString("[The browser](browser.md) and [the review](review.md) say more of\nwhat they show.\n")
	table := func(heading string, bindings ...binding) {
		fmt.Fprintf(&page, "\n## %s\n\n| Key | Does |\n|---|---|\n", heading)
		for _, b := range bindings {
			names := strings.ReplaceAll("`"+strings.Join(b.keys, "`, `")+"`", "` `", "`space`")
			fmt.Fprintf(&page, "| %s | %s |\n", names, b.help)
		}
	}
	var acting []binding
	for _, a := range actions() {
		acting = append(acting, a.binding)
	}
	table("In the browser", append(acting, browserKeys...)...)
	table("On a plan", reviewKeys...)
	table("At the question", keyYes, keyBack)
	table("During and after an apply", keyInterrupt, keyUndo, keyReplan, keyQuit)
	doctest.Generated(t, "../../docs/keys.md", page.String())
}
