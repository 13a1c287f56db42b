package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"pgregory.net/rapid"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// A stubCluster shows its releases once for each watch, and notes what it is asked to plan.
type stubCluster struct {
	releases []plan.LiveRelease
	// confined forbids listing all namespaces.
	confined    bool
	hasManifest bool

	show    func()
	inSight []release.ID
	asked   []string
}

func (c *stubCluster) Watch(_ context.Context, namespace string, show func(plan.Overview)) func([]release.ID) {
	c.show = func() {
		elsewhere := func(r plan.LiveRelease) bool { return namespace != "" && r.Namespace != namespace }
		overview := plan.Overview{Listed: true, Releases: slices.DeleteFunc(slices.Clone(c.releases), elsewhere)}
		if c.confined && namespace == "" {
			overview = plan.Overview{Forbidden: true, Problem: "secrets is forbidden"}
		}
		show(overview)
	}
	c.show()
	return func(ids []release.ID) { c.inSight = ids }
}

func (*stubCluster) History(ctx context.Context, id release.ID) ([]plan.Record, error) {
	records, err := stubHistory(ctx, id)
	records[1].AppliedBy = "ci"
	return records, err
}

func (*stubCluster) Values(_ context.Context, _ release.ID, _ int, computed bool) ([]plan.Field, error) {
	values := tree{"image": tree{"tag": "1.29"}}
	if computed {
		values["replicaCount"] = 1
	}
	return fields(nil, values), nil
}

func (*stubCluster) CompareRevisions(_ context.Context, id release.ID, from, to int) (*plan.Plan, error) {
	r := releaseOf(id.Name, plan.Upgrade)
	r.Revision, r.Values = plan.Revision{From: from, To: to}, fields(tree{"tag": "1.27"}, tree{"tag": "1.29"})
	return &plan.Plan{
		From: fmt.Sprint("revision ", from), To: fmt.Sprint("revision ", to), Releases: []plan.Release{r},
	}, nil
}

func (c *stubCluster) planning(action plan.Action, t Target, more string) Source {
	if t.Stuck {
		more += ", stuck"
	}
	c.asked = append(c.asked, fmt.Sprint(action, " ", t.Name, more))
	return (&stubSource{plans: []*plan.Plan{planOf(releaseOf(t.Name, action))}}).session().source
}

func (c *stubCluster) Revert(t Target, to int) Source {
	return c.planning(plan.Rollback, t, fmt.Sprint(" to ", to))
}
func (c *stubCluster) Test(t Target) Source      { return c.planning(plan.Test, t, "") }
func (c *stubCluster) Repair(t Target) Source    { return c.planning(plan.Repair, t, "") }
func (c *stubCluster) Uninstall(t Target) Source { return c.planning(plan.Uninstall, t, "") }

func (*stubCluster) Edit(_ context.Context, _ Target, chart string) (_ Draft, lack string, _ error) {
	return nil, fmt.Sprintf("There is no chart %q.", chart), nil
}

func (c *stubCluster) HasManifest() bool { return c.hasManifest }

func (*stubCluster) Manifest() Source {
	return (&stubSource{plans: []*plan.Plan{shop()}}).session().source
}

// stubNow is the driver's time.
var stubNow = time.Unix(0, 0)

func live(id string, revision int, status release.Status, inspection *plan.Inspection) plan.LiveRelease {
	namespace, name, _ := strings.Cut(id, "/")
	return plan.LiveRelease{Inspection: inspection, Record: plan.Record{
		ID: release.ID{Namespace: namespace, Name: name}, Revision: revision, Status: status,
		Chart: name, Version: "1.4.2", AppVersion: "v2.1", Updated: stubNow.Add(-72 * time.Hour),
	}}
}

// liveShop has a release in each condition.
func liveShop() *stubCluster {
	workload := func(health plan.Health, message string) *plan.Inspection {
		return &plan.Inspection{Tests: 1, Notes: "Visit the shop.", Objects: []plan.ObjectHealth{
			{Ref: release.Ref{Kind: "Service", Name: "app"}},
			{Ref: release.Ref{Kind: "Deployment", Name: "app"}, Health: health, Message: message},
		}}
	}
	drifted, scaled := workload(plan.Healthy, "3/3 ready"), fields(tree{"replicas": 3}, tree{"replicas": 1})
	scaled[0].Drift, scaled[0].Manager = true, "kubectl-edit"
	drifted.Tests, drifted.Repair = 0, &plan.Release{Objects: []plan.Object{
		{Ref: release.Ref{Kind: "Deployment", Name: "app"}, Action: plan.Update, Fields: scaled},
	}}
	return &stubCluster{releases: []plan.LiveRelease{
		live("monitoring/kube-prometheus-stack", 12, release.Deployed, nil),
		live("shop/api", 7, release.Failed, workload(plan.NotReady, "0/1 ready; ImagePullBackOff")),
		live("shop/cache", 1, release.Deployed, workload(plan.Healthy, "1/1 ready")),
		live("shop/db", 7, release.Deployed, drifted),
		live("shop/old", 7, release.Uninstalled, &plan.Inspection{}),
		live("shop/queue", 7, "pending-upgrade", workload(plan.Healthy, "1/1 ready")),
		live("shop/search", 7, "pending-upgrade", &plan.Inspection{Holder: "ci@runner"}),
		live("shop/web", 7, release.Deployed, workload(plan.Healthy, "3/3 ready")),
	}}
}

func browse(t rapid.TB, width, height int, cluster *stubCluster, scope Scope) *driver {
	options := Options{Theme: &report.Theme{}, Title: []string{"kubectl release", "staging"}}
	d := &driver{t: t, sent: make(chan tea.Msg, 256)}
	return d.show(newModel(context.Background(), options, NewBrowser(cluster, scope)), width, height)
}
