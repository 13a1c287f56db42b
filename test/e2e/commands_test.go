package e2e

import "testing"

func TestCommands(t *testing.T) {
	runScripts(t, "commands", commands{
		"repository": serveRepository, "private": servePrivately, "publish": publishChart, "capture": captureOutput,
	})
}
