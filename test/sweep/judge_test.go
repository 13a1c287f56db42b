package main

import (
	"errors"
	"slices"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

func checkKinds(t *testing.T, name string, faults []fault, want []faultKind) {
	t.Helper()
	if !slices.EqualFunc(faults, want, func(f fault, kind faultKind) bool { return f.kind == kind }) {
		t.Errorf("%s: got %v, want %v", name, faults, want)
	}
}

func TestPlansAreJudged(t *testing.T) {
	const (
		unchanged = `{"releases": [{"action": "none", "findings": [{"severity": "warning"}]}]}`
		upgrade   = `{"releases": [{"action": "upgrade"}]}`
		blocked   = `{"releases": [{"action": "none", "findings": [{"severity": "blocker"}]}]}`
		applied   = `{"event": "plan", "plan": ` + upgrade + "}\n" + `{"event": "started"}`
	)
	failed := errors.New("exit status 1")
	change, blocker := []faultKind{falseChange}, []faultKind{falseBlocker}
	for name, test := range map[string]struct {
		stdout            string
		err               error
		unchanged, passes []faultKind
	}{
		"no change":      {unchanged, nil, nil, nil},
		"a change":       {upgrade, nil, change, nil},
		"a blocker":      {blocked, nil, blocker, blocker},
		"an error":       {"", failed, blocker, blocker},
		"no plan":        {`{"releases": []}`, nil, blocker, blocker},
		"an apply":       {applied, nil, change, nil},
		"a failed apply": {applied, failed, change, blocker},
	} {
		r := result{stdout: []byte(test.stdout), err: test.err}
		checkKinds(t, name+", after an install", judgeUnchanged(r.plan(), r.failure()), test.unchanged)
		checkKinds(t, name+", where Helm succeeds", judgePasses(r.plan(), r.failure()), test.passes)
	}
}

func TestPodFindingsAreJudged(t *testing.T) {
	web := workload{"Deployment", "shop", "web"}
	made, denied := map[workload]bool{web: true}, map[workload]string{web: "forbidden"}
	has := record{present: map[requirement]bool{
		{"Secret", "shop", "db", ""}:     true,
		{"Secret", "shop", "db", "user"}: true,
		{"Secret", "other", "tls", ""}:   true,
		{"StorageClass", "", "fast", ""}: true,
	}}
	untrue, missed := []faultKind{falsePodFinding}, []faultKind{missedPodRefusal}
	for name, test := range map[string]struct {
		code     plan.Code
		requires string
		seen     record
		want     []faultKind
	}{
		"refused, as foreseen":       {plan.CodePodRefused, "", record{refused: denied}, nil},
		"said to be refused":         {plan.CodePodRefused, "", record{made: made}, untrue},
		"foreseen, and soon cured":   {plan.CodePodRefused, "", record{made: made, refused: denied}, untrue},
		"refused, unforeseen":        {plan.CodeUnverified, "", record{refused: denied}, missed},
		"unforeseen, and soon cured": {plan.CodeUnverified, "", record{made: made, refused: denied}, nil},
		"partly over a quota":        {plan.CodeOverQuota, "", record{made: made, refused: denied}, nil},
		"within a quota":             {plan.CodeOverQuota, "", record{made: made}, untrue},
		"a Secret that is there":     {plan.CodeMissingReference, "Secret db", has, untrue},
		"in another namespace":       {plan.CodeMissingReference, "Secret tls", has, nil},
		"of another kind":            {plan.CodeMissingReference, "ConfigMap db", has, nil},
		"a missing key":              {plan.CodeMissingReference, "the key token of Secret db", has, nil},
		"one key of two is there":    {plan.CodeMissingReference, "the keys token, user of Secret db", has, untrue},
		"a class that is there":      {plan.CodeMissingReference, "StorageClass fast", has, untrue},
		"unknown words":              {plan.CodeMissingReference, "something", has, untrue},
	} {
		planned := &plan.Release{Findings: []plan.Finding{{
			Code:    test.code,
			Object:  &release.Ref{Kind: web.kind, Namespace: web.namespace, Name: web.name},
			Message: "Deployment web requires " + test.requires + ", which neither the cluster nor this plan has.",
		}}}
		checkKinds(t, name, judgePods(planned, test.seen), test.want)
	}
}
