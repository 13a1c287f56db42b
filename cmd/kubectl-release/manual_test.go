package main

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubectlrelease/kubectl-release/test/doctest"
)

const projectRoot = "../.."

func newTestRoot(t *testing.T) *cobra.Command {
	t.Setenv("HELM_PLUGIN_NAME", "")
	return newRootCommand(newApp())
}

func TestCommandsPageIsTheHelp(t *testing.T) {
	root := newTestRoot(t)
	var page strings.Builder
	page.WriteString("# Commands\n\n" +
		"`make docs` writes this page from the commands' help. Under Helm, read `helm release`.\n" +
		"[Scripts](scripts.md) has the exit codes and the JSON.\n\n| Command | Does |\n|---|---|\n")
	for _, cmd := range root.Commands() {
		fmt.Fprintf(&page, "| [`%s`](#%[1]s) | %s |\n", cmd.Name(), cmd.Short)
	}
	page.WriteString("\nAll take these flags, and the other global ones of kubectl or Helm.\n" +
		flagTable(root.PersistentFlags()))
	for _, cmd := range root.Commands() {
		fmt.Fprintf(&page, "\n## %s\n\n```text\n%s\n\n%s\n\n%s\n```\n%s",
			cmd.Name(), cmd.UseLine(), cmp.Or(cmd.Long, cmd.Short+"."), cmd.Example, flagTable(cmd.LocalFlags()))
	}
	doctest.Generated(t, projectRoot+"/docs/commands.md", page.String())
}

func flagTable(flags *pflag.FlagSet) string {
	var rows strings.Builder
	flags.VisitAll(func(flag *pflag.Flag) {
		kind, usage := pflag.UnquoteUsage(flag)
		name := strings.TrimSpace("--" + flag.Name + " " + strings.ReplaceAll(kind, "|", `\|`))
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand + ", " + name
		}
		if !slices.Contains([]string{"", "[]", "0", "false"}, flag.DefValue) {
			usage += " (default " + flag.DefValue + ")"
		}
		if !flag.Hidden {
			fmt.Fprintf(&rows, "| `%s` | %s |\n", name, usage)
		}
	})
	if rows.Len() == 0 {
		return ""
	}
	return "\n| Flag | Meaning |\n|---|---|\n" + rows.String()
}

// invocation matches a command of ours, up to a comment, a pipe or a redirection.
var invocation = regexp.MustCompile(`(?m)(?:^ *|: |exec )(?:kubectl|helm) release ([^#|>\n]+)`)

func checkInvocations(t *testing.T, source, text string) (checked int) {
	t.Helper()
	for _, found := range invocation.FindAllStringSubmatch(text, -1) {
		cmd, args, err := newTestRoot(t).Find(strings.Fields(found[1]))
		if err == nil {
			cmd.InitDefaultHelpFlag()
			err = cmd.ParseFlags(args)
		}
		if err == nil && !cmd.Flags().Changed("help") {
			err = cmd.ValidateArgs(cmd.Flags().Args())
		}
		if checked++; err != nil {
			t.Errorf("%s: %s: %v", source, found[0], err)
		}
	}
	return checked
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	root := newTestRoot(t)
	for _, cmd := range append(root.Commands(), root) {
		if checkInvocations(t, cmd.Name(), cmd.Example) == 0 {
			t.Errorf("%s has no example", cmd.Name())
		}
	}
}

func TestTheManualsCommandsParse(t *testing.T) {
	workflow := projectRoot + "/examples/ci/workflow.yaml"
	checked := checkInvocations(t, workflow, doctest.Read(t, workflow))
	for _, path := range doctest.Pages(t, projectRoot) {
		for _, block := range doctest.Blocks(t, path) {
			if block.Language == "sh" {
				checked += checkInvocations(t, path, block.Text)
			}
		}
	}
	if checked == 0 {
		t.Error("no command was found")
	}
}
