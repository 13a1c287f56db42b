package release

// An Occasion is a moment of an apply at which commands run.
type Occasion string

// The occasions that a manifest can name. To apply is to install or upgrade.
const (
	BeforeApply     Occasion = "before-apply"
	AfterApply      Occasion = "after-apply"
	BeforeUninstall Occasion = "before-uninstall"
	AfterUninstall  Occasion = "after-uninstall"
)

// The occasions that only a helmfile's hooks have.
const (
	// Prepare comes before any release of a run is written, and Cleanup after all have ended, however that was.
	Prepare Occasion = "prepare"
	Cleanup Occasion = "cleanup"
	// AfterFailure takes the place of AfterApply if the install or upgrade fails.
	AfterFailure Occasion = "after-failure"
)

// A Command is a program that an approved apply runs for a release. No shell is involved.
type Command struct {
	When    Occasion
	Program string
	Args    []string
	// Dir is where it runs, and where a Program that has a slash is looked for.
	Dir string
	// Quiet shows its output only if it fails.
	Quiet bool
	// Shared marks one that several releases have, and that a run executes only once.
	Shared bool
	// Fault is why the source could not tell all of it. A release that would run it cannot be planned.
	Fault error
}
