package plan

import (
	"cmp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// bringsAbout reports whether an object of the plan may lead a controller or a program to make
// what a workload requires: all of it if it is absent, or else some keys.
func (s Schedule) bringsAbout(user entry, need Requirement, absent bool) bool {
	return slices.ContainsFunc(s.entries, func(e entry) bool {
		// A Job that is already there has had its effect.
		there := e.Live != nil && !e.runsOnce() || e.written() && s.inTime(e, user)
		switch {
		case e.Desired == nil || !there:
			return false
		case s.follows(user.of, e.of) && e.of.waitsFor(need.Ref):
			return true
		case e.MakesPods():
			_, makesClaim := statefulSet(e.outcome()).claimOrdinal(need.Ref)
			return makesClaim || s.runsSupplier(e, user, need, absent)
		default:
			return (e.Namespace == need.Namespace || e.Namespace == "") && e.asksFor(need)
		}
	})
}

// waitsFor reports whether the release counts as applied only once an object is there.
func (f *Facts) waitsFor(ref release.Ref) bool {
	return slices.ContainsFunc(f.Policy.WaitFor, func(w release.WaitFor) bool {
		return w.Name == ref.Name && strings.HasPrefix(strings.ToLower(w.Kind), strings.ToLower(ref.Kind))
	})
}

// asksFor reports whether the object may be a request to a controller for the required one.
func (o *ObjectFacts) asksFor(need Requirement) bool {
	switch group := o.Group(); {
	case o.Is("", volumeKind): // The class of a volume that is made by hand need not exist.
		return need.Kind == StorageClass.Kind && release.Text(o.Desired, "spec", "storageClassName") == need.Name
	case need.Namespace == "", group == "monitoring.coreos.com" && strings.HasSuffix(o.Kind, "Monitor"):
		return false
	case group == "cert-manager.io":
		return need.Kind == "Secret" && release.Text(o.Desired, "spec", "secretName") == need.Name
	case o.Is("", "Service"):
		return need.Kind == "Secret" && o.annotation("service.beta.openshift.io/serving-cert-secret-name") == need.Name
	case o.Is("networking.k8s.io", "Ingress"), o.Is("gateway.networking.k8s.io", "Gateway"):
		issuer := o.annotation("cert-manager.io/issuer") + o.annotation("cert-manager.io/cluster-issuer")
		return need.Kind == "Secret" && issuer != "" && o.mentions(need.Name)
	case inReservedGroup(o.Ref):
		return false
	default: // Operators name what they make after its resource, unless that gives the name.
		return o.Name != "" && strings.Contains(need.Name, o.Name) || o.mentions(need.Name)
	}
}

func (o *ObjectFacts) annotation(key string) string {
	return release.Text(o.Desired, "metadata", "annotations", key)
}

// mentions reports whether a name is a value anywhere in the object's spec.
func (o *ObjectFacts) mentions(name string) (found bool) {
	diff.Walk(nil, o.Desired["spec"], func(_ diff.Path, scalar any) { found = found || scalar == name })
	return found
}

// runsSupplier reports whether a workload's program may write the required object. A Job is there
// for a purpose, so the right to do so is sign enough. Any other must be told the name as well.
func (s Schedule) runsSupplier(workload, user entry, need Requirement, absent bool) bool {
	if !need.Is("", "Secret", "ConfigMap", claimKind, "ServiceAccount") {
		return false
	}
	pod := workload.Pod()
	if pod == nil {
		return false
	}
	containers := pod.Spec.InitContainers
	if workload != user { // The user's own containers do not start without it.
		containers = slices.Concat(containers, pod.Spec.Containers)
	}
	var told bool
	for _, container := range containers {
		words := slices.Concat(container.Command, container.Args)
		for _, variable := range container.Env {
			words = append(words, variable.Value)
		}
		told = told || strings.Contains(strings.Join(words, " "), need.Name)
	}
	account := release.Key{Kind: "ServiceAccount", Namespace: workload.Namespace, Name: ServiceAccountName(&pod.Spec)}
	if s.mayWrite(account, need, absent) {
		return told || workload != user && !workload.keepsPodsRunning()
	}
	rightsUnknown := account.Name != "default" && s.byKey[account] == nil
	return told && rightsUnknown && workload.runsOnce()
}

const rbacGroup = rbacv1.GroupName

// mayWrite reports whether the plan's bindings let an account create an object, or else change it.
func (s Schedule) mayWrite(account release.Key, need Requirement, absent bool) bool {
	verbs := []string{"*", "create"}
	if !absent {
		verbs = []string{"*", "update", "patch"}
	}
	allows := func(rule rbacv1.PolicyRule) bool {
		named := len(rule.ResourceNames) == 0 || !absent && slices.Contains(rule.ResourceNames, need.Name)
		return named && containsAny(rule.APIGroups, "*", "") && containsAny(rule.Verbs, verbs...) &&
			containsAny(rule.Resources, "*", strings.ToLower(need.Kind)+"s")
	}
	return slices.ContainsFunc(s.bindings, func(e entry) bool {
		if e.Kind == "RoleBinding" && e.Namespace != need.Namespace {
			return false
		}
		binding, valid := decode[rbacv1.RoleBinding](e.Desired)
		return valid && slices.ContainsFunc(binding.Subjects, func(subject rbacv1.Subject) bool {
			namespace := cmp.Or(subject.Namespace, e.Namespace)
			return account == release.Key{Kind: subject.Kind, Namespace: namespace, Name: subject.Name}
		}) && s.grants(binding.RoleRef, e.Namespace, allows)
	})
}

// grants reports whether a role has such a rule. One that is not in the plan may have any.
func (s Schedule) grants(ref rbacv1.RoleRef, namespace string, matches func(rbacv1.PolicyRule) bool) bool {
	key := release.Key{Group: rbacGroup, Kind: ref.Kind, Name: ref.Name}
	if ref.Kind == "Role" {
		key.Namespace = namespace
	}
	if s.byKey[key] == nil {
		return ref.Name != "view" && !strings.HasPrefix(ref.Name, "system:")
	}
	return slices.ContainsFunc(s.byKey[key], func(e entry) bool {
		role, valid := decode[rbacv1.Role](e.Desired)
		return valid && slices.ContainsFunc(role.Rules, matches)
	})
}

func containsAny(list []string, wanted ...string) bool {
	return slices.ContainsFunc(list, func(item string) bool { return slices.Contains(wanted, item) })
}
