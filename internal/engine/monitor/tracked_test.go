package monitor

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

func revision(number int, status release.Status) record {
	return record{Entry: helm.Entry{Revision: number, Status: status}}
}

// inspected returns a release whose revision 2 has been inspected at the zero of Unix time.
func inspected(inspection plan.Inspection, watched bool) *tracked {
	t := &tracked{records: map[int]record{}}
	t.note(revision(2, release.Deployed), true)
	t.note(revision(1, release.Superseded), true)
	j := t.begin()
	j.watched = watched
	t.end(j, &inspection, time.Unix(0, 0))
	return t
}

func TestOnlyANewHeadVoidsAnInspection(t *testing.T) {
	tests := []struct {
		name      string
		record    record
		exists    bool
		head      int
		inspected bool
	}{
		{"an old record is trimmed", revision(1, release.Superseded), false, 2, true},
		{"a test writes the head again", revision(2, release.Deployed), true, 2, true},
		{"an upgrade begins", revision(3, "pending-upgrade"), true, 3, false},
		{"an uninstall begins", revision(2, release.Uninstalling), true, 2, false},
		{"the head is deleted", revision(2, release.Deployed), false, 1, false},
	}
	for _, tt := range tests {
		r := inspected(plan.Inspection{}, true)
		r.note(tt.record, tt.exists)
		if r.shown.Revision != tt.head || (r.shown.Inspection != nil) != tt.inspected {
			t.Errorf("%s: got revision %d and inspection %v", tt.name, r.shown.Revision, r.shown.Inspection)
		}
	}
}

func TestInspectionOfAnEarlierHeadIsDropped(t *testing.T) {
	r := inspected(plan.Inspection{}, true)
	j := r.begin()
	r.note(revision(3, release.Deployed), true)
	if r.due(time.Now(), true) {
		t.Error("it is due while it is being inspected")
	}
	r.end(j, &plan.Inspection{}, time.Now())
	if r.shown.Inspection != nil || !r.due(time.Now(), false) {
		t.Errorf("revision 3 has the inspection %v", r.shown.Inspection)
	}
}

func TestWhenAReleaseIsInspectedAgain(t *testing.T) {
	const never = time.Hour
	notReady := plan.Inspection{Objects: []plan.ObjectHealth{{Health: plan.NotReady}}}
	tests := []struct {
		name                      string
		last                      plan.Inspection
		watched, touched, inFocus bool
		after                     time.Duration
	}{
		{name: "sound", watched: true, inFocus: true, after: never},
		{name: "drifted", last: plan.Inspection{Repair: &plan.Release{}}, watched: true, inFocus: true, after: never},
		{name: "an object has changed", watched: true, touched: true, after: pause},
		{name: "not ready", last: notReady, watched: true, after: othersAgain},
		{name: "not ready, under the cursor", last: notReady, watched: true, inFocus: true, after: focusedAgain},
		{name: "it could not be read", last: plan.Inspection{Error: "timeout"}, after: othersAgain},
		{name: "a run is at work", last: plan.Inspection{Holder: "ci"}, watched: true, after: leasedAgain},
		{name: "its run has died", last: plan.Inspection{Holder: "ci", HolderDead: true}, watched: true, after: never},
		{name: "unwatched", after: never},
		{name: "unwatched, under the cursor", inFocus: true, after: focusedAgain},
	}
	for _, tt := range tests {
		r := inspected(tt.last, tt.watched)
		r.touched = tt.touched
		at := time.Unix(0, 0).Add(tt.after)
		if r.due(at, tt.inFocus) || r.due(at.Add(step), tt.inFocus) != (tt.after != never) {
			t.Errorf("%s: it is not due after just %s", tt.name, tt.after)
		}
	}
}

func TestWhichChangesMatter(t *testing.T) {
	object := func(version string, generation int64, label string) *metav1.PartialObjectMetadata {
		return &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{
			ResourceVersion: version, Generation: generation, Labels: map[string]string{"tier": label},
		}}
	}
	deployment := release.Ref{APIVersion: "apps/v1", Kind: "Deployment"}
	cronJob := release.Ref{APIVersion: "batch/v1", Kind: "CronJob"}
	configMap := release.Ref{APIVersion: "v1", Kind: "ConfigMap"}
	tests := []struct {
		name          string
		kind          release.Ref
		before, after *metav1.PartialObjectMetadata
		want          bool
	}{
		{"created", cronJob, nil, object("1", 1, ""), true},
		{"deleted", cronJob, object("1", 1, ""), nil, true},
		{"listed again", deployment, object("1", 1, ""), object("1", 1, ""), false},
		{"a workload's status", deployment, object("1", 1, ""), object("2", 1, ""), true},
		{"another status", cronJob, object("1", 1, ""), object("2", 1, ""), false},
		{"a spec", cronJob, object("1", 1, ""), object("2", 2, ""), true},
		{"a label", cronJob, object("1", 1, "a"), object("2", 1, "b"), true},
		{"a kind without generations", configMap, object("1", 0, ""), object("2", 0, ""), true},
	}
	for _, tt := range tests {
		if got := matters(tt.kind, tt.before, tt.after); got != tt.want {
			t.Errorf("%s: got %t", tt.name, got)
		}
	}
}
