package e2e

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestDiff(t *testing.T) {
	runScripts(t, "diff", commands{
		"hides": assertHidden, "capture": captureOutput, "commit": commitAll, "survey": surveyFolder,
		"repository": serveRepository, "publish": publishChart,
	})
}

func TestChartTests(t *testing.T) {
	runScripts(t, "tests", commands{"hides": assertHidden, "history": assertHistory, "live": assertLive})
}

func TestIncident(t *testing.T) {
	runScripts(t, "incident", commands{"hides": assertHidden, "history": assertHistory})
}

// commit commits all of the current folder, which becomes a repository if it is none.
func commitAll(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) == 0, "commit")
	ts.Check(ts.Exec("sh", "-c", commitScript))
}

const commitScript = "git init --quiet && git add --all && " +
	"git -c user.name=Test -c user.email=test@example.com commit --quiet --message Change"

// survey FOLDER prints all that is in a folder, with the mode, time and digest of each entry.
func surveyFolder(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) == 1, "survey FOLDER")
	out := ts.Stdout()
	ts.Check(filepath.Walk(ts.MkAbs(args[0]), func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		content, _ := os.ReadFile(path) // A folder has none.
		_, err = fmt.Fprintf(out, "%s %s %s %x\n", path, info.Mode(), info.ModTime(), sha256.Sum256(content))
		return err
	}))
}

func TestInterruptedDiffLeavesNoCopy(t *testing.T) {
	t.Parallel()
	asked := make(chan struct{}, 1)
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		select {
		case asked <- struct{}{}:
		default:
		}
		<-r.Context().Done()
	}))
	t.Cleanup(silent.Close)

	s, temporary := newSandbox(t), t.TempDir()
	s.env = append(s.env, "TMPDIR="+temporary)
	s.write("release.yaml", "releases: [{name: web, chart: "+silent.URL+"/web-1.0.0.tgz}]\n")
	if got := s.shell(commitScript); got.code != 0 {
		t.Fatal(got)
	}

	diff := s.command("kubectl-release", "diff", "--from", "git:HEAD")
	wait, ended := s.start(diff), make(chan result, 1)
	go func() { ended <- wait() }()
	select {
	case <-asked:
	case got := <-ended:
		t.Fatalf("it never asked for the chart: %s", got)
	}
	if copies, _ := filepath.Glob(filepath.Join(temporary, "*", "files", "release.yaml")); len(copies) != 1 {
		t.Fatalf("want one copy of the commit, got %q", copies)
	}
	s.must(diff.Process.Signal(os.Interrupt))
	if got := <-ended; got.code != 130 || got.stdout != "" {
		t.Fatalf("want exit 130 and no output, got %s", got)
	}
	if left, err := os.ReadDir(temporary); err != nil || len(left) > 0 {
		t.Fatalf("it left %v: %v", left, err)
	}
}
