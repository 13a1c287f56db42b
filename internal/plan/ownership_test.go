package plan_test

import (
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

func TestOwnership(t *testing.T) {
	twice := func(o *plan.ObjectFacts) { o.Templates = []string{"a.yaml", "b.yaml"} }
	kept := func(o *plan.ObjectFacts) {
		o.Live["metadata"] = tree{"annotations": tree{"helm.sh/resource-policy": " Keep"}}
	}
	check(t, []verdict{
		{
			"another release's", upgrade(updated("Service a", ownedBy(db))),
			"adopt, blocker owned-elsewhere", "release shop/db",
		},
		{
			"a namesake's", upgrade(updated("Service a", ownedBy(release.ID{Name: "web", Namespace: "blog"}))),
			"adopt, blocker owned-elsewhere", "blog/web",
		},
		{"nobody's", upgrade(updated("Service a", ownedBy(release.ID{}))), "adopt, blocker owned-elsewhere", "no release"},
		{"taken over", given(release.Options{TakeOwnership: true}, upgrade(updated("Service a", ownedBy(db)))), "adopt", ""},
		{"dropped", upgrade(dropped("Service a")), "delete", ""},
		{"dropped after it moved", upgrade(dropped("Service a", ownedBy(db))), "keep", ""},
		{"dropped and marked to keep", upgrade(dropped("PersistentVolumeClaim a", kept)), "keep", ""},
		{"new and made twice", upgrade(created("Service a", twice)), "create, blocker duplicate-object", "a.yaml and b.yaml"},
		{
			"present and made twice", upgrade(updated("Service a", twice)),
			"update, warning duplicate-object", "The last one wins",
		},
	})
}

func TestTwoReleasesClaimOneObject(t *testing.T) {
	p := build(upgrade(created("Service a")), with(upgrade(created("Service a")), func(f *plan.Facts) { f.ID = db }))
	verdict{want: "create, blocker owned-elsewhere", says: "shop/db"}.check(t, *p.Release(web))
	verdict{want: "create, blocker owned-elsewhere", says: "shop/web"}.check(t, *p.Release(db))
}

func TestObjectMovesBetweenReleases(t *testing.T) {
	taker := with(upgrade(updated("PersistentVolumeClaim a")), func(f *plan.Facts) { f.ID = db })
	p := build(upgrade(dropped("PersistentVolumeClaim a")), taker)
	verdict{want: "keep"}.check(t, *p.Release(web))
	verdict{want: "adopt"}.check(t, *p.Release(db))
}
