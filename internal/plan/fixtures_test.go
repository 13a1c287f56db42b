package plan_test

import (
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

type tree = map[string]any

var (
	web = release.ID{Name: "web", Namespace: "shop"}
	db  = release.ID{Name: "db", Namespace: "shop"}

	apiVersions = map[string]string{
		"Deployment": "apps/v1", "StatefulSet": "apps/v1", "Job": "batch/v1", "Widget": "example.com/v1",
		"CustomResourceDefinition":       "apiextensions.k8s.io/v1",
		"ValidatingWebhookConfiguration": "admissionregistration.k8s.io/v1",
	}
)

// An option adds one fact about an object.
type option func(*plan.ObjectFacts)

// object returns an object, named as in "Service web", that release web turns
// from one body into another. A nil body does not exist.
func object(title string, from, to tree, options ...option) *plan.ObjectFacts {
	kind, name, _ := strings.Cut(title, " ")
	o := &plan.ObjectFacts{Ref: release.Ref{APIVersion: "v1", Kind: kind, Namespace: "shop", Name: name}}
	if version, grouped := apiVersions[kind]; grouped {
		o.APIVersion = version
	}
	whole := func(body tree) tree {
		if body == nil {
			return nil
		}
		fields := tree{"kind": kind, "metadata": metadataOf(web)}
		for key, value := range body {
			fields[key] = value
		}
		return fields
	}
	o.Stored, o.Live, o.Desired = whole(from), whole(from), whole(to)
	if to != nil {
		o.Changes = diff.Trees(o.Live, o.Desired)
	}
	for _, apply := range options {
		apply(o)
	}
	return o
}

func metadataOf(owner release.ID) tree {
	return tree{"annotations": tree{
		release.OwnerNameAnnotation:      owner.Name,
		release.OwnerNamespaceAnnotation: owner.Namespace,
	}}
}

func spec(field string, value any) tree { return tree{"spec": tree{field: value}} }

func created(title string, options ...option) *plan.ObjectFacts {
	return object(title, nil, tree{}, options...)
}

func updated(title string, options ...option) *plan.ObjectFacts {
	return object(title, spec("replicas", int64(5)), spec("replicas", int64(3)), options...)
}

func dropped(title string, options ...option) *plan.ObjectFacts {
	return object(title, tree{}, nil, options...)
}

func refused(reason metav1.StatusReason, message string) option {
	return func(o *plan.ObjectFacts) { o.DryRun.Refusal = &release.Refusal{Reason: reason, Message: message} }
}

func ownedBy(owner release.ID) option {
	return func(o *plan.ObjectFacts) { o.Stored, o.Live["metadata"] = nil, metadataOf(owner) }
}

func hookAt(event string) option {
	return func(o *plan.ObjectFacts) { o.Role, o.Event = plan.RoleHook, event }
}

// upgrade returns the facts of taking release web from revision 7 to 8.
func upgrade(objects ...*plan.ObjectFacts) *plan.Facts {
	facts := &plan.Facts{
		ID: web, State: plan.Outdated, Head: plan.Head{Revision: 7, Status: release.Deployed},
		Chart: plan.Chart{Name: "web", From: "1.4.2", To: "1.5.0"},
	}
	for _, o := range objects {
		if o.Role == plan.RoleHook {
			facts.Hooks = append(facts.Hooks, o)
		} else {
			facts.Objects = append(facts.Objects, o)
		}
	}
	return facts
}

func with(facts *plan.Facts, edit func(*plan.Facts)) *plan.Facts {
	edit(facts)
	return facts
}

func under(policy plan.Policy, facts *plan.Facts) *plan.Facts {
	facts.Policy = policy
	return facts
}

func given(options release.Options, facts *plan.Facts) *plan.Facts {
	return under(plan.Policy{Options: options}, facts)
}

// recreating is the option onImmutable: recreate.
var recreating = release.Options{OnImmutable: release.ImmutableRecreate}

func build(facts ...*plan.Facts) *plan.Plan {
	var secrets mask.Set
	for _, f := range facts {
		f.RegisterSecrets(&secrets)
	}
	return plan.Build("staging", facts, &secrets)
}

// A verdict is what a plan should say of a release.
type verdict struct {
	name  string
	facts *plan.Facts
	// want lists each object's action, and then each finding's severity and code.
	want string
	// says is part of a finding's message.
	says string
}

func check(t *testing.T, verdicts []verdict) {
	t.Helper()
	for _, v := range verdicts {
		t.Run(v.name, func(t *testing.T) { v.check(t, build(v.facts).Releases[0]) })
	}
}

func (v verdict) check(t *testing.T, release plan.Release) {
	t.Helper()
	var parts, messages []string
	for _, o := range release.Objects {
		parts = append(parts, string(o.Action))
	}
	for _, f := range release.Findings {
		parts, messages = append(parts, string(f.Severity)+" "+string(f.Code)), append(messages, f.Message)
		if !slices.Contains(plan.Codes, f.Code) {
			t.Errorf("Codes lacks %s", f.Code)
		}
	}
	if got := strings.Join(parts, ", "); got != v.want {
		t.Errorf("got %q, want %q", got, v.want)
	}
	if !strings.Contains(strings.Join(messages, "\n"), v.says) {
		t.Errorf("no finding says %q: %q", v.says, messages)
	}
	if release.Blocked != strings.Contains(v.want, "blocker") {
		t.Errorf("Blocked = %t", release.Blocked)
	}
}
