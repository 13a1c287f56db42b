package plan

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// MaxRecordSize is what Kubernetes lets a Secret or ConfigMap hold.
const MaxRecordSize = 1 << 20

// checkRecord reports on the release's history and on the record to be written.
func (b *builder) checkRecord() {
	action := b.Action
	if b.NewerVersion != "" {
		b.report(Note, CodeNewerVersion, nil,
			"Chart version %s is also within the range. The deployed one is kept; --latest moves to it.", b.NewerVersion)
	}
	if b.Orphan && action == None {
		b.report(Warning, CodeOrphaned, nil,
			"This manifest installed the release and no longer lists it. Add --prune to remove it, or list it again.")
	} else if b.Orphan {
		b.report(Note, CodeOrphaned, nil, "This manifest installed the release and no longer lists it.")
	}
	if b.Expected && action == None {
		b.report(Warning, CodeNotInstalled, nil,
			"Namespace %s has no release %s to remove. If you expected one, check its name, -n and -e.", b.Namespace, b.Name)
	}
	if b.State == WithoutTests {
		b.report(Warning, CodeNoTests, nil, "Revision %d has no test hooks to run.", b.Head.Revision)
	}
	if b.ForgottenEnvironment != "" && action != None {
		b.report(Blocker, CodeChangesHands, nil,
			"Environment %s last applied this release, and none is chosen. "+
				"Add -e %[1]s, or pass --allow changes-hands to go on without it.",
			b.ForgottenEnvironment)
	}
	if action == None || action == Deferred {
		return
	}
	if b.OtherOwner != "" && b.ForgottenEnvironment == "" {
		b.report(Warning, CodeChangesHands, nil,
			"This release was applied by another manifest or environment, %s. "+
				"Check that its name and namespace are the ones you mean.", b.OtherOwner)
	}
	if b.Manifest != "" && action.MakesRevision() {
		b.report(Warning, CodeHasManifest, nil,
			"%s owns this release, and its next apply undoes this change. To keep the change, make it there.", b.Manifest)
	}
	if b.ChartFoundAt != "" && action.MakesRevision() {
		b.report(Note, CodeChartSource, nil, "No chart was given, so it is taken from %s.", b.ChartFoundAt)
	}
	if len(b.Switches) > 0 {
		b.report(Warning, CodeChartSource, nil,
			"The chart is taken from Helm's record, which does not show subcharts that are off. "+
				"If %s should switch one on, give the chart.", enumeratePaths(b.Switches))
	}
	if b.Deprecated {
		b.report(Warning, CodeDeprecatedChart, nil,
			"Chart %s is deprecated, and may get no more fixes. Look in its README for a successor.", b.Chart.Name)
	}
	if b.RestoresFailed {
		b.report(Warning, CodeUnfinished, nil, "Revision %d failed when it was applied, and may again.", b.Restores)
	}
	b.checkHead()
	if action == Repair {
		return
	}
	b.checkRecordDryRun()
	b.checkRecordSize()
	changes := len(b.out.Objects) + len(b.out.Hooks) + len(b.out.Commands) + len(b.out.Values)
	switch {
	case b.Redone != "":
		b.report(Note, CodeRedeployed, nil,
			"Chart and values are as deployed, but %s. It is upgraded and waited for again.", b.secrets.Text(b.Redone))
	case len(b.NewSettings) > 0:
		b.report(Note, CodeRecordOnly, nil,
			"The new revision records the release's %s for later commands. Nothing is rendered again, and no hook runs.",
			strings.Join(b.NewSettings, ", "))
	case action != Install && action != Uninstall && changes == 0 && b.Chart.From == b.Chart.To:
		b.report(Note, CodeRecordOnly, nil,
			"No object changes and no hook runs. The new revision only brings the release's record up to date.")
	}
}

func (b *builder) checkHead() {
	head := b.Head
	pending := head.Status.Pending()
	age := duration.HumanDuration(head.Age)
	switch {
	case pending && head.HolderDead:
		b.report(Warning, CodeUnfinished, nil,
			"Revision %d was left %s by %s, which has died. It will be marked as failed first.",
			head.Revision, head.Status, head.Holder)
	case pending && head.Holder != "":
		b.report(Blocker, CodePending, nil, "Another run is applying revision %d: %s. Wait for it to end.",
			head.Revision, head.Holder)
	case pending && b.Policy.Recover:
		b.report(Warning, CodeUnfinished, nil, "Revision %d has been %s for %s. It will be marked as failed first.",
			head.Revision, head.Status, age)
	case pending:
		b.report(Blocker, CodePending, nil,
			"Revision %d has been %s for %s. If another run is at work, wait for it; if that run has died, add --recover.",
			head.Revision, head.Status, age)
	case head.Status == release.Failed && b.Action == Test:
		b.report(Note, CodeUnfinished, nil, "Revision %d failed, and stays so even if its tests pass.", head.Revision)
	case head.Status == release.Failed && b.Action != Uninstall:
		b.report(Note, CodeUnfinished, nil, "Revision %d failed. What it left behind is part of this plan.", head.Revision)
	case head.Status == release.Uninstalling:
		b.report(Note, CodeUnfinished, nil,
			"An uninstall of revision %d did not finish. What it left behind is part of this plan.", head.Revision)
	case head.ServerSide && b.Action.MakesRevision():
		b.report(Note, CodeClientSideApply, nil,
			"Helm 4 applied this release server-side. The new revision is applied client-side, which Helm 4 can go on from.")
	}
}

func (b *builder) checkRecordDryRun() {
	const subject = "the release's record"
	refusal := b.Record.DryRun.Refusal
	if refusal == nil || b.checkParentTerminating(nil, refusal) {
		return
	}
	if cause := b.excuse(nil, refusal); cause != "" {
		b.leaveUnverified(subject, cause)
		return
	}
	code, advice := CodeRejected, "Remove that cause first."
	switch {
	case refusal.Unauthorized():
		code, advice = CodeForbidden, "Ask for that right, or use other credentials."
	case refusal.Reason == "NotFound":
		advice = "Create the namespace, or " + b.OneOff.HowTo(release.SetCreateNamespace) + "."
	}
	b.report(Blocker, code, nil, "The server refuses %s: %s. %s", subject, b.secrets.Message(refusal.Message), advice)
}

func (b *builder) checkRecordSize() {
	if b.Record.Size <= MaxRecordSize {
		return
	}
	files := slices.Clone(b.Record.Files)
	slices.SortStableFunc(files, func(x, y FileSize) int { return y.Bytes - x.Bytes })
	var largest []string
	for _, file := range files[:min(3, len(files))] {
		largest = append(largest, fmt.Sprintf("%s (%d KiB)", file.Name, file.Bytes>>10))
	}
	b.report(Blocker, CodeTooLarge, nil,
		"The release's record would take %.1f MiB, and the limit is 1 MiB. The largest parts are %s. "+
			"List what does not belong in the chart's .helmignore.",
		float64(b.Record.Size)/(1<<20), strings.Join(largest, ", "))
}
