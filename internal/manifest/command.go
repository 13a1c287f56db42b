package manifest

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A Command is a program that an approved apply runs, as it is written.
type Command struct {
	Origin
	When    []release.Occasion `yaml:"when" doc:"A list of before-apply, after-apply, before-uninstall and after-uninstall. To apply is to install or upgrade."`
	Command string             `yaml:"command" doc:"A program on PATH, or its path. It runs in the folder of the file that names it. No shell is involved."`
	Args    []string           `yaml:"args" doc:"Its arguments."`

	// dir is where it runs.
	dir string
	// fault is a variable without a value, which Settings.NamesOnly puts up with.
	fault error
}

var occasions = []release.Occasion{
	release.BeforeApply, release.AfterApply, release.BeforeUninstall, release.AfterUninstall,
}

func (c *Command) decode(d *decoder, key string, node *yaml.Node) {
	c.dir = d.dir()
	faults := len(d.faults)
	c.fault = d.attemptIf(d.settings.NamesOnly, func() { d.fields(key, node, c) })
	if c.fault != nil && (len(c.When) == 0 || slices.Contains(c.When, "")) {
		c.When = occasions // It may be due at any.
	}
	if len(d.faults) == faults && c.fault == nil && (len(c.When) == 0 || c.Command == "") {
		d.reject(node, "%s needs when, such as [before-apply], and a command", key)
	}
}

// commands returns the release's as the engine takes them, one for each occasion.
func (r *Release) commands() (commands []release.Command) {
	for _, c := range r.Commands {
		for _, occasion := range occasions {
			if slices.Contains(c.When, occasion) {
				commands = append(commands,
					release.Command{When: occasion, Program: c.Command, Args: c.Args, Dir: c.dir, Fault: c.fault})
			}
		}
	}
	return commands
}
