package helm

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	helmrelease "helm.sh/helm/v3/pkg/release"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A Record is a revision as Helm stores it.
type Record = helmrelease.Release

// A Revision is a record that has been read.
type Revision struct {
	release.Revision
	// Stamp is empty if Helm wrote it.
	Stamp  Stamp
	Record *Record
	// Origin is set for a stored one.
	Origin Origin
	// ServerSide says that Helm 4 applied it server-side.
	ServerSide bool

	// CRDs returns the objects of its chart's crds folders. What does not parse provides nothing.
	CRDs func() []release.Document

	hooks []Hook
}

// Open reads a record.
func (p Parser) Open(record *Record) (*Revision, error) {
	r := &Revision{Record: record}
	r.Number, r.Status = record.Version, release.Status(record.Info.Status)
	r.Chart, r.Values = VersionOf(record.Chart), record.Config
	r.CRDs = sync.OnceValue(func() []release.Document {
		documents, _ := CRDs(record.Chart)
		return documents
	})
	var err error
	if r.Stamp, err = StampOf(record); err != nil {
		return r, err
	}
	r.Helm = cmp.Or(r.Stamp.Helm, release.Helm3)
	if r.Members, err = p.Parse(record.Manifest, "the manifest"); err != nil {
		return r, err
	}
	for _, member := range r.Members {
		if member.Name == "" {
			return r, fmt.Errorf("%s: only a hook may have generateName in place of a name", member.Template)
		}
	}
	for _, hook := range record.Hooks {
		documents, err := p.Parse(hook.Manifest, hook.Path)
		if err != nil {
			return r, err
		}
		r.Hooks = append(r.Hooks, documents...)
		r.hooks = append(r.hooks, Hook{Hook: hook, Documents: documents})
	}
	return r, nil
}

// Stamped returns a copy of the revision that stores a stamp.
func (r *Revision) Stamped(stamp Stamp) (*Revision, error) {
	stamped, record := *r, *r.Record
	stamped.Stamp, stamped.Record = stamp, &record
	stamped.Helm = cmp.Or(stamp.Helm, r.Helm)
	return &stamped, stamp.Attach(&record)
}

// JobsRun returns the names of the hooks that have run a program, tests aside.
func (r *Revision) JobsRun() []string {
	var names []string
	for _, hook := range r.hooks {
		if hook.ran() && !hook.onlyTests() && release.RunsProgram(hook.Kind) {
			names = append(names, hook.Name)
		}
	}
	return names
}

var hookEvents = map[plan.Action][]helmrelease.HookEvent{
	plan.Install:   {helmrelease.HookPreInstall, helmrelease.HookPostInstall},
	plan.Upgrade:   {helmrelease.HookPreUpgrade, helmrelease.HookPostUpgrade},
	plan.Rollback:  {helmrelease.HookPreRollback, helmrelease.HookPostRollback},
	plan.Uninstall: {helmrelease.HookPreDelete, helmrelease.HookPostDelete},
	plan.Test:      {helmrelease.HookTest},
}

// A Hook is one of a revision's, with the Event at which it runs if that is known.
type Hook struct {
	*helmrelease.Hook
	Documents []release.Document
	Event     string
}

// HookRuns returns the hooks that an action runs, in Helm's order.
func (r *Revision) HookRuns(action plan.Action) []Hook {
	hooks := slices.SortedStableFunc(slices.Values(r.hooks), func(a, b Hook) int {
		return cmp.Or(cmp.Compare(a.Weight, b.Weight), cmp.Compare(a.Name, b.Name))
	})
	var runs []Hook
	for _, event := range hookEvents[action] {
		for _, hook := range hooks {
			if hook.Event = string(event); slices.Contains(hook.Events, event) {
				runs = append(runs, hook)
			}
		}
	}
	return runs
}

func (h Hook) ran() bool { return !h.LastRun.StartedAt.IsZero() }

// unfinished reports whether the hook's last run did not succeed.
func (h Hook) unfinished() bool { return h.ran() && h.LastRun.Phase != helmrelease.HookPhaseSucceeded }

func (h Hook) onlyTests() bool {
	return !slices.ContainsFunc(h.Events, func(event helmrelease.HookEvent) bool { return event != helmrelease.HookTest })
}

// deletedAt reports whether Helm deletes the hook's object on an occasion.
func (h Hook) deletedAt(policy helmrelease.HookDeletePolicy) bool {
	return h.Kind != "CustomResourceDefinition" && slices.Contains(h.DeletePolicies, policy)
}

// Replaces reports whether Helm deletes an object of the hook's name first.
func (h Hook) Replaces() bool {
	return h.deletedAt(helmrelease.HookBeforeHookCreation) ||
		len(h.DeletePolicies) == 0 && h.Kind != "CustomResourceDefinition"
}

// Lingers reports whether the hook's object stays once it has succeeded.
func (h Hook) Lingers() bool { return !h.deletedAt(helmrelease.HookSucceeded) }

// DeletedAfter reports whether Helm may delete the hook's object once it has run.
func (h Hook) DeletedAfter() bool { return !h.Lingers() || h.deletedAt(helmrelease.HookFailed) }
