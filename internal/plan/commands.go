package plan

import (
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A Command is a program that an apply runs on the user's machine.
type Command struct {
	When    release.Occasion `json:"when"`
	Program string           `json:"command"`
	Args    []string         `json:"args,omitempty"`
	Dir     string           `json:"dir,omitempty"`
	// Shared marks one that several releases have, and that runs only once.
	Shared bool `json:"shared,omitempty"`
}

// CommandKind stands for the kind in the object of an event that is about a command.
const CommandKind = "Command"

// occasions returns those that the work on a release in the state has, in their order.
func (s State) occasions() []release.Occasion {
	switch s {
	case Missing, Outdated:
		return []release.Occasion{
			release.Prepare, release.BeforeApply, release.AfterApply, release.AfterFailure, release.Cleanup,
		}
	case Unwanted:
		return []release.Occasion{release.Prepare, release.BeforeUninstall, release.AfterUninstall, release.Cleanup}
	default:
		return nil
	}
}

// DueCommands returns those of the release's commands that applying it may run, in order.
func (f *Facts) DueCommands() (due []release.Command) {
	for _, occasion := range f.State.occasions() {
		due = append(due, without(f.Commands, func(c release.Command) bool { return c.When != occasion })...)
	}
	return due
}

func (f *Facts) runsCommandAt(occasions ...release.Occasion) bool {
	return slices.ContainsFunc(f.DueCommands(), func(c release.Command) bool { return slices.Contains(occasions, c.When) })
}

// precedesWrites reports whether a command of other runs before the writes of f, which is other or needs it.
func precedesWrites(other, f *Facts) bool {
	return other.runsCommandAt(release.Prepare, release.BeforeApply) ||
		other != f && other.runsCommandAt(release.AfterApply)
}

func (b *builder) planCommands() {
	due := b.DueCommands()
	for _, c := range due {
		b.out.Commands = append(b.out.Commands, Command{
			When: c.When, Program: b.secrets.Name(c.Program), Args: b.maskedArgs(c.Args), Dir: c.Dir, Shared: c.Shared,
		})
	}
	var unprepared []string
	for _, c := range b.Commands {
		// One that every release has would put each unchanged release in the plan.
		if c.When == release.Prepare && (b.Action != None && b.Action != Repair || !c.Shared) {
			unprepared = append(unprepared, c.Program)
		}
	}
	if len(unprepared) == 0 || b.State == NotInstalled {
		return
	}
	then := "An apply runs them first."
	if due == nil && b.Action != Deferred {
		then = "An apply runs them only with a change to the release."
	}
	b.report(Note, CodeNotPrepared, nil,
		"Its prepare commands were not run for this plan, which therefore lacks their effects: %s. %s",
		enumerate(slices.Compact(unprepared)), then)
}

// maskedArgs masks arguments as those of a container are, so that --password hides the next.
func (b *builder) maskedArgs(args []string) (masked []string) {
	items := make([]any, len(args))
	for i, arg := range args {
		items[i] = arg
	}
	change, _ := b.secrets.Change(diff.Change{Op: diff.OpAdd, Path: diff.Fields("args"), To: items}, mask.Rules{})
	for _, item := range change.To.([]any) {
		masked = append(masked, item.(string))
	}
	return masked
}
