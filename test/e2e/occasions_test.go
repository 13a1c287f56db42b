package e2e

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/engine"
	"github.com/kubectlrelease/kubectl-release/internal/engine/apply"
	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
	"github.com/kubectlrelease/kubectl-release/internal/engine/planner"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A commandedRun drives the engine itself, for the occasions that a manifest cannot name.
type commandedRun struct {
	*sandbox
	engine  *engine.Engine
	run     *engine.Run
	request planner.Request
	logs    []string
}

// deferredWeb cannot be planned until the release db has made its pod.
const deferredWeb = `name: web, needs: [db], ` +
	`values: {text: '{{ (lookup "v1" "Pod" .Release.Namespace "app").metadata.uid }}'}`

func newCommandedRun(t *testing.T, releases ...string) *commandedRun {
	t.Helper()
	r := &commandedRun{sandbox: newReviewSandbox(t, releases...)}
	r.write("log", "")
	source := manifest.Source{Name: filepath.Join(r.dir, "release.yaml"), Content: []byte(r.read("release.yaml"))}
	m, err := manifest.Parse([]manifest.Source{source},
		manifest.Settings{DefaultNamespace: func(string) string { return r.namespace }})
	r.must(err)
	r.request.Charts = charts.NewLoader()
	for _, spec := range manifest.Specs(m.Releases) {
		r.request.Goals = append(r.request.Goals, planner.Goal{Spec: spec})
	}
	r.engine, err = engine.New(engine.Config{
		REST: cluster.Config, Context: contextName, Concurrency: 1, Secrets: &mask.Set{},
	})
	r.must(err)
	r.run = r.engine.NewRun(engine.RunOptions{
		Request: func(context.Context) (planner.Request, error) { return r.request, nil },
	})
	return r
}

// give adds a quiet command to the named releases, which is shared if they are several. It logs its
// occasion and who has it, and then runs a script.
func (r *commandedRun) give(names string, when release.Occasion, script string) {
	for i, goal := range r.request.Goals {
		if strings.Contains(names, goal.Name) {
			r.request.Goals[i].Commands = append(r.request.Goals[i].Commands, release.Command{
				When: when, Program: "sh", Dir: r.dir, Quiet: true, Shared: strings.Contains(names, "+"),
				Args: []string{"-c", "echo " + string(when) + ":" + names + " | tee -a log; " + script},
			})
		}
	}
}

func (r *commandedRun) note(event plan.Event) { r.logs = append(r.logs, strings.Fields(event.Log)...) }

func (r *commandedRun) round(ctx context.Context, progress func(plan.Event)) {
	r.t.Helper()
	p, err := r.run.Plan(ctx, func(plan.Event) {})
	r.must(err)
	r.run.Apply(ctx, plan.Approval{Releases: p.Changed()}, progress)
}

func (r *commandedRun) want(outcome, ran string) {
	r.t.Helper()
	var ends []string
	for _, event := range r.run.Result().Outcome {
		ends = append(ends, event.Name+":"+string(event.Stage))
	}
	if got := strings.Join(ends, " "); got != outcome {
		r.t.Errorf("the outcome is %q, want %q: %+v", got, outcome, r.run.Result().Outcome)
	}
	if got := strings.Join(strings.Fields(r.read("log")), " "); got != ran {
		r.t.Errorf("these ran: %q, want %q", got, ran)
	}
}

func TestOccasionsSpanTheRounds(t *testing.T) {
	r := newCommandedRun(t, "name: db, values: {image: db}", deferredWeb)
	r.give("db+web", release.Prepare, "")
	r.give("web", release.Prepare, "")
	r.give("db", release.Cleanup, "exit 1")
	r.give("web", release.Cleanup, "")
	r.give("db+web", release.Cleanup, "")
	r.give("db+web", release.AfterApply, "")
	r.round(t.Context(), r.note)
	r.want("db:applied web:deferred", "prepare:db+web after-apply:db+web")
	r.round(t.Context(), r.note)
	r.must(r.engine.CleanUp(t.Context(), r.note))
	r.want("db:failed web:applied",
		"prepare:db+web after-apply:db+web prepare:web cleanup:db cleanup:web cleanup:db+web")
	if got := strings.Join(r.logs, " "); got != "cleanup:db" {
		t.Errorf("the logs shown are %q, want only that of the failure", got)
	}
}

func TestOccasionsOfARunLeftBetweenRounds(t *testing.T) {
	r := newCommandedRun(t, "name: db, values: {image: db}", deferredWeb)
	r.give("db", release.Cleanup, "")
	r.give("web", release.Cleanup, "")
	r.round(t.Context(), r.note)
	r.must(r.engine.CleanUp(t.Context(), r.note))
	r.want("db:applied web:deferred", "cleanup:db")
}

func TestOccasionsOfFailures(t *testing.T) {
	r := newCommandedRun(t, "name: one", "name: two", "name: next, needs: [one]",
		"name: bad, timeout: 1s, waitFor: [{kind: ConfigMap, name: never}]")
	r.give("one+two", release.Prepare, "exit 1")
	r.give("one", release.Prepare, "")
	r.give("bad", release.Prepare, "")
	r.give("bad", release.AfterApply, "")
	r.give("bad", release.AfterFailure, "")
	r.give("one", release.AfterFailure, "")
	r.give("one", release.Cleanup, "")
	r.round(t.Context(), r.note)
	r.want("one:failed two:failed next:skipped bad:failed", "prepare:one+two prepare:bad after-failure:bad cleanup:one")
	r.wantRevisions("bad.v1")
}

func TestOccasionsOfAnInterruptedRun(t *testing.T) {
	r := newCommandedRun(t, "name: one", "name: two")
	r.give("one", release.Prepare, "")
	r.give("one", release.Cleanup, "")
	r.give("two", release.Cleanup, "")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	r.round(ctx, func(event plan.Event) {
		if event.Done {
			interrupt()
		}
	})
	r.want("one:skipped two:skipped", "prepare:one cleanup:one")
}

func TestOccasionsPreparedBeforePlanning(t *testing.T) {
	r := newCommandedRun(t, "name: one")
	r.give("one", release.Prepare, "")
	r.must(apply.Prepare(t.Context(), []release.Spec{r.request.Goals[0].Spec}, contextName, &mask.Set{}, r.note))
	r.request.Prepared = true
	r.round(t.Context(), r.note)
	r.want("one:applied", "prepare:one")
}
