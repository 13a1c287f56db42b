package e2e

import "testing"

// TestUpgrade is about what has no counterpart in Helm.
func TestUpgrade(t *testing.T) {
	runScripts(t, "upgrade", commands{
		"repository": serveRepository, "publish": publishChart, "history": assertHistory, "live": assertLive,
	})
}

func TestUpgradeAsksOnATerminal(t *testing.T) {
	s := newReviewSandbox(t, "name: other")
	s.expect(0, "helm4", "install", "web", "app", "--set", "text=old")

	tm := s.openTerminal("upgrade", "web", "--set", "text=new")
	tm.await("1 upgrade", "[Values 1]")
	tm.press("nt") // A trace renders again, with no chart to load.
	tm.await("What text changes", "ConfigMap web")
	tm.press(keyEscape)
	tm.await("[Values 1]")
	tm.approve("1 release")
	tm.leaveWhenDone()
	s.wantText("web", "new")
}
