package plan_test

import (
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

func TestAPausedDeploymentKeepsItsPods(t *testing.T) {
	paused := tree{"spec": tree{"paused": true, "template": tree{"spec": tree{"hostname": "new"}}}}
	facts := upgrade(object("Deployment web", spec("template", tree{}), paused))
	verdict{want: "update"}.check(t, build(facts).Releases[0])
}

func TestAnAutoscalerOfAnyReleaseIsSeen(t *testing.T) {
	scaler := upgrade(object("HorizontalPodAutoscaler web", nil, spec("scaleTargetRef", tree{"name": "web"})))
	scaler.ID = db
	p := build(upgrade(updated("Deployment web")), scaler)
	verdict{want: "update, warning resets-replicas"}.check(t, *p.Release(web))
}

func TestRecreatedPodsRequireWhatNewOnesDo(t *testing.T) {
	unchanged := reader("Deployment web", func(o *plan.ObjectFacts) { o.Live, o.Changes = o.Desired, nil })
	facts := withoutLogin(unchanged)
	facts.PodsToRestart = []*plan.ObjectFacts{object("Pod web-1", nil, nil)}
	if r := build(facts).Release(web); !lacksSomething(r) {
		t.Errorf("got %v", r.Findings)
	}
}
