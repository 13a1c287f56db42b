package plan_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// item returns an object, named as in "Secret a" or "Secret other/a", whose UID is
// its name. An owner that ends in ! is its controller.
func item(title string, owners ...string) plan.Item {
	ref := object(title, nil, nil).Ref
	if namespace, name, elsewhere := strings.Cut(ref.Name, "/"); elsewhere {
		ref.Namespace, ref.Name = namespace, name
	}
	found := plan.Item{Ref: ref, UID: types.UID(ref.Name), Resource: strings.ToLower(ref.Kind) + "s." + ref.Group()}
	for _, owner := range owners {
		uid, controls := strings.CutSuffix(owner, "!")
		found.Owners = append(found.Owners, metav1.OwnerReference{UID: types.UID(uid), Controller: &controls})
	}
	return found
}

func items(all ...plan.Item) plan.Inventory { return plan.Inventory{Items: all} }

func fieldsOf(of plan.Item, spec tree) tree {
	metadata := tree{"name": of.Name, "namespace": of.Namespace, "uid": string(of.UID)}
	return tree{"apiVersion": of.APIVersion, "kind": of.Kind, "metadata": metadata, "spec": spec}
}

func deletion(of plan.Item) *plan.Write {
	return &plan.Write{Ref: of.Ref, Live: fieldsOf(of, nil), Deletes: true}
}

var database = item("StatefulSet db")

// replicated returns the StatefulSet db, which deletes its claims on one occasion.
func replicated(replicas int64, deletesWhen string) tree {
	return fieldsOf(database, tree{
		"replicas":                             replicas,
		"persistentVolumeClaimRetentionPolicy": tree{deletesWhen: "Delete"},
		"volumeClaimTemplates":                 []any{tree{"metadata": tree{"name": "data"}}},
	})
}

func scaling(from, to tree) *plan.Write {
	return &plan.Write{Ref: database.Ref, Live: from, Next: to, Deletes: to == nil}
}

func claims(ordinals ...int) plan.Inventory {
	found := items(database, item("PersistentVolumeClaim data-db-backup"), item("PersistentVolumeClaim other/data-db-9"))
	for _, n := range ordinals {
		found.Items = append(found.Items, item(fmt.Sprint("PersistentVolumeClaim data-db-", n)))
	}
	return found
}

func unlisted(kind, namespace string) plan.Inventory {
	ref := item(kind + " " + namespace + "/").Ref
	return plan.Inventory{Unlisted: []release.Ref{ref}}
}

func namesOf(all []plan.Item) string {
	var names []string
	for _, one := range all {
		names = append(names, one.Name)
	}
	return strings.Join(names, " ")
}

