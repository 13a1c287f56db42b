package e2e

import "testing"

func TestHelmfile(t *testing.T) {
	more := manifestCommands()
	more["history"], more["commit"] = assertHistory, commitAll
	more["repository"], more["publish"] = serveRepository, publishChart
	runScripts(t, "helmfile", more)
}
