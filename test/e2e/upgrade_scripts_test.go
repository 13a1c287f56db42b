package e2e

import "testing"

// TestUpgrade is about what has no counterpart in Helm.
func TestUpgrade(t *testing.T) {
	runScripts(t, "upgrade", commands{"repository": serveRepository, "publish": publishChart})
}
