package plan_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

// situation returns the one in which just the named things hold.
func situation(t *testing.T, words string) (s plan.Situation) {
	t.Helper()
	facts := map[string]*bool{
		"remove": &s.Remove, "revert": &s.Revert, "orphan": &s.Orphan,
		"test": &s.Test, "has-tests": &s.HasTests,
		"nothing-to-undo": &s.NothingToUndo, "overtaken": &s.Overtaken,
		"installed": &s.Installed, "succeeded": &s.Succeeded, "waiting": &s.Waiting,
		"unchanged": &s.Unchanged, "new-settings": &s.NewSettings, "drifted": &s.Drifted,
	}
	for word := range strings.FieldsSeq(words) {
		if facts[word] == nil {
			t.Fatalf("%s is no part of a situation", word)
		}
		*facts[word] = true
	}
	return s
}

// subsets returns every choice among some words.
func subsets(words string) []string {
	all := []string{""}
	for word := range strings.FieldsSeq(words) {
		for _, chosen := range all {
			all = append(all, chosen+" "+word)
		}
	}
	return all
}

func TestEverySituationHasAStateAndAnAction(t *testing.T) {
	const (
		contents = "unchanged new-settings drifted"
		progress = "succeeded waiting " + contents
		anything = "remove test installed " + progress
	)
	// A row applies when all of given holds, and nothing else but for any of whatever.
	rows := []struct {
		given, whatever string
		state           plan.State
		action          plan.Action
	}{
		// The release is wanted as its source describes it.
		{"succeeded unchanged", "installed", plan.InSync, plan.None},
		{"succeeded unchanged drifted", "installed", plan.Drifted, plan.Repair},
		{"succeeded unchanged new-settings", "installed drifted", plan.OutdatedRecord, plan.Upgrade},
		{"succeeded", "installed new-settings drifted", plan.Outdated, plan.Upgrade},
		{"", "installed " + contents, plan.Missing, plan.Install},
		{"waiting", "installed succeeded " + contents, plan.Waiting, plan.Deferred},

		// It is to go, or to go back.
		{"remove installed", progress, plan.Unwanted, plan.Uninstall},
		{"remove", progress, plan.NotInstalled, plan.None},
		{"revert", anything, plan.ToRevert, plan.Rollback},

		// It is to be tested.
		{"test has-tests", "remove installed " + progress, plan.ToTest, plan.Test},
		{"test", "remove installed " + progress, plan.WithoutTests, plan.None},

		// It is left alone, whatever is asked.
		{"nothing-to-undo", "revert " + anything, plan.Undone, plan.None},
		{"overtaken", "nothing-to-undo revert " + anything, plan.Overtaken, plan.None},
		{"orphan", "overtaken nothing-to-undo revert " + anything, plan.Orphaned, plan.None},
	}
	covered := map[plan.Situation]bool{}
	for _, row := range rows {
		if !strings.HasPrefix(row.given, "test") { // Only then do its tests matter.
			row.whatever += " has-tests"
		}
		for _, more := range subsets(row.whatever) {
			s := situation(t, row.given+more)
			covered[s] = true
			if got := s.State(); got != row.state || got.Action() != row.action {
				t.Errorf("%q: got state %d and %s, want %d and %s", row.given+more, got, got.Action(), row.state, row.action)
			}
		}
		if want := row.state == plan.InSync || row.state == plan.Drifted; row.state.KeepsRevision() != want {
			t.Errorf("%q: KeepsRevision = %t", row.given, !want)
		}
	}
	if want := 1 << reflect.TypeFor[plan.Situation]().NumField(); len(covered) != want {
		t.Errorf("the table covers %d situations of %d", len(covered), want)
	}
}

// evidence returns that in which just the named things hold, and notes what is asked of it.
func evidence(words string, asked *[]string) plan.Evidence {
	holds := func(word string) bool { return slices.Contains(strings.Fields(words), word) }
	ask := func(word string) func() bool {
		return func() bool {
			*asked = append(*asked, word)
			return holds(word)
		}
	}
	return plan.Evidence{
		SameRequest: holds("request"), Stamped: holds("stamped"), Opaque: holds("opaque"),
		SameInputs: holds("inputs"), SameChecks: holds("checks"),
		SameExtras: !holds("other-readme"), ReadsExtras: ask("reads-readme"),
		SameAnswers: ask("answers"), FieldsEdited: ask("edited"),
		Renders: ask("renders"), SameOutput: ask("output"), SameCluster: ask("cluster"),
		SameFiles: ask("files"), ByChance: ask("chance"), AdoptsEdit: ask("adopts"),
	}
}

func TestEvidenceOfNoChange(t *testing.T) {
	const (
		ours     = "request stamped "
		proof    = ours + "inputs checks answers "
		rendered = ours + "inputs checks renders "
	)
	tests := []struct {
		name, holds        string
		unchanged, renders bool
	}{
		{"other values or another version", "stamped inputs checks answers renders output", false, false},
		{"the stamp proves it", proof, true, false},

		{"other inputs, same output", ours + "checks answers renders output", true, true},
		{"other checks that pass", ours + "inputs answers renders output", true, true},
		{"other checks that fail", ours + "inputs answers output", false, true},
		{"other answers, same output", rendered + "output", true, true},
		{"other answers, other output", rendered, false, true},
		{"other answers, output differs by chance", rendered + "chance", true, true},
		{"the render saw the same cluster", rendered + "cluster", true, true},
		{"other inputs are never chance", ours + "checks renders cluster files chance", false, true},

		{"another README, same output", proof + "other-readme renders output", true, true},
		{"another README that no template reads", proof + "other-readme renders chance", true, true},
		{"another README is no excuse for other output", proof + "other-readme renders cluster", false, true},
		{"another README that is read is never chance", proof + "other-readme reads-readme renders chance", false, true},

		{"opaque, same output", proof + "opaque renders output", true, true},
		{"opaque, other output in the same cluster", proof + "opaque renders cluster", false, true},
		{"opaque, output differs by chance", proof + "opaque renders chance", true, true},

		{"an edit that is only drift", proof + "edited renders output", true, true},
		{"an edit that the chart reads back", proof + "edited renders output adopts", false, true},
		{"the same, though chance explains it", proof + "edited renders chance adopts", false, true},

		{"Helm's, same output", "request renders output", true, true},
		{"Helm's, same files, differs by chance", "request renders files chance", true, true},
		{"Helm's, same files, really differs", "request renders files cluster", false, true},
		{"Helm's, other files are never chance", "request renders chance", false, true},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			var asked []string
			if got := evidence(tt.holds, &asked).Unchanged(); got != tt.unchanged {
				t.Errorf("Unchanged = %t", got)
			}
			// All but these need a render, and so one that has succeeded.
			asked = slices.DeleteFunc(asked, func(word string) bool { return word == "answers" || word == "edited" })
			switch {
			case !tt.renders && len(asked) > 0:
				t.Errorf("no render is needed, and it asked for %q", asked)
			case tt.renders && slices.Index(asked, "renders") != 0:
				t.Errorf("the render must come first, and it asked for %q", asked)
			case !strings.Contains(tt.holds, "renders") && len(asked) > 1:
				t.Errorf("the render failed, and it asked for %q", asked)
			}
		})
	}
}

func TestAnotherRequestAsksNothing(t *testing.T) {
	var asked []string
	if evidence("stamped inputs checks answers", &asked).Unchanged() || asked != nil {
		t.Errorf("it is unchanged, or asked for %q", asked)
	}
}
