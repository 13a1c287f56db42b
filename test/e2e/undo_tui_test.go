package e2e

import "testing"

func TestTUIOffersToPlanAgainWhenStale(t *testing.T) {
	s := newReviewSandbox(t, "name: web, values: {text: old}")
	s.release(0, "apply", "--yes")
	s.declare("name: web, values: {text: new}")

	tm := s.openTerminal("apply")
	tm.await("[x] ~ web")
	s.release(0, "apply", "--yes", "--set", "text=meanwhile")
	tm.approve("1 release")
	tm.await("Refused", "the plan is stale", "p plan again")
	s.wantText("web", "meanwhile")

	tm.press("p")
	tm.await("- text: meanwhile", "+ text: new")
	tm.approve("1 release")
	tm.leaveWhenDone()
	s.wantText("web", "new")
}

func TestTUITakesAFailedRunBack(t *testing.T) {
	s := newReviewSandbox(t, "name: db, values: {text: old}", "name: web, values: {text: old}")
	s.release(0, "apply", "--yes")
	s.declare("name: db, values: {text: new}", "name: web, needs: [db], values: {text: new, image: INVALID}")

	tm := s.openTerminal("apply")
	tm.await("2 upgrade")
	tm.approve("2 releases")
	tm.await("Failed", "InvalidImageName", "u plan taking the run back")
	tm.press("u")
	tm.await("2 rollback")
	s.wantText("db", "new")

	tm.approve("2 releases")
	tm.await("Done")
	tm.press("q")
	tm.awaitExit(1)
	tm.await("the run failed; the releases above were taken back")
	s.wantText("db", "old")
	s.wantText("web", "old")
	s.wantHistory("web", "superseded failed deployed")
}
