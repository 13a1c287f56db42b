package e2e

import "testing"

func TestLifecycle(t *testing.T) { runScripts(t, "lifecycle", nil) }
