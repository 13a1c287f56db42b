package e2e

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/rogpeppe/go-internal/testscript"
)

func TestSources(t *testing.T) {
	runScripts(t, "sources", commands{
		"repository": serveRepository, "registry": serveRegistry, "publish": publishChart, "capture": captureOutput,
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
	server := httptest.NewServer(handler)
	ts.Defer(server.Close)
	return server.Listener.Addr().String()
}

// publish NAME VERSION... has Helm package charts/NAME as each version into the
// folder published, and put it on the servers that the script has started.
func publishChart(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) >= 2, "publish NAME VERSION...")
	name := args[0]
	for _, version := range args[1:] {
		ts.Check(ts.Exec("helm3", "package", "charts/"+name, "--version", version, "--destination", "published"))
		if url := ts.Getenv("REGISTRY"); url != "" {
			ts.Check(ts.Exec("helm3", "push", "published/"+name+"-"+version+".tgz", url, "--plain-http"))
		}
	}
	if ts.Getenv("REPOSITORY") != "" {
		ts.Check(ts.Exec("helm3", "repo", "index", "published"))
	}
}
