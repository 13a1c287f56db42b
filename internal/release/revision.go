package release

import (
	"slices"
	"strings"
)

// A Status is how a revision stands.
type Status string

// The statuses of a revision, as Helm spells them.
const (
	Deployed     Status = "deployed"
	Superseded   Status = "superseded"
	Failed       Status = "failed"
	Uninstalled  Status = "uninstalled"
	Uninstalling Status = "uninstalling"
)

// The statuses of a release that has no revision, and of one whose records cannot be read.
const (
	NotInstalled Status = "not installed"
	Unknown      Status = "unknown"
)

// Pending reports whether the revision's operation has not ended.
func (s Status) Pending() bool { return strings.HasPrefix(string(s), "pending-") }

// A Revision is one version of a release, stored or only rendered. It is never modified.
type Revision struct {
	Number int
	Status Status
	Chart  ChartVersion
	// Helm is the one in whose way it was rendered.
	Helm   HelmVersion
	Values map[string]any
	// Members are the objects of its manifest, and Hooks those of its hooks.
	Members, Hooks []Document
}

// Documents returns the members and the hooks.
func (r *Revision) Documents() []Document { return slices.Concat(r.Members, r.Hooks) }

// A ChartVersion names a chart.
type ChartVersion struct{ Name, Version, AppVersion string }

// A Document is one object as a chart wrote it.
type Document struct {
	// Ref has the namespace as written, which may be none.
	Ref
	Template string
	Object   map[string]any
}

// A DryRunResult is the API server's answer to a dry run.
type DryRunResult struct {
	// Skipped says why a needed dry run was not made.
	Skipped       string
	Refusal       *Refusal
	UnknownFields []string
	// Warnings are all the others that came with the answer.
	Warnings []string
	// Validated says that the object's namespace is missing, and that it is valid in another.
	Validated bool
}
