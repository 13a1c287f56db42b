package plan

import (
	"fmt"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// Contents are all that is kept of an object that a pod requires. They hold no value.
type Contents struct {
	Absent bool
	// Unreadable says that these credentials cannot tell.
	Unreadable bool
	// Keys is nil where they are not known, or a controller adds to them.
	Keys sets.Set[string]
}

// fillsIn matches the annotations that ask a controller to fill a Secret or a ConfigMap.
var fillsIn = regexp.MustCompile(`inject|generat|replicate-from|reflects|allow-direct`)

// ContentsOf returns those of an object, which may be nil.
func ContentsOf(object map[string]any) Contents {
	if object == nil || release.Terminating(object) {
		return Contents{Absent: true}
	}
	metadata, _ := object["metadata"].(map[string]any)
	annotations, _ := metadata["annotations"].(map[string]any)
	if slices.ContainsFunc(sets.KeySet(annotations).UnsortedList(), fillsIn.MatchString) {
		return Contents{}
	}
	keys := sets.New[string]()
	for _, field := range []string{"data", "stringData", "binaryData"} {
		data, _ := object[field].(map[string]any)
		keys = keys.Union(sets.KeySet(data))
	}
	if object["type"] == string(corev1.SecretTypeServiceAccountToken) {
		keys.Insert(corev1.ServiceAccountTokenKey, corev1.ServiceAccountRootCAKey, corev1.ServiceAccountNamespaceKey)
	}
	return Contents{Keys: keys}
}

// lack names what the contents lack of a requirement, or returns "".
func (c Contents) lack(need Requirement) string {
	switch keys := without(need.Keys, c.Keys.Has); {
	case c.Absent:
		return need.String()
	case c.Keys == nil || len(keys) == 0:
		return ""
	case len(keys) == 1:
		return fmt.Sprintf("the key %s of %s", keys[0], need.Ref)
	default:
		return fmt.Sprintf("the keys %s of %s", enumerate(keys), need.Ref)
	}
}

// checkRequirements reports what a workload's pods, or a new claim, will not find. Where the
// workload stays as it is, that is only what the plan takes away.
func (b *builder) checkRequirements(user entry) {
	isNew := user.PodDryRun != nil && user.startsPods() || user.Is("", claimKind) && user.written()
	if !isNew && (!user.MakesPods() || user.runsOnce() || !b.schedule.writesIn(user.Namespace)) {
		return
	}
	for _, need := range user.Requirements() {
		now := b.present(user, need)
		if !isNew && now.lack(need) != "" {
			continue
		}
		then, why := b.schedule.supply(user, need, now)
		lack := then.lack(need)
		if then.Unreadable && isNew && need.Is("", "Secret", "ConfigMap", claimKind) {
			b.leaveUnverified(need.String(), "these credentials may not read it")
		}
		if lack == "" || b.schedule.bringsAbout(user, need, then.Absent) {
			continue
		}
		severity, code, subject := Warning, CodeMissingReference, user.String()
		isClass := need.Kind == PriorityClass.Kind || need.Kind == RuntimeClass.Kind
		if isClass || need.Is("", "ServiceAccount") {
			code, subject = CodePodRefused, "The server would refuse "+user.podName()+": it"
		}
		ofOther := func(e entry) bool { return e.of != user.of }
		// A Pod is itself a write, and only its account hid this from its dry run.
		if isClass && user.Is("", "Pod") && now.Absent && !slices.ContainsFunc(b.schedule.byKey[need.Key()], ofOther) {
			severity, code = Blocker, CodeRejected
		}
		b.report(severity, code, user.ObjectFacts, "%s requires %s, which %s.", subject, lack, why)
	}
}

// comesBeforeClass reports whether a Pod is written before its RuntimeClass, as Helm's order has it.
// The apply repeats the write only if that is what its dry run was refused for.
func (e entry) comesBeforeClass(class entry) bool {
	together := class.of == e.of && class.Role == RoleMember && e.Role == RoleMember
	return together && e.Is("", "Pod") && class.Kind == RuntimeClass.Kind && !e.DryRun.Refusal.Says(class.Kind)
}

// writesIn reports whether the plan changes or deletes anything that pods of a namespace can require.
func (s Schedule) writesIn(namespace string) bool {
	return len(s.changed[namespace])+len(s.changed[""]) > 0
}

// present returns a required object as the cluster has it. Where nothing is known, it lacks nothing.
func (b *builder) present(user entry, need Requirement) Contents {
	if contents, read := b.Surroundings.Required[need.Key()]; read && !contents.Unreadable {
		return contents
	}
	if user.PodDryRun != nil && slices.Contains(user.PodDryRun.Absent, need.Ref) {
		return Contents{Absent: true}
	}
	for _, e := range b.schedule.byKey[need.Key()] {
		if e.Role != RoleHook && !e.Unreadable {
			return ContentsOf(e.Live)
		}
	}
	return b.Surroundings.Required[need.Key()]
}

// supply follows a required object through the plan's writes, and returns it as a workload's
// pods will find it. Should they lack something, it also says why, and what to do.
func (s Schedule) supply(user entry, need Requirement, contents Contents) (_ Contents, why string) {
	why = "neither the cluster nor this plan has. Create it first, or correct the name"
	for _, e := range s.byKey[need.Key()] {
		inTime := s.inTime(e, user)
		switch {
		case e.deleted() && (inTime || user.Role != RoleHook):
			contents, why = Contents{Absent: true}, "this plan deletes. Keep it, or stop requiring it"
		case !e.written():
		case user.comesBeforeClass(e):
			why = "is written only after it. Make that a pre-install and pre-upgrade hook, or put it in a needed release"
		case inTime && e.Role == RoleHook && !e.Lingers && (e.of != user.of || e.Event != user.Event):
			contents = Contents{Absent: true}
			why = "is deleted once the " + e.Event + " hooks have run. Take hook-succeeded out of its hook-delete-policy"
		case inTime:
			before := contents
			if contents = ContentsOf(e.outcome()); before.lack(need) == "" {
				why = "this plan removes. Keep it, or stop requiring it"
			}
		case ContentsOf(e.outcome()).lack(need) != "":
		case e.of != user.of:
			why = "release " + e.of.ID.String() + " may write too late. List that release in needs"
		case user.Role == RoleHook && e.Event == user.Event:
			why = "is a later hook. Give that one a lower weight"
		case user.Role == RoleHook:
			why = "is written only after this " + user.Event + " hook. Make it a hook too, with a lower weight"
		default:
			why = "a " + e.Event + " hook writes only once the pods are ready. Write it earlier, or set wait: false"
		}
	}
	return contents, why
}