func TestPredict(t *testing.T) {
	a, b := item("ConfigMap a"), item("ConfigMap b")
	namespace, crd := item("Namespace /data"), item("CustomResourceDefinition /widgets.example.com")
	ephemeral := item("PersistentVolumeClaim data/scratch")
	ephemeral.Owners = []metav1.OwnerReference{{APIVersion: "v1", Kind: "Pod", UID: "web", Controller: new(true)}}
	for name, tt := range map[string]struct {
		inventory plan.Inventory
		writes    []*plan.Write
		// want is the casualties of the first write.
		want string
	}{
		"a chain of dependents, data first": {
			items(a, item("Secret x", "a"), item("PersistentVolumeClaim y", "x"), item("Secret z")),
			[]*plan.Write{deletion(a)}, "y x",
		},
		"an owner remains":  {items(a, b, item("Secret x", "a", "b")), []*plan.Write{deletion(a)}, ""},
		"both owners go":    {items(a, b, item("Secret x", "a", "b")), []*plan.Write{deletion(a), deletion(b)}, "x"},
		"one is not listed": {items(a, item("Secret x", "a", "b")), []*plan.Write{deletion(a)}, ""},
		"not what lives with a pod": {
			items(a, item("Pod data/web", "a!"), ephemeral, item("PersistentVolume /disk", "scratch!")),
			[]*plan.Write{deletion(a)}, "",
		},
		"owners in a circle": {items(item("ConfigMap a", "x"), item("Secret x", "a")), []*plan.Write{deletion(a)}, "x"},
		"through a replaceable child": {
			items(a, item("Job job", "a!"), item("Secret x", "job")), []*plan.Write{deletion(a)}, "x",
		},
		"an account's token": {
			items(plan.NewItem(item("Secret x").Ref, "secrets", &metav1.ObjectMeta{
				Name: "x", UID: "x", Annotations: map[string]string{"kubernetes.io/service-account.uid": "robot"},
			})),
			[]*plan.Write{deletion(item("ServiceAccount robot"))}, "x",
		},
		"a namespace's contents": {
			items(item("Secret data/x"), item("Pod data/bare"), item("Secret y"),
				item("ServiceAccount data/default"), ephemeral),
			[]*plan.Write{deletion(namespace)}, "bare x",
		},
		"a CRD's objects, and theirs": {
			items(item("Widget other/x"), item("Secret other/y", "x"), a), []*plan.Write{deletion(crd)}, "y x",
		},
		"a set takes its claims": {
			claims(0, 1, 2), []*plan.Write{scaling(replicated(2, plan.WhenDeleted), nil)}, "data-db-0 data-db-1",
		},
		"a set leaves its claims": {claims(0, 1), []*plan.Write{scaling(replicated(2, plan.WhenScaled), nil)}, ""},
		"the new policy decides a scale-down": {
			claims(0, 1, 2, 3),
			[]*plan.Write{scaling(replicated(3, plan.WhenDeleted), replicated(1, plan.WhenScaled))}, "data-db-1 data-db-2",
		},
		"and may keep the claims": {
			claims(0, 1), []*plan.Write{scaling(replicated(2, plan.WhenScaled), replicated(1, plan.WhenDeleted))}, "",
		},
		"a new set adopts a pod that it has no room for": {
			plan.JoinInventories([]plan.Inventory{claims(0, 1, 2), items(item("Pod db-2"))}),
			[]*plan.Write{scaling(nil, replicated(1, plan.WhenScaled))}, "data-db-2",
		},
		"claims that cannot be listed": {
			unlisted("PersistentVolumeClaim", "shop"),
			[]*plan.Write{scaling(replicated(2, plan.WhenScaled), replicated(1, plan.WhenScaled))}, "data-db-1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			tt.inventory.Predict(tt.writes)
			if got := namesOf(tt.writes[0].AlsoDeletes); got != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

func TestConsent(t *testing.T) {
	namespace := item("Namespace /data")
	claim, secret := item("PersistentVolumeClaim data/claim"), item("Secret data/secret")
	hook, member := secret, secret
	hook.IsHook, member.Release = true, db
	nothing := &plan.Losses{}
	for name, tt := range map[string]struct {
		consent plan.Consent
		item    plan.Item
		covered bool
	}{
		"it was named":                 {plan.Consent{Losses: &plan.Losses{Named: []types.UID{"claim"}}}, claim, true},
		"it was not":                   {plan.Consent{Losses: nothing, DataLoss: true}, claim, false},
		"nor one without data":         {plan.Consent{Losses: nothing}, secret, false},
		"a controller made it":         {plan.Consent{Losses: nothing}, item("Secret data/child", "other!"), true},
		"its kind could not be listed": {plan.Consent{Losses: &plan.Losses{Unlisted: []string{"Secret"}}}, secret, true},
		"another kind could not":       {plan.Consent{Losses: &plan.Losses{Unlisted: []string{"Role"}}}, secret, false},
		"an old plan, and data":        {plan.Consent{}, claim, false},
		"an old plan that lost data":   {plan.Consent{DataLoss: true}, claim, true},
		"a hook from before the run":   {plan.Consent{Losses: nothing}, hook, false},
		"a hook during the run":        {plan.Consent{Losses: nothing, Begun: []release.ID{web}}, hook, true},
		"a release of the run made it": {plan.Consent{Losses: nothing, Begun: []release.ID{web, db}}, member, true},
		"another release made it":      {plan.Consent{Losses: nothing, Begun: []release.ID{web}}, member, false},
		"a hook's pod may have":        {plan.Consent{Losses: nothing, RanHooks: true}, secret, true},
		"which excuses no data":        {plan.Consent{Losses: nothing, RanHooks: true}, claim, false},
	} {
		writes := []*plan.Write{deletion(namespace)}
		items(tt.item).Predict(writes)
		if by, _ := tt.consent.Exceeded(writes); (by == nil) != tt.covered {
			t.Errorf("%s: covered is %t", name, by == nil)
		}
	}
}

func TestSpare(t *testing.T) {
	a, inside := item("ConfigMap a"), item("ConfigMap data/inside")
	namespace := item("Namespace /data")
	a.Created = time.Unix(100, 0)
	younger, older := item("Secret younger", "a!"), item("Secret older", "a!")
	younger.Created, older.Created = time.Unix(100, 0), time.Unix(99, 0)
	bound := func(volume string) *plan.Write {
		claim := item("PersistentVolumeClaim data")
		return &plan.Write{Ref: claim.Ref, Live: fieldsOf(claim, tree{"volumeName": volume}), Deletes: true}
	}
	record := item("Secret data/record")
	record.RecordOf = web
	run := plan.Footprint{
		Found:        sets.New[types.UID]("found", "data-db-1"),
		ClaimsListed: sets.New("shop"),
		Hooks:        sets.New[types.UID]("hook"),
		Installed:    sets.New(web),
	}
	for name, tt := range map[string]struct {
		inventory plan.Inventory
		writes    []*plan.Write
		// want is what becomes of each write.
		want string
	}{
		"what a controller made goes":    {items(a, younger), []*plan.Write{deletion(a)}, "made"},
		"what it adopted stays":          {items(a, older), []*plan.Write{deletion(a)}, "held back for older"},
		"a stranger's dependent stays":   {items(a, item("Secret x", "a")), []*plan.Write{deletion(a)}, "held back for x"},
		"what was there is not replaced": {items(), []*plan.Write{deletion(item("Secret found"))}, "held back for"},
		"a namespace of the run's own goes": {
			items(inside, record, item("Job data/hook")), []*plan.Write{deletion(namespace), deletion(inside)}, "made, made",
		},
		"what stays keeps its namespace": {
			items(inside, item("Secret data/x", "inside")),
			[]*plan.Write{deletion(namespace), deletion(inside)}, "held back for x, held back for x",
		},
		"a namespace that cannot be listed stays": {
			unlisted("Secret", "data"), []*plan.Write{deletion(namespace)}, "held back for",
		},
		"a claim stays on a volume that cannot be seen": {
			plan.Inventory{VolumesUnlisted: true}, []*plan.Write{bound("disk"), bound("pvc-data")}, "held back for, made",
		},
		"new claims go": {claims(0), []*plan.Write{scaling(replicated(1, plan.WhenDeleted), nil)}, "made"},
		"an old one is retained": {
			claims(0, 1), []*plan.Write{scaling(replicated(2, plan.WhenDeleted), nil)}, "retains data-db-1",
		},
		"also in a scale-down": {
			claims(0, 1, 2),
			[]*plan.Write{scaling(replicated(3, plan.WhenScaled), replicated(1, plan.WhenScaled))}, "retains data-db-1",
		},
		"a set stays if its claims cannot be listed": {
			unlisted("PersistentVolumeClaim", "shop"),
			[]*plan.Write{scaling(replicated(1, plan.WhenDeleted), nil)}, "held back for",
		},
	} {
		t.Run(name, func(t *testing.T) {
			tt.inventory.Spare(tt.writes, run)
			var got []string
			for _, w := range tt.writes {
				switch {
				case w.HeldBack():
					got = append(got, strings.TrimSpace("held back for "+namesOf(w.Spared.Items)))
				case w.Retains:
					got = append(got, "retains "+namesOf(w.Spared.Items))
				default:
					got = append(got, "made")
				}
				if slices.ContainsFunc(w.AlsoDeletes, func(lost plan.Item) bool { return run.Found.Has(lost.UID) }) {
					t.Errorf("%s still takes %s", w.Ref, namesOf(w.AlsoDeletes))
				}
			}
			if got := strings.Join(got, ", "); got != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}
