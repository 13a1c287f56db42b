package e2e

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/sync/errgroup"
)

func TestSources(t *testing.T) {
	runScripts(t, "sources", commands{
		"repository": serveRepository, "registry": serveRegistry, "publish": publishChart, "capture": captureOutput,
		"private": servePrivately, "keys": generateKeys, "together": runTogether, "damage": damageFiles,
		"retag": retagChart,
	})
}

// repository serves the charts that publish puts out, at the URL $REPOSITORY.
func serveRepository(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) == 0, "repository")
	ts.Setenv("REPOSITORY", "http://"+serveDuringScript(ts, http.FileServer(http.Dir(ts.MkAbs("published")))))
}

// registry starts an empty OCI registry, without TLS, at the URL $REGISTRY.
func serveRegistry(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) == 0, "registry")
	ts.Setenv("REGISTRY", "oci://"+serveDuringScript(ts, registry.New(registry.Logger(log.New(io.Discard, "", 0)))))
}

func serveDuringScript(ts *testscript.TestScript, handler http.Handler) (address string) {
	server := httptest.NewServer(unlessOffline(ts, handler))
	ts.Defer(server.Close)
	return server.Listener.Addr().String()
}

// unlessOffline refuses every request while the script has a file named offline.
func unlessOffline(ts *testscript.TestScript, handler http.Handler) http.Handler {
	marker := ts.MkAbs("offline")
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, err := os.Stat(marker); err == nil {
			http.Error(w, "offline", http.StatusGone)
			return
		}
		handler.ServeHTTP(w, r)
	})
}

// together N ARGS... runs the plugin N times at once. Every run must succeed.
func runTogether(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) >= 2, "together N ARGS...")
	count, err := strconv.Atoi(args[0])
	ts.Check(err)
	var runs errgroup.Group
	for range count {
		cmd := exec.CommandContext(context.Background(), filepath.Join(binDir, "kubectl-release"), args[1:]...)
		cmd.Dir = ts.MkAbs(".")
		cmd.Env = []string{"HOME=" + ts.Getenv("HOME"), "KUBECONFIG=" + ts.Getenv("KUBECONFIG")}
		runs.Go(func() error {
			if output, err := cmd.CombinedOutput(); err != nil {
				return fmt.Errorf("%w\n%s", err, output)
			}
			return nil
		})
	}
	ts.Check(runs.Wait())
}

// damage PATTERN cuts the files that match down to half their length.
func damageFiles(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) == 1, "damage PATTERN")
	paths, err := filepath.Glob(ts.MkAbs(args[0]))
	if err != nil || len(paths) == 0 {
		ts.Fatalf("no file matches %s", args[0])
	}
	for _, path := range paths {
		ts.Check(os.Truncate(path, int64(len(ts.ReadFile(path))/2)))
	}
}

// publish NAME VERSION... has Helm package charts/NAME as each version into the
// folder published, and put it on the servers that the script has started. They are
// signed with the secret keyring $SIGNER, if that is set.
func publishChart(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) >= 2, "publish NAME VERSION...")
	name := args[0]
	for _, version := range args[1:] {
		pack := []string{"package", "charts/" + name, "--version", version, "--destination", "published"}
		if keyring := ts.Getenv("SIGNER"); keyring != "" {
			pack = append(pack, "--sign", "--key", signerName, "--keyring", keyring)
		}
		ts.Check(ts.Exec("helm3", pack...))
		if url := ts.Getenv("REGISTRY"); url != "" {
			ts.Check(ts.Exec("helm3", "push", "published/"+name+"-"+version+".tgz", url, "--plain-http"))
		}
	}
	if ts.Getenv("REPOSITORY") != "" {
		ts.Check(ts.Exec("helm3", "repo", "index", "published"))
	}
}

// retag NAME TAG NEW gives a chart in $REGISTRY a further tag.
func retagChart(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) == 3, "retag NAME TAG NEW")
	manifests := strings.Replace(ts.Getenv("REGISTRY"), "oci", "http", 1) + "/v2/" + args[0] + "/manifests/"
	found, err := http.Get(manifests + args[1])
	ts.Check(err)
	defer found.Body.Close()
	request, err := http.NewRequest(http.MethodPut, manifests+args[2], found.Body)
	ts.Check(err)
	request.Header.Set("Content-Type", found.Header.Get("Content-Type"))
	stored, err := http.DefaultClient.Do(request)
	ts.Check(err)
	ts.Check(stored.Body.Close())
}
