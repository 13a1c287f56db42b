// Package plan turns facts about releases into a Plan, with pure functions. A
// Plan is masked when it is built, so no view of it can leak a secret.
package plan

import (
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/notes"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// FormatVersion is the version of the plan's JSON.
const FormatVersion = 1

// A Plan says what applying would do to each release.
type Plan struct {
	FormatVersion int    `json:"formatVersion"`
	Context       string `json:"context"`
	// From and To name the sides, if it is a comparison. That cannot be applied.
	From     string    `json:"from,omitempty"`
	To       string    `json:"to,omitempty"`
	Releases []Release `json:"releases"`
}

// IsComparison reports whether the plan only tells how two sides differ.
func (p *Plan) IsComparison() bool { return p.From != "" }

// Changed returns the releases that have something to do.
func (p *Plan) Changed() []release.ID {
	return p.where(func(r *Release) bool { return r.Action != None })
}

// Blocked returns the releases that cannot be applied as planned.
func (p *Plan) Blocked() []release.ID {
	return p.where(func(r *Release) bool { return r.Blocked })
}

func (p *Plan) where(keep func(*Release) bool) []release.ID {
	var ids []release.ID
	for i := range p.Releases {
		if keep(&p.Releases[i]) {
			ids = append(ids, p.Releases[i].ID)
		}
	}
	return ids
}

// Release returns the plan of one release, or nil.
func (p *Plan) Release(id release.ID) *Release {
	for i := range p.Releases {
		if p.Releases[i].ID == id {
			return &p.Releases[i]
		}
	}
	return nil
}

// Action is what happens to a release.
type Action string

// The actions on a release.
const (
	None      Action = "none"
	Install   Action = "install"
	Upgrade   Action = "upgrade"
	Rollback  Action = "rollback"
	Uninstall Action = "uninstall"
	// Repair undoes drift, with no new render, hook or revision.
	Repair Action = "repair"
	// Test runs the test hooks of the newest revision, and makes no new one.
	Test Action = "test"
	// Deferred cannot be planned until a release that it needs is applied.
	Deferred Action = "deferred"
	// Unknown cannot be planned, because of an error.
	Unknown Action = "unknown"
)

// MakesRevision reports whether the action stores a new revision.
func (a Action) MakesRevision() bool { return a == Install || a == Upgrade || a == Rollback }

// A Release is the plan of one release.
type Release struct {
	release.ID
	// FromNamespace is set if a comparison found the release in another namespace on its first side.
	FromNamespace string   `json:"fromNamespace,omitempty"`
	Action        Action   `json:"action"`
	Blocked       bool     `json:"blocked"`
	Chart         Chart    `json:"chart"`
	Revision      Revision `json:"revision"`
	// Needs lists the releases that this one needs, directly or through others.
	Needs  []release.ID `json:"needs,omitempty"`
	Values []Field      `json:"values"`
	// UnchangedValues counts the keys that Values leaves out.
	UnchangedValues int `json:"unchangedValues"`
	// Computed holds the changes to the values over the chart's defaults.
	Computed []Field   `json:"computedValues,omitempty"`
	Objects  []Object  `json:"objects"`
	Hooks    []Hook    `json:"hooks"`
	Commands []Command `json:"commands,omitempty"`
	Findings []Finding `json:"findings"`
	// UpgradeNotes are what the chart's authors wrote about the versions that it crosses.
	UpgradeNotes []notes.Note `json:"upgradeNotes,omitempty"`
	// Impact says what the changes mean, most serious first.
	Impact []Impact `json:"impact,omitempty"`
	// LeftOut lists the inputs that a comparison could not read.
	LeftOut []string `json:"leftOut,omitempty"`
	// Error is why its action is Unknown.
	Error string `json:"error,omitempty"`
}

// Unplanned returns what a plan shows of a release that has an error, which must be masked.
func Unplanned(id release.ID, err error) Release {
	r := newRelease(id, Unknown)
	r.Error = err.Error()
	return r
}

// newRelease returns a plan whose lists are empty in JSON, and not null.
func newRelease(id release.ID, action Action) Release {
	return Release{ID: id, Action: action, Values: []Field{}, Objects: []Object{}, Hooks: []Hook{}, Findings: []Finding{}}
}

// Only returns the release with just the given parts of its objects and hooks.
func (r *Release) Only(parts map[release.Key][]diff.Path) *Release {
	within := func(fields []Field, paths []diff.Path) []Field {
		return without(fields, func(f Field) bool { return !slices.ContainsFunc(paths, f.Path.Overlaps) })
	}
	only := *r
	only.Objects, only.Hooks, only.Commands = nil, nil, nil
	for _, o := range r.Objects {
		paths := parts[o.Key()]
		whole := len(o.Fields) == 0
		o.Fields = within(o.Fields, paths)
		if len(o.Fields) > 0 || whole && len(paths) > 0 {
			only.Objects = append(only.Objects, o)
		}
	}
	for _, hook := range r.Hooks {
		for key, paths := range parts {
			if fields := within(hook.Fields, paths); key.Kind == hook.Kind && key.Name == hook.Name && len(fields) > 0 {
				only.Hooks = append(only.Hooks, Hook{Kind: hook.Kind, Name: hook.Name, Event: hook.Event, Fields: fields})
			}
		}
	}
	return &only
}

// Chart is a release's chart, and its version before and after.
type Chart struct {
	Name string `json:"name"`
	// FromName is the old chart's name, if it is another chart.
	FromName string `json:"fromName,omitempty"`
	From     string `json:"from,omitempty"`
	To       string `json:"to,omitempty"`
	// Step is set if it crosses a major version, or goes back.
	Step VersionStep `json:"step,omitempty"`
	// FromHelm and ToHelm are set if it is rendered in another Helm's way than before.
	FromHelm release.HelmVersion `json:"fromHelm,omitempty"`
	ToHelm   release.HelmVersion `json:"toHelm,omitempty"`
}

// Revision is a release's revision before and after. 0 stands for none.
type Revision struct {
	From int `json:"from,omitempty"`
	To   int `json:"to,omitempty"`
	// Restores is the revision that a rollback brings back.
	Restores int `json:"restores,omitempty"`
}
