package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// An objectKey is how a plan names an object. No two groups here share a kind.
type objectKey struct{ Kind, Namespace, Name string }

func (k objectKey) String() string {
	return k.Kind + " " + strings.TrimPrefix(k.Namespace+"/"+k.Name, "/")
}

// A plannedRelease is read from the JSON as a user's script would, without the product's types.
type plannedRelease struct {
	Name, Namespace, Action string
	Objects                 []plannedWrite
	Hooks                   []plannedWrite
	Findings                []struct {
		Code, Severity string
		Object         objectKey
	}
}

type plannedWrite struct {
	objectKey
	Action      string
	Replaces    bool
	AlsoDeletes []objectKey
}

// A runReport is what the events of one run say.
type runReport struct {
	// actions holds what was approved for each release.
	actions map[string]string
	// named holds what the approved plans say will be deleted, and by whom.
	named  map[objectKey]lossCase
	failed bool
	// lines tell the run in a history's log.
	lines []string
}

func readRunReport(stdout string) (*runReport, error) {
	report := &runReport{actions: map[string]string{}, named: map[objectKey]lossCase{}}
	for line := range strings.Lines(stdout) {
		var event struct {
			Event, Name, Message string
			Plan                 struct{ Releases []plannedRelease }
		}
		if err := json.Unmarshal([]byte(line), &event); err != nil {
			return nil, err
		}
		for _, release := range event.Plan.Releases {
			// Any other second plan of a release is an undo's, which nobody approved.
			if action, planned := report.actions[release.Name]; !planned || action == "deferred" {
				report.approve(release)
			}
		}
		if event.Event == "failed" || event.Event == "refused" {
			report.failed = true
			message := strings.Join(strings.Fields(event.Message), " ")
			report.lines = append(report.lines, fmt.Sprintf("%s %s: %s", event.Name, event.Event, message))
		}
	}
	return report, nil
}

func (r *runReport) approve(release plannedRelease) {
	r.actions[release.Name] = release.Action
	told := []string{release.Action + " " + release.Name}
	name := func(key objectKey, how lossCase) {
		r.named[key] = how
		told = append(told, "deletes "+key.String())
	}
	for _, object := range release.Objects {
		if object.Action == "delete" || object.Action == "recreate" {
			name(object.objectKey, caseDeleted)
		}
	}
	for _, hook := range release.Hooks {
		if hook.Replaces {
			name(objectKey{hook.Kind, release.Namespace, hook.Name}, caseDeleted)
		}
	}
	for _, write := range slices.Concat(release.Objects, release.Hooks) {
		for _, key := range write.AlsoDeletes {
			name(key, caseAlsoDeleted)
		}
	}
	for _, finding := range release.Findings {
		if finding.Severity == "blocker" || finding.Code == "data-loss" {
			told = append(told, fmt.Sprintf("%s %s %s", finding.Severity, finding.Code, finding.Object))
		}
	}
	r.lines = append(r.lines, strings.Join(told, ", "))
}

// writes reports whether the run was to write or remove records of a release.
func (r *runReport) writes(release string) bool {
	return slices.Contains([]string{"install", "upgrade", "rollback", "uninstall"}, r.actions[release])
}

func (r *runReport) summary(stderr string) string {
	if len(r.lines) == 0 {
		return strings.TrimSpace(stderr)
	}
	return strings.Join(r.lines, "\n")
}

func TestOnlyApprovedPlansNameLosses(t *testing.T) {
	t.Parallel()
	const (
		first = `{"event": "plan", "plan": {"releases": [{"name": "b", "action": "deferred"}, {
			"name": "a", "namespace": "shop", "action": "upgrade",
			"objects": [
				{"kind": "Service", "namespace": "shop", "name": "dropped", "action": "delete"},
				{"kind": "StatefulSet", "namespace": "shop", "name": "db", "action": "update",
					"alsoDeletes": [{"kind": "PersistentVolumeClaim", "namespace": "shop", "name": "data-db-1"}]}],
			"hooks": [{"kind": "Secret", "name": "new"}, {"kind": "Secret", "name": "old", "replaces": true}]}]}}`
		deferred = `{"event": "plan", "plan": {"releases": [{"name": "b", "action": "upgrade",
			"objects": [{"kind": "Namespace", "name": "annex", "action": "recreate"}]}]}}`
		undo = `{"event": "plan", "plan": {"releases": [{"name": "b", "action": "rollback",
			"objects": [{"kind": "Namespace", "name": "undone", "action": "delete"}]}]}}`
	)
	var events string
	for _, event := range []string{first, deferred, undo} {
		events += strings.ReplaceAll(event, "\n", "") + "\n"
	}

	report, err := readRunReport(events)
	if err != nil {
		t.Fatal(err)
	}
	want := map[objectKey]lossCase{
		{"Service", "shop", "dropped"}:   caseDeleted,
		{kindClaim, "shop", "data-db-1"}: caseAlsoDeleted,
		{"Secret", "shop", "old"}:        caseDeleted,
		{"Namespace", "", "annex"}:       caseDeleted,
	}
	if !maps.Equal(report.named, want) {
		t.Errorf("got %v, want %v", report.named, want)
	}
}
