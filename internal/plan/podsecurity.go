package plan

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// The server's words for a pod that its namespace's level refuses, or warns of.
const (
	violatesPodSecurity     = "violates PodSecurity"
	wouldViolatePodSecurity = "would violate PodSecurity"
)

// podSecurityOf returns what a namespace's labels ask of pods.
func podSecurityOf(namespace map[string]any) api.Policy {
	open := api.LevelVersion{Level: api.LevelPrivileged, Version: api.LatestVersion()}
	// The namespace's own dry run reports a label that does not parse.
	p, _ := api.PolicyToEvaluate(labelsOf(namespace), api.Policy{Enforce: open, Audit: open, Warn: open})
	p.Audit = open // It shows only in the server's log.
	return p
}

func labelsOf(object map[string]any) map[string]string {
	return (&unstructured.Unstructured{Object: object}).GetLabels()
}

// namespaceWrite returns the write to a workload's namespace that its pods will meet, or nil.
func (s Schedule) namespaceWrite(workload entry) *ObjectFacts {
	lasts := workload.Role != RoleHook && !workload.runsOnce() // Its later pods meet any write.
	for _, e := range s.byKey[release.Key{Kind: "Namespace", Name: workload.Namespace}] {
		if e.written() && (lasts || s.inTime(e, workload)) {
			return e.ObjectFacts
		}
	}
	return nil
}

// tightens reports whether the plan makes a workload's namespace refuse pods that it admits today.
func (s Schedule) tightens(workload entry) bool {
	namespace := s.namespaceWrite(workload)
	if namespace == nil {
		return false
	}
	before, after := podSecurityOf(namespace.Live).Enforce, podSecurityOf(namespace.outcome()).Enforce
	return before != after && api.CompareLevels(after.Level, before.Level) >= 0
}

// relabelled returns an object's namespace if the plan first changes its PodSecurity levels, so
// that the server's verdict on those is out of date.
func (b *builder) relabelled(o *ObjectFacts) *ObjectFacts {
	if o == nil {
		return nil
	}
	namespace := b.schedule.namespaceWrite(entry{o, b.Facts})
	if namespace == nil || podSecurityOf(namespace.Live) == podSecurityOf(namespace.outcome()) {
		return nil
	}
	return namespace
}

// violations says how a pod falls short of a level on this server, or returns "".
func (b *builder) violations(pod *corev1.Pod, level api.LevelVersion) string {
	server := api.MajorMinorVersion(1, b.Surroundings.KubernetesMinor)
	evaluator, err := policy.NewEvaluator(policy.DefaultChecks(), &server)
	if err != nil {
		panic(err) // The library has found its own checks invalid.
	}
	result := policy.AggregateCheckResults(evaluator.EvaluatePod(level, &pod.ObjectMeta, &pod.Spec))
	if result.Allowed {
		return ""
	}
	return fmt.Sprintf("%q: %s", level, result.ForbiddenDetail())
}
