package plan_test

import (
	"strings"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

func TestImpactFollowsWhatIsPlanned(t *testing.T) {
	pods := func(hostPID bool) tree {
		return spec("template", tree{"spec": tree{"hostPID": hostPID, "containers": []any{}}})
	}
	hook := func(events string) *plan.ObjectFacts {
		o := object("Job migrate", pods(true), pods(true), hookAt("pre-upgrade"))
		o.Live, o.Stored["metadata"] = nil, tree{"annotations": tree{release.HookAnnotation: events}}
		return o
	}
	second := func(f *plan.Facts) { f.Head.Revision = 1 }
	drifted := func(f *plan.Facts) { f.State = plan.Drifted }
	address := func(options ...option) *plan.Facts {
		return upgrade(object("Service web", tree{}, spec("externalIPs", []any{"ab"}), options...))
	}
	for _, c := range []struct {
		name  string
		facts *plan.Facts
		want  string
	}{
		{"deleted", upgrade(dropped("Service web")), "Service web goes away."},
		{"kept", upgrade(dropped("Service web", ownedBy(db))), ""},
		{"repaired", with(upgrade(updated("Deployment web")), drifted), "Deployment web goes from 5 replicas to 3."},
		{"drift that stays", given(release.Options{Drift: release.DriftReport},
			with(upgrade(updated("Deployment web")), drifted)), ""},
		{"recreated", given(recreating, upgrade(object("Deployment web", tree{}, spec("selector", tree{}),
			refused("Invalid", "field is immutable")))),
			"Deployment web goes down while restarting: all pods are deleted at once. Deployment web restarts."},
		{"a hook that has run", upgrade(hook("pre-upgrade")), ""},
		{"a hook's first run", with(upgrade(hook("pre-upgrade")), second),
			"Hook Job migrate may now see the host's processes and read a mounted API token."},
		{"a sensitive field", address(func(o *plan.ObjectFacts) { o.Sensitive = []diff.Path{diff.Fields("spec")} }),
			"Service web answers on external address (sensitive)."},
		{"the predecessor of a secret", with(
			upgrade(object("Service web", spec("externalIPs", []any{"old-token"}), spec("externalIPs", []any{"N3w-t0ken-42"}))),
			func(f *plan.Facts) { f.NewValues = tree{"password": "N3w-t0ken-42"} }),
			"Service web answers on external address (sensitive). " +
				"Service web no longer answers on external address (sensitive, old)."},
		{"a generated field", address(func(o *plan.ObjectFacts) {
			o.Generated = diff.Trees(o.Desired, spec("externalIPs", []any{"cd"}))
		}), "Service web answers on external address (generated)."},
	} {
		t.Run(c.name, func(t *testing.T) {
			var messages []string
			for _, item := range build(c.facts).Releases[0].Impact {
				messages = append(messages, item.Message)
			}
			if got := strings.Join(messages, " "); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
