package e2e

import (
	"encoding/json"
	"net"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

func TestLifecycle(t *testing.T) {
	runScripts(t, "lifecycle", commands{"stages": stages, "closedport": closedPort, "capture": captureOutput})
}

// stages NAME:STAGE... asserts on the events in the last standard output: these
// are all that the named releases went through, in this order.
func stages(ts *testscript.TestScript, negated bool, want []string) {
	usage(ts, !negated && len(want) > 0, "stages NAME:STAGE...")
	var got []string
	for line := range strings.Lines(ts.ReadFile("stdout")) {
		var event plan.Event
		ts.Check(json.Unmarshal([]byte(line), &event))
		named := slices.ContainsFunc(want, func(stage string) bool { return strings.HasPrefix(stage, event.Name+":") })
		if named && event.Stage != plan.Working {
			got = append(got, event.Name+":"+string(event.Stage))
		}
	}
	if !slices.Equal(got, want) {
		ts.Fatalf("got %q, want %q", got, want)
	}
}

// closedport VARIABLE sets the variable to a loopback address that refuses
// connections. It is the near end of a connection that stays open, so that no
// other test can start a server there.
func closedPort(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) == 1, "closedport VARIABLE")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	ts.Check(err)
	ts.Defer(func() { _ = listener.Close() })
	connection, err := net.Dial("tcp", listener.Addr().String())
	ts.Check(err)
	ts.Defer(func() { _ = connection.Close() })
	ts.Setenv(args[0], connection.LocalAddr().String())
}

// capture VARIABLE PATTERN sets the variable to the pattern's first match in the
// output of the last program.
func captureOutput(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) == 2, "capture VARIABLE PATTERN")
	match := regexp.MustCompile(args[1]).FindString(ts.ReadFile("stdout") + ts.ReadFile("stderr"))
	if match == "" {
		ts.Fatalf("the output does not match %s", args[1])
	}
	ts.Setenv(args[0], match)
}
