package main

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

// A fault is something that a plan said and is not so, or that it failed to say.
type fault struct {
	kind   faultKind
	detail string
}

type faultKind string

const (
	falseChange      faultKind = "false change"
	falseBlocker     faultKind = "false blocker"
	falsePodFinding  faultKind = "false pod finding"
	missedPodRefusal faultKind = "missed refusal of pods"
)

// judgePasses judges a command whose work Helm can do. The plan is nil if none was printed.
func judgePasses(r *plan.Release, failure string) []fault {
	if r != nil {
		for _, f := range r.Findings {
			if f.Severity == plan.Blocker {
				return []fault{{falseBlocker, fmt.Sprintf("%s: %s", f.Code, f.Message)}}
			}
		}
	}
	if r == nil || failure != "" {
		return []fault{{falseBlocker, cmp.Or(failure, "no plan was printed")}}
	}
	return nil
}

// judgeUnchanged judges the plan that follows an install.
func judgeUnchanged(r *plan.Release, failure string) []fault {
	if r == nil || r.Action == plan.None || r.Action == plan.Unknown {
		return judgePasses(r, failure)
	}
	parts := []string{string(r.Action)}
	for _, object := range r.Objects {
		parts = append(parts, object.String()+paths(object.Fields))
	}
	for _, hook := range r.Hooks {
		if len(hook.Fields) > 0 {
			parts = append(parts, "hook "+hook.String()+paths(hook.Fields))
		}
	}
	return []fault{{falseChange, strings.Join(parts, "; ")}}
}

func paths(fields []plan.Field) (text string) {
	for _, field := range fields {
		text += " " + field.Path.String()
	}
	return text
}

// A workload is what a plan names when it speaks of pods.
type workload struct{ kind, namespace, name string }

// A requirement is an object that a pod cannot start without, or one key of it.
type requirement struct{ kind, namespace, name, key string }

// A record is what the cluster shows once an apply is over.
type record struct {
	// made has the workloads that got a pod, and refused the controller's words
	// for those that were denied one, perhaps only at first.
	made    map[workload]bool
	refused map[workload]string
	present map[requirement]bool
}

// judgePods holds the plan of an install against what came of it.
func judgePods(r *plan.Release, seen record) (faults []fault) {
	foreseen := map[workload]bool{}
	for _, f := range r.Findings {
		if f.Object == nil {
			continue
		}
		w := workload{f.Object.Kind, f.Object.Namespace, f.Object.Name}
		var isFalse bool
		switch f.Code {
		case plan.CodePodRefused, plan.CodeOverQuota:
			foreseen[w] = true
			_, denied := seen.refused[w] // A quota may let some of its pods in.
			isFalse = seen.made[w] && (f.Code == plan.CodePodRefused || !denied)
		case plan.CodeMissingReference:
			isFalse = !seen.lacks(w.namespace, f.Message)
		}
		if isFalse {
			faults = append(faults, fault{falsePodFinding, f.Message})
		}
	}
	for w, why := range seen.refused {
		if !seen.made[w] && !foreseen[w] {
			faults = append(faults, fault{missedPodRefusal, fmt.Sprintf("%s %s: %s", w.kind, w.name, why)})
		}
	}
	slices.SortFunc(faults, func(a, b fault) int { return cmp.Compare(a.detail, b.detail) })
	return faults
}

// missing matches the keys, the kind and the name of what a finding calls missing.
var missing = regexp.MustCompile(
	`requires (?:the keys? (.+?) of )?(Secret|ConfigMap|PersistentVolumeClaim|StorageClass) (\S+), which`)

// lacks reports whether all that a finding calls missing is so. A message that is
// not understood does not pass, so that a new wording cannot blind the sweep.
func (r record) lacks(namespace, message string) bool {
	match := missing.FindStringSubmatch(message)
	if match == nil {
		return false
	}
	keys, kind, name := strings.Split(match[1], ", "), match[2], match[3]
	if kind == "StorageClass" {
		namespace = ""
	}
	return !slices.ContainsFunc(keys, func(key string) bool { return r.present[requirement{kind, namespace, name, key}] })
}
