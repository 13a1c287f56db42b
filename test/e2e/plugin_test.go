package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestKubectlPlugin(t *testing.T) { runScripts(t, "plugin/kubectl", nil) }

// TestHelmPlugin runs each script once for each major version of Helm, which the
// command usehelm puts in $HELM.
func TestHelmPlugin(t *testing.T) {
	t.Parallel()
	for _, helm := range []string{"helm3", "helm4"} {
		t.Run(helm, func(t *testing.T) {
			runScripts(t, "plugin/helm", commands{
				"usehelm":  func(ts *testscript.TestScript, _ bool, _ []string) { ts.Setenv("HELM", helm) },
				"checkout": checkOutPlugin,
			})
		})
	}
}

// checkout DIR makes a folder with what Helm needs of a built copy of the project.
func checkOutPlugin(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) == 1, "checkout DIR")
	dir := ts.MkAbs(args[0])
	ts.Check(os.CopyFS(filepath.Join(dir, "scripts"), os.DirFS(filepath.Join(projectRoot, "scripts"))))
	metadata, err := os.ReadFile(filepath.Join(projectRoot, "plugin.yaml"))
	ts.Check(err)
	ts.Check(os.WriteFile(filepath.Join(dir, "plugin.yaml"), metadata, 0o600))
	ts.Check(os.Mkdir(filepath.Join(dir, "bin"), 0o755))
	ts.Check(os.Symlink(filepath.Join(binDir, "kubectl-release"), filepath.Join(dir, "bin", "kubectl-release")))
}
