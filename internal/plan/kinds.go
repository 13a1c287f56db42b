package plan

import (
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A Definition is a kind that a CRD defines.
type Definition struct {
	Group, Kind string
	Versions    []string
	// WithStatus are the API versions that have a status subresource.
	WithStatus []string
	Namespaced bool
	// Changing says that the plan creates the CRD or changes its spec.
	Changing bool
}

// Definitions lists the kinds that the objects define once they are applied.
// updateCRDs says whether existing CRDs of the crds folder are written.
func Definitions(objects []*ObjectFacts, updateCRDs bool) []Definition {
	var definitions []Definition
	for _, o := range objects {
		if !o.IsCRD() || o.Desired == nil || o.Role == RoleCRD && o.Live != nil && !updateCRDs {
			continue
		}
		inSpec := func(c diff.Change) bool { return c.Path[0].Field == "spec" }
		definition := Definition{
			Group:      release.Text(o.Desired, "spec", "group"),
			Kind:       release.Text(o.Desired, "spec", "names", "kind"),
			Namespaced: release.Text(o.Desired, "spec", "scope") != "Cluster",
			Changing:   o.Live == nil || slices.ContainsFunc(o.Changes, inSpec),
		}
		for _, version := range release.Maps(o.Desired, "spec", "versions") {
			if version["served"] == true {
				definition.Versions = append(definition.Versions, release.Text(version, "name"))
			}
			if status, _ := diff.Fields("subresources", "status").In(version); status != nil {
				definition.WithStatus = append(definition.WithStatus, definition.Group+"/"+release.Text(version, "name"))
			}
		}
		definitions = append(definitions, definition)
	}
	return definitions
}

// Defines reports whether the definition serves the object's kind and version.
func (d Definition) Defines(object release.Ref) bool {
	return object.Is(d.Group, d.Kind) && slices.Contains(d.Versions, strings.TrimPrefix(object.APIVersion, d.Group+"/"))
}

// checkKind reports an object whose kind the cluster lacks. It returns whether a command may bring that.
func (b *builder) checkKind(o *ObjectFacts) (awaited bool) {
	if !o.Unserved || o.Desired == nil || o.DryRun.Skipped != "" {
		return false
	}
	builtIn := !strings.Contains(o.Group(), ".") || inReservedGroup(o.Ref) && len(o.ServedAs) > 0
	if b.afterCommand && !builtIn {
		b.leaveUnverified(o.String(), "the cluster lacks their kind, which a command may add first")
		return true
	}
	advice := "Install its CRD first: in the chart's crds folder, or in a release that this one needs."
	if len(o.ServedAs) > 0 {
		advice = "It has that kind as " + strings.Join(o.ServedAs, " and ") + ": use a chart version that does."
	}
	b.report(Blocker, CodeUnknownKind, o, "The cluster has no %s in %s, which %s needs. %s",
		o.Kind, o.APIVersion, o.Name, advice)
	return false
}

func (b *builder) checkRemovedAPI(o *ObjectFacts) {
	if o.RemovedAPI != "" {
		b.report(Warning, CodeRemovedAPI, o,
			"The stored revision has %s in %s, which the cluster no longer serves. Helm cannot upgrade or roll back to it; "+
				"apply a chart without that API to mend the release.",
			o.Ref, o.RemovedAPI)
	}
}

// checkCRDs reports the CRDs of the crds folder that differ and are not updated.
func (b *builder) checkCRDs() {
	var outdated []string
	for _, o := range b.Objects {
		if o.Role == RoleCRD && b.LeavesAlone(o) && len(o.Changes) > 0 {
			outdated = append(outdated, o.Name)
		}
	}
	if len(outdated) > 0 {
		b.report(Warning, CodeCRDOutdated, nil,
			"The cluster's CRDs differ from the chart's and stay as they are: %s. "+
				"To apply them, %s, or %s if something else manages them.",
			enumerate(outdated), b.OneOff.HowTo(release.SetUpdateCRDs), b.OneOff.Spell(release.SetSkipCRDs))
	}
}
