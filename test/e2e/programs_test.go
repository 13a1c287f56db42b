package e2e

import (
	"os"
	"testing"
)

func TestSignalStopsACommand(t *testing.T) {
	s := newReviewSandbox(t, "name: web, commands: [{when: [after-apply], command: sleep, args: [86400]}]")
	run := s.launch("apply", "--yes")
	run.awaitProgress("Command sleep  running")
	s.must(run.Process.Signal(os.Interrupt))
	run.wantExit(130, "web  install interrupted  revision 1, failed")
	s.wantNoLease()
}

func TestTUIShowsCommandsAndKeepsThemOffTheTerminal(t *testing.T) {
	s := newReviewSandbox(t, "name: web, commands: [{when: [before-apply], command: sh, args: [try.sh]}]")
	s.write("try.sh", "(echo over > /dev/tty) 2>/dev/null || echo no terminal here")
	tm := s.openTerminal("apply")
	tm.await("Hooks 1", "$ sh try.sh  before-apply")
	tm.press("a")
	tm.await("Apply 1 release", "$ sh try.sh  before-apply")
	tm.press("y")
	tm.await("Done", "no terminal here")
	tm.leaveWhenDone()
}
