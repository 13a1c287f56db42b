package e2e

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var stalls = flag.Bool("stalls", false, "also wait for the limits of time, which takes minutes")

// A peer is the other end of something that the plugin reads, as a server and as a program.
type peer struct {
	serve  http.HandlerFunc
	script string
}

// readers make a sandbox read from a peer, and return the command that does.
var readers = map[string]func(*sandbox, peer) []string{
	"chart":      fromServer("releases: [{name: web, chart: 'http://%s/web-1.0.0.tgz'}]"),
	"index":      fromServer("releases: [{name: web, chart: web, repository: 'http://%s'}]"),
	"registry":   fromRegistry,
	"kustomize":  fromKustomization,
	"API server": fromAPIServer,

	"post-renderer": fromProgram("render", "releases: [{name: web, chart: ./app, postRenderer: {command: render}}]"),
	"sops":          fromProgram("sops", "releases: [{name: web, chart: ./app, secretFiles: [app/Chart.yaml]}]"),
	"vals": fromProgram("vals",
		"vars: {a: {vals: 'ref+echo://a'}}\nreleases: [{name: web, chart: ./app, values: {text: '${var.a}'}}]"),
	"downloader": fromProgram("get", "releases: [{name: web, chart: 'shelf://web-1.0.0.tgz'}]"),
}

func (s *sandbox) serve(handler http.HandlerFunc) (address string) {
	server := httptest.NewServer(handler)
	s.t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func fromServer(manifest string) func(*sandbox, peer) []string {
	return func(s *sandbox, p peer) []string {
		s.write("release.yaml", fmt.Sprintf(manifest, s.serve(p.serve)))
		return []string{"plan"}
	}
}

// fromRegistry announces a chart of a terabyte.
func fromRegistry(s *sandbox, p peer) []string {
	const manifestType = "application/vnd.oci.image.manifest.v1+json"
	blob := func(kind, digit string) string {
		return fmt.Sprintf(`{"mediaType": "application/vnd.cncf.helm.%s", "digest": "sha256:%s", "size": %d}`,
			kind, strings.Repeat(digit, 64), 1<<40)
	}
	manifest := fmt.Sprintf(`{"schemaVersion": 2, "mediaType": %q, "config": %s, "layers": [%s]}`,
		manifestType, blob("config.v1+json", "1"), blob("chart.content.v1.tar+gzip", "2"))
	address := s.serve(func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.URL.Path, "/manifests/") {
			p.serve(w, r)
			return
		}
		w.Header().Set("Content-Type", manifestType)
		w.Header().Set("Docker-Content-Digest", fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(manifest))))
		fmt.Fprint(w, manifest)
	})
	s.write("release.yaml", fmt.Sprintf("repositories: [{url: 'oci://%s', plainHTTP: true}]\n"+
		"releases: [{name: web, chart: 'oci://%[1]s/web', version: 1.0.0}]", address))
	return []string{"plan"}
}

func fromKustomization(s *sandbox, p peer) []string {
	s.write("base/kustomization.yaml", "resources: ['http://"+s.serve(p.serve)+"/all.yaml']")
	s.write("release.yaml", "releases: [{name: web, manifests: [base]}]")
	return []string{"plan"}
}

func fromAPIServer(s *sandbox, p peer) []string {
	return []string{"plan", s.proxyAll(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if strings.Contains(r.URL.Path, "/configmaps") {
			server = p.serve
		}
		server.ServeHTTP(w, r)
	})}
}

func fromProgram(name, manifest string) func(*sandbox, peer) []string {
	return func(s *sandbox, p peer) []string {
		s.write("release.yaml", manifest)
		s.write("plugins/shelf/plugin.yaml", "{name: shelf, downloaders: [{command: get, protocols: [shelf]}]}")
		dir := filepath.Join(s.dir, "plugins", "shelf")
		s.must(os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+p.script), 0o700))
		s.env = append(s.env, "HELM_PLUGINS="+filepath.Dir(dir), "PATH="+dir+":"+os.Getenv("PATH"))
		return []string{"plan"}
	}
}

// wantRefusal runs the plugin with 1 GiB of memory, and expects an error that has one of the texts.
func (s *sandbox) wantRefusal(args []string, texts ...string) {
	s.t.Helper()
	script := `ulimit -d 1048576 && exec "$@"`
	if strings.Contains(os.Getenv("GOFLAGS"), "-race") { // The detector maps more than that.
		script = `exec "$@"`
	}
	cmd := exec.CommandContext(s.t.Context(), "sh", "-c", script, "sh", filepath.Join(binDir, "kubectl-release"))
	cmd.Args, cmd.Dir, cmd.Env = append(cmd.Args, args...), s.dir, s.env
	got := s.start(cmd)()
	if got.code != 1 || !slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(got.stderr, text) }) {
		s.t.Errorf("want an error with one of %q, got %.2000s", texts, got)
	}
}

func TestWhatNeverEndsIsRefusedAtASize(t *testing.T) {
	t.Parallel()
	endless := peer{script: "exec cat /dev/zero", serve: func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		blanks := bytes.Repeat([]byte(" "), 1<<20)
		for err := error(nil); err == nil; {
			_, err = w.Write(blanks)
		}
	}}
	for name, prepare := range readers {
		t.Run(name, func(t *testing.T) {
			s := newReviewSandbox(t, "name: web")
			s.wantRefusal(prepare(s, endless), "than the limit of", "exceeds maximum allowed size of 104857600 bytes")
		})
	}
}

func TestWhatStallsIsGivenUp(t *testing.T) {
	if !*stalls {
		t.Skip("make test-stalls runs it")
	}
	stalled := peer{script: "exec sleep 86400", serve: func(_ http.ResponseWriter, r *http.Request) {
		<-r.Context().Done()
	}}
	for name, prepare := range readers {
		t.Run(name, func(t *testing.T) {
			s := newReviewSandbox(t, "name: web")
			s.wantRefusal(prepare(s, stalled), "2m0s", "Client.Timeout exceeded")
		})
	}
}

func TestAnInterruptEndsAPlanThatWaits(t *testing.T) {
	t.Parallel()
	for name, prepare := range readers {
		t.Run(name, func(t *testing.T) {
			s := newReviewSandbox(t, "name: web")
			mark := filepath.Join(s.dir, "waiting")
			run := s.launch(prepare(s, peer{
				// It ends once the plugin has.
				script: "touch '" + mark + "'; while echo; do sleep 0.1; done",
				serve: func(_ http.ResponseWriter, r *http.Request) {
					_ = os.WriteFile(mark, nil, 0o600) // Without it, the test times out.
					<-r.Context().Done()
				},
			})...)
			s.until("the plan waits", func() bool {
				_, err := os.Stat(mark)
				return err == nil
			})
			s.must(run.Process.Signal(os.Interrupt))
			run.wantExit(130)
		})
	}
}

func TestARecordThatUnpacksWithoutEndIsDamaged(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(make([]byte, 10<<20))
	s := newReviewSandbox(t, "name: web")
	s.must(errors.Join(err, w.Close()))
	_, err = cluster.Client.CoreV1().Secrets(s.namespace).Create(t.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Name:   "sh.helm.release.v1.web.v1",
			Labels: map[string]string{"owner": "helm", "name": "web", "version": "1", "status": "deployed"},
		},
		Type: "helm.sh/release.v1",
		Data: map[string][]byte{"release": base64.StdEncoding.AppendEncode(nil, bytes.Repeat(packed.Bytes(), 70))},
	}, metav1.CreateOptions{})
	s.must(err)
	s.wantRefusal([]string{"plan"}, "the record of revision 1 is damaged")
}
