package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestValues(t *testing.T)       { runScripts(t, "values", manifestCommands()) }
func TestEnvironments(t *testing.T) { runScripts(t, "environments", manifestCommands()) }
func TestOptions(t *testing.T)      { runScripts(t, "options", manifestCommands()) }

func TestReleaseCommands(t *testing.T) {
	more := manifestCommands()
	more["history"] = assertHistory
	runScripts(t, "programs", more)
}

func manifestCommands() commands {
	all := truthCommands()
	all["capture"] = captureOutput
	all["examples"] = copyExamples
	return all
}

// examples copies the project's folder of that name into the script's.
func copyExamples(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) == 0, "examples")
	ts.Check(os.CopyFS(ts.MkAbs("examples"), os.DirFS(filepath.Join(projectRoot, "examples"))))
}
