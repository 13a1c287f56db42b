package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/impact"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// Replicas is the field that an autoscaler sets.
var Replicas = diff.Fields("spec", "replicas")

func (b *builder) checkWorkload(o *ObjectFacts, action ObjectAction) {
	if o.Live == nil || o.Desired == nil {
		return
	}
	rolls := o.changesTemplate() && impact.RollsOut(o.outcome())
	if o.Is("apps", "Deployment", "StatefulSet", "DaemonSet") && (rolls || action == Recreate) {
		b.report(Note, CodeRestartsPods, o, "%s will replace its pods.", o.Ref)
	}
	if i := slices.IndexFunc(o.Changes, func(c diff.Change) bool { return c.Path.Is(Replicas) }); i >= 0 {
		b.checkReplicas(o, o.Changes[i])
	}
}

// checkReplicas reports a change to a count that an autoscaler decides, or is about to.
func (b *builder) checkReplicas(o *ObjectFacts, change diff.Change) {
	advice := "Set the replicas in the values to keep them."
	if b.OneOff.HasKeys() {
		advice = "Add spec.replicas to ignoreFields to leave it alone."
	}
	from, _ := change.From.(int64)
	to, given := change.To.(int64)
	if !given {
		to = 1 // The server's default.
	}
	switch {
	case o.Autoscaled:
		b.report(Warning, CodeResetsReplicas, o, "An autoscaler has scaled %s to %v, and this resets the count. %s",
			o.Ref, change.From, advice)
	case to < from && slices.ContainsFunc(b.schedule.entries, func(other entry) bool { return other.scales(o.Ref) }):
		b.report(Warning, CodeResetsReplicas, o, "%s falls from %d replicas to %d before its new autoscaler takes over. %s",
			o.Ref, from, to, advice)
	}
}

// scales reports whether the object is to be an autoscaler of the workload.
func (o *ObjectFacts) scales(workload release.Ref) bool {
	target := func(field string) string { return release.Text(o.Desired, "spec", "scaleTargetRef", field) }
	kind := cmp.Or(target("kind"), "Deployment") // KEDA's ScaledObject may leave it out.
	return o.Namespace == workload.Namespace && kind == workload.Kind && target("name") == workload.Name
}

// checkIgnored reports the changes that will not reach the cluster.
func (b *builder) checkIgnored(o *ObjectFacts) {
	if len(o.Ignored) > 0 {
		b.report(Warning, CodeIgnoredChange, o,
			"The new revision changes %s of %s, but ignoreFields keeps the live value. "+
				"Take it out of ignoreFields to apply that.",
			enumeratePaths(o.Ignored), o.Ref)
	}
	if len(o.Retained) > 0 {
		b.report(Warning, CodeIgnoredChange, o,
			"The new revision drops %s of %s, but the server keeps the live value. "+
				"It stays until the chart sets another, or the object is made anew.",
			enumeratePaths(o.Retained), o.Ref)
	}
}

func enumeratePaths(paths []diff.Path) string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = path.String()
	}
	return enumerate(names)
}

func (b *builder) checkRotation(o *ObjectFacts, planned Object) {
	var keys []string
	for _, field := range planned.Fields {
		if field.Generated && field.Op == diff.OpChange && diff.AnyContains(secretData, field.Path) {
			keys = append(keys, field.Path.LastField())
		}
	}
	if o.Is("", "Secret") && len(keys) > 0 {
		advice := "set them in the values"
		if b.OneOff.HasKeys() {
			advice += " or add them to ignoreFields"
		}
		b.report(Warning, CodeRotatesSecret, o, "%s gets newly generated contents for %s. To keep the present ones, %s.",
			o.Ref, enumerate(keys), advice)
	}
}

func (b *builder) reportDrift(o *ObjectFacts, planned Object) {
	what := "was deleted"
	if planned.Action != Create {
		var paths []string
		for _, field := range planned.Fields {
			path := field.Path.String()
			if field.Manager != "" {
				path += " (by " + field.Manager + ")"
			}
			paths = append(paths, path)
		}
		what = "was changed at " + enumerate(paths)
	}
	b.report(Warning, CodeDrift, o,
		"%s %s in the cluster, and stays so. Set drift: repair, or use --redeploy, to undo that.", o.Ref, what)
}

func (b *builder) checkPodsToRestart() {
	var names []string
	for _, pod := range b.PodsToRestart {
		b.checkDryRun(pod, pod.DryRun)
		names = append(names, pod.Name)
	}
	if len(names) > 0 {
		b.report(Warning, CodeRestartsPods, nil, "recreatePods deletes these pods, all at once: %s.",
			strings.Join(names, ", "))
	}
}

// checkLasting says what going back does not bring back.
func (b *builder) checkLasting() {
	if b.State == Overtaken {
		b.report(Warning, CodeIrreversible, nil,
			"Someone has changed the release since this run did, so it is left as it is.")
	}
	if len(b.Lasting.Hooks) > 0 {
		b.report(Warning, CodeIrreversible, nil,
			"What these hooks did, such as a migration, is not undone: %s. Check that the earlier state works with it.",
			enumerate(b.Lasting.Hooks))
	}
	if b.Lasting.CRDs {
		b.report(Note, CodeIrreversible, nil, "The CRDs from the chart's crds folder stay as they are.")
	}
	for _, o := range b.Objects {
		if b.Action == Rollback && o.Is("", claimKind) && o.Writes() && o.Live == nil {
			b.report(Warning, CodeIrreversible, o,
				"%s comes back empty: its data went when it was deleted. Restore that from a backup.", o.Ref)
		}
	}
}

// Lost returns the plan for taking back an uninstall that kept no history.
func Lost(id release.ID) Release {
	b := builder{Facts: &Facts{ID: id, State: NotInstalled}, Action: None, secrets: &mask.Set{}, out: &Release{}}
	b.build()
	b.report(Warning, CodeIrreversible, nil,
		"It was uninstalled with its history, so there is nothing to go back to. Apply a manifest that lists it.")
	return *b.out
}
