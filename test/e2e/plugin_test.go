package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"sigs.k8s.io/yaml"
)

func TestKubectlPlugin(t *testing.T) { runScripts(t, "plugin/kubectl", nil) }

// TestHelmPlugin runs each script once for each major version of Helm, which the
// command usehelm puts in $HELM.
func TestHelmPlugin(t *testing.T) {
	t.Parallel()
	for _, helm := range []string{"helm3", "helm4"} {
		t.Run(helm, func(t *testing.T) {
			runScripts(t, "plugin/helm", commands{
				"usehelm":   func(ts *testscript.TestScript, _ bool, _ []string) { ts.Setenv("HELM", helm) },
				"checkout":  checkOutPlugin,
				"downloads": serveDownloads,
			})
		})
	}
}

// checkout DIR makes a folder with what Helm needs of a built copy of the project.
func checkOutPlugin(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) == 1, "checkout DIR")
	dir := ts.MkAbs(args[0])
	ts.Check(os.CopyFS(filepath.Join(dir, "scripts"), os.DirFS(filepath.Join(projectRoot, "scripts"))))
	for _, name := range []string{"plugin.yaml", "plugin.complete"} {
		content, err := os.ReadFile(filepath.Join(projectRoot, name))
		ts.Check(err)
		ts.Check(os.WriteFile(filepath.Join(dir, name), content, 0o700))
	}
	ts.Check(os.Mkdir(filepath.Join(dir, "bin"), 0o755))
	ts.Check(os.Symlink(filepath.Join(binDir, "kubectl-release"), filepath.Join(dir, "bin", "kubectl-release")))
}

// downloads DIR publishes the script's file kubectl-release as the release that the
// checkout in DIR asks for, and writes its checksums.txt.
func serveDownloads(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) == 1, "downloads DIR")
	var plugin struct{ Version string }
	ts.Check(yaml.Unmarshal([]byte(ts.ReadFile(args[0]+"/plugin.yaml")), &plugin))
	archive := fmt.Sprintf("kubectl-release-%s-%s-%s.tar.gz", plugin.Version, runtime.GOOS, runtime.GOARCH)
	const pack = `chmod +x kubectl-release; tar -czf "$0" kubectl-release; sha256sum "$0" > checksums.txt`
	ts.Check(ts.Exec("sh", "-ec", pack, archive))
	server := httptest.NewServer(http.StripPrefix("/v"+plugin.Version, http.FileServer(http.Dir(ts.MkAbs(".")))))
	ts.Defer(server.Close)
	ts.Setenv("KUBECTL_RELEASE_DOWNLOADS", server.URL)
}
