package plan

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A PodDryRun is the dry run of one pod of a workload.
type PodDryRun struct {
	// Pod is what the server made of it, or else what its controller would send.
	Pod *corev1.Pod
	// Absent are the account and the classes that it names, and that the server lacks. Each
	// would hide the later checks, so the pod was tried again without it.
	Absent []release.Ref
	Result release.DryRunResult
	Claims []ClaimDryRun
}

// A ClaimDryRun is the claims that a StatefulSet will make of one template, with the dry run of the first.
type ClaimDryRun struct {
	Claims []corev1.PersistentVolumeClaim
	Result release.DryRunResult
}

// WorthTrying reports whether the plan leads to pods of a workload that the server may judge
// otherwise than those it has.
func (s Schedule) WorthTrying(f *Facts, o *ObjectFacts) bool {
	workload := entry{o, f}
	if !o.MakesPods() || wantedPods(o.outcome()) == 0 || o.DryRun.Refusal.Malformed() && !o.DryRun.Refusal.Immutable() {
		return false
	}
	return workload.startsPods() || !o.runsOnce() && s.tightens(workload)
}

// checkPods reports what would keep the release's pods from being made or from starting.
func (b *builder) checkPods() {
	for _, o := range slices.Concat(b.Objects, b.Hooks) {
		// One cause is enough for a write that is refused.
		if o.DryRun.Refusal != nil && b.hasFinding(o, CodeRejected, CodeImmutableField, CodeForbidden) {
			continue
		}
		if o.MakesPods() {
			b.checkPod(o)
		}
		if e := (entry{o, b.Facts}); o.Is("", claimKind) && e.written() {
			claim, _ := decode[corev1.PersistentVolumeClaim](o.outcome())
			b.checkNewClaimLimits(e, o.String(), claim)
		}
		b.checkRequirements(entry{o, b.Facts})
	}
}

func (b *builder) checkPod(o *ObjectFacts) {
	workload := entry{o, b.Facts}
	var warnings []string
	if workload.written() {
		warnings = slices.Concat(o.DryRun.Warnings, o.Replacement.Warnings)
	}
	if o.PodDryRun != nil && workload.startsPods() {
		b.checkPodDryRun(o)
		b.checkNewLimits(workload)
		// What the server says of the pod's fields, it has said of the template's.
		warnings = append(warnings, without(o.PodDryRun.Result.Warnings, release.AboutField)...)
	}
	namespace := b.relabelled(o)
	if namespace != nil || o.PodDryRun != nil && o.PodDryRun.Result.Refusal.Says(violatesPodSecurity) {
		warnings = without(warnings, func(w string) bool { return strings.HasPrefix(w, wouldViolatePodSecurity) })
	}
	if namespace != nil && o.PodDryRun != nil {
		levels := podSecurityOf(namespace.outcome())
		if how := b.violations(o.PodDryRun.Pod, levels.Enforce); how != "" {
			b.report(Warning, CodePodRefused, o,
				"With the labels that this plan gives %s, the server will refuse %s: it %s %s. Change the pod or the level.",
				namespace.Ref, o.podName(), violatesPodSecurity, b.quote(how))
		} else if how := b.violations(o.PodDryRun.Pod, levels.Warn); how != "" {
			warnings = append(warnings, wouldViolatePodSecurity+" "+how)
		}
	}
	b.reportWarnings(o, warnings)
}

var (
	// aboutPod is how the server begins a refusal. The name in it is not a real pod's.
	aboutPod = regexp.MustCompile(`^(?:pods|Pod) "[^"]*" is (?:forbidden|invalid): `)
	// aboutAbsent is what a policy may say of a pod that was tried without its account or its classes.
	aboutAbsent = regexp.MustCompile(`(?i)account|priority|runtime`)
)

func (o *ObjectFacts) podName() string {
	if o.Is("", "Pod") {
		return o.String()
	}
	return "a pod of " + o.String()
}

func (b *builder) checkPodDryRun(o *ObjectFacts) {
	if refusal := o.PodDryRun.Result.Refusal; refusal != nil && len(o.PodDryRun.Absent) > 0 && byPolicy(refusal) &&
		aboutAbsent.MatchString(aboutPod.ReplaceAllString(refusal.Message, "")) {
		b.leaveUnverified(o.podName(), o.PodDryRun.Absent[0].String()+" is not there yet")
	} else {
		b.checkMade(o, o.podName(), "pods", refusal)
	}
	for _, dryRun := range o.PodDryRun.Claims {
		b.checkMade(o, "claim "+dryRun.Claims[0].Name+" of "+o.String(), "claims", dryRun.Result.Refusal)
	}
}

// checkMade reports the refusal of something that a workload's controller makes.
func (b *builder) checkMade(o *ObjectFacts, subject, kind string, refusal *release.Refusal) {
	if refusal == nil || refusal.Is("AlreadyExists") || refusal.Says(namespaceTerminating) {
		return
	}
	switch cause := b.excuseMade(o, kind, refusal); {
	case cause != "":
		b.leaveUnverified(subject, cause)
	case refusal.NoNamespace(): // The workload itself is refused for that.
	case refusal.OverQuota() && kind == "pods" && b.schedule.makesRoom(entry{o, b.Facts}):
		if !b.countsPods(o) {
			b.leaveUnverified(subject, "its quota is full until this plan has stopped other pods")
		}
	default:
		severity, code := Warning, CodePodRefused
		// A Pod is itself a write, and its account would not change these verdicts.
		if o.Is("", "Pod") && (refusal.Malformed() || refusal.Says(violatesPodSecurity)) {
			severity, code = Blocker, CodeRejected
		}
		b.report(severity, code, o, "The server would refuse %s: %s. Correct the values, or remove that cause.",
			subject, b.quote(aboutPod.ReplaceAllString(refusal.Message, "")))
	}
}

// excuseMade is excuse for what a controller makes, with rights of its own.
func (b *builder) excuseMade(o *ObjectFacts, kind string, refusal *release.Refusal) string {
	if cause := b.excuse(o, refusal); cause != "" {
		return cause
	}
	namespace := b.schedule.namespaceWrite(entry{o, b.Facts})
	switch {
	case refusal.Unauthorized():
		return "these credentials may not create " + kind
	case refusal.Says(`serviceaccount "default" not found`, "status unknown for quota"):
		return "the controllers have yet to set up its namespace"
	case byPolicy(refusal) && namespace != nil && changesSelection(namespace):
		return "this plan changes " + namespace.String() + " first"
	default:
		return ""
	}
}

// byPolicy reports whether the refusal comes from a rule of the cluster's own.
func byPolicy(refusal *release.Refusal) bool {
	return refusal.Says("admission webhook", "AdmissionPolicy", "security context constraint")
}

// changesSelection reports whether a namespace's labels change, by which policies may select it.
func changesSelection(namespace *ObjectFacts) bool {
	others := func(object map[string]any) map[string]string {
		labels := labelsOf(object)
		maps.DeleteFunc(labels, func(key, _ string) bool { return strings.HasPrefix(key, "pod-security.kubernetes.io/") })
		return labels
	}
	return !maps.Equal(others(namespace.Live), others(namespace.outcome()))
}

// makesRoom reports whether the plan stops pods in a workload's namespace, in time for its own.
func (s Schedule) makesRoom(workload entry) bool {
	return workload.restarted() || slices.ContainsFunc(s.changed[workload.Namespace], func(e entry) bool {
		inTime := workload.Role != RoleHook || s.inTime(e, workload) // Other pods are tried until there is room.
		return e.stopsPods() && inTime
	})
}
