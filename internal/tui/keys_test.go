package tui

import (
	"fmt"
	"strings"
	"testing"

	"github.com/charmbracelet/bubbles/key"

	"github.com/kubectlrelease/kubectl-release/test/doctest"
)

func TestKeysPageIsTheBindings(t *testing.T) {
	var page strings.Builder
	page.WriteString("# Keys of the terminal UI\n\n`make docs` writes this page from the bindings. [The review](review.md) says more of what they show.\n")
	table := func(heading string, bindings ...key.Binding) {
		fmt.Fprintf(&page, "\n## %s\n\n| Key | Does |\n|---|---|\n", heading)
		for _, binding := range bindings {
			names := strings.ReplaceAll("`"+strings.Join(binding.Keys(), "`, `")+"`", "` `", "`space`")
			fmt.Fprintf(&page, "| %s | %s |\n", names, binding.Help().Desc)
		}
	}
	table("On a plan", reviewKeys...)
	table("At the question", keys.yes, keys.back)
	table("During and after an apply", keys.interrupt, keys.undo, keys.replan, keys.quit)
	doctest.Generated(t, "../../docs/keys.md", page.String())
}
