package plan_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

var full = refused("Forbidden", "exceeded quota: room, requested: secrets=1, used: secrets=5, limited: secrets=5")

// withRoom returns the facts of an upgrade under a quota that has room for n more of a resource.
func withRoom(n int64, name corev1.ResourceName, objects ...*plan.ObjectFacts) *plan.Facts {
	amount := func(n int64) corev1.ResourceList {
		return corev1.ResourceList{name: *resource.NewQuantity(n, resource.DecimalSI)}
	}
	quota := corev1.ResourceQuota{
		Spec:   corev1.ResourceQuotaSpec{Hard: amount(5)},
		Status: corev1.ResourceQuotaStatus{Hard: amount(5), Used: amount(5 - n)},
	}
	quota.Namespace, quota.Name = "shop", "room"
	return with(upgrade(objects...), func(f *plan.Facts) { f.Surroundings.Quotas = []corev1.ResourceQuota{quota} })
}

func recorded(f *plan.Facts) { f.Record.Kind, f.Record.Added = "Secret", 1 }

func TestAQuotaIsFollowedThroughTheWrites(t *testing.T) {
	pre, post := hookAt("pre-upgrade"), hookAt("post-upgrade")
	secrets := func(room int64, objects ...*plan.ObjectFacts) *plan.Facts {
		return withRoom(room, "secrets", objects...)
	}
	displacing := func(o *plan.ObjectFacts) { o.Displaced = tree{} }
	pod := func(name string) *plan.ObjectFacts { return created("Pod " + name) }
	const over = "blocker over-quota"
	check(t, []verdict{
		{"the record", with(secrets(1, created("Secret a")), recorded), "create, " + over, "6 of 5"},
		{"a hook that stays", secrets(1, created("Secret h", pre, lingering), created("Secret a")), "create, " + over, ""},
		{"a hook that has gone", secrets(1, created("Secret h", pre), created("Secret a")), "create", ""},
		{"two hooks of one event", secrets(1, created("Secret h", pre), created("Secret i", pre)), over, "Secret i"},
		{"one hook of two events", secrets(1, created("Secret h", pre, lingering), created("Secret h", post)), "", ""},
		{"a hook in its own place", secrets(0, created("Secret h", pre, lingering, displacing)), "", ""},
		{"a post hook", secrets(1, created("Secret a"), created("Secret h", post)), "create, " + over, "Secret h"},
		{
			"a deletion before a post hook", secrets(0, dropped("Secret a"), created("Secret h", post, full)),
			"delete, note unverified", "",
		},
		{
			"a deletion after a pre hook", secrets(0, dropped("Secret a"), created("Secret h", pre, full)),
			"delete, blocker rejected", "",
		},
		{
			"a deletion of another kind", secrets(0, dropped("ConfigMap a"), created("Secret b", full)),
			"delete, create, blocker rejected", "",
		},
		{
			"a deletion after a write that is not repeated",
			secrets(1, dropped("Secret a"), created("Secret b"), created("Secret c")), "delete, create, create, " + over, "",
		},
		{"bare Pods", withRoom(1, "pods", pod("a"), pod("b")), "create, create, warning over-quota", "Pod b"},
		{
			"a hook's pod", withRoom(1, "pods", running("Deployment web", tree{}), running("Job h", tree{}, post)),
			"create, warning over-quota", "Job h",
		},
		{
			"Jobs that take turns", withRoom(1, "pods", running("Job a", tree{}), running("Job b", tree{})),
			"create, create", "",
		},
	})
}

func TestOnlyAReleaseThatMayComeFirstFreesAQuota(t *testing.T) {
	for want, needs := range map[string][]release.ID{"create, note unverified": nil, "create, blocker rejected": {web}} {
		giver := upgrade(dropped("Secret a", func(o *plan.ObjectFacts) { o.Live["metadata"] = metadataOf(db) }))
		giver.ID, giver.Needs = db, needs
		verdict{want: want}.check(t, *build(giver, withRoom(0, "secrets", created("Secret b", full))).Release(web))
	}
}

func TestALimitRangeThatThePlanWrites(t *testing.T) {
	limits := func(about, field, name, amount string) *plan.ObjectFacts {
		return object("LimitRange own", nil, spec("limits", []any{tree{"type": about, field: tree{name: amount}}}))
	}
	asking := func(field string) *plan.ObjectFacts {
		return running("Deployment web", tree{"resources": tree{field: tree{"cpu": "2"}}})
	}
	claim := object("PersistentVolumeClaim data", nil, spec("resources", tree{"requests": tree{"storage": "2Gi"}}))
	const refuses = "create, create, warning pod-refused"
	check(t, []verdict{
		{"a low default", upgrade(limits("Container", "default", "cpu", "1"), asking("requests")), refuses, "limit of 1"},
		{"a default not taken", upgrade(limits("Container", "default", "cpu", "1"), asking("limits")), "create, create", ""},
		{"a pod's maximum", upgrade(limits("Pod", "max", "cpu", "1"), asking("limits")), refuses, "maximum is 1"},
		{"a claim's maximum", upgrade(limits("PersistentVolumeClaim", "max", "storage", "1Gi"), claim), refuses, "2Gi"},
		{
			"defaults count against a quota",
			withRoom(1, "limits.cpu", limits("Container", "default", "cpu", "2"), running("Deployment web", tree{})),
			"create, create, warning over-quota", "6 of 5",
		},
	})
}
