package e2e

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
)

func TestVersions(t *testing.T) {
	runScripts(t, "versions", commands{"repository": serveRepository, "registry": serveRegistry, "publish": publishChart})
}

func TestTUITriesAVersionAndWritesItOnlyWhenTold(t *testing.T) {
	s := newReviewSandbox(t)
	server := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(s.dir, "published"))))
	defer server.Close()
	for _, version := range []string{"1.0.0", "1.1.0", "2.0.0"} {
		s.expect(0, "helm3", "package", "app", "--version", version, "--destination", "published")
	}
	s.expect(0, "helm3", "repo", "index", "published")
	written := "releases:\n  - {name: web, chart: app, version: 1.0.0, repository: '" + server.URL + "'}\n"
	s.write("release.yaml", written)
	s.release(0, "lock")
	s.release(0, "apply", "--yes")

	tm := s.openTerminal("plan")
	tm.await("Releases", "web")
	tm.press("v")
	tm.await("versions of app", "2.0.0", "major", "from the files")
	tm.press(keyEnter)
	tm.await("Trying web 1.1.0; the files give 1.0.0.", "1 upgrade")
	tm.press("w")
	tm.await("Write this version", "1.0.0 → 1.1.0", "release.yaml:2, release.lock")
	tm.press("n")
	tm.await("Trying web 1.1.0")
	tm.press("a")
	tm.await("web gets 1.1.0, but the files still give 1.0.0")
	tm.press("y")
	tm.leaveWhenDone()
	tm.await("web was given 1.1.0, and the files still give 1.0.0")
	if got := s.read("release.yaml"); got != written {
		t.Fatalf("the manifest was written unasked:\n%s", got)
	}

	tm = s.openTerminal("plan")
	tm.await("1 upgrade")
	tm.press("v")
	tm.await("versions of app")
	tm.press("k" + keyEnter)
	tm.await("Trying web 2.0.0")
	tm.press("w")
	tm.await("Write this version")
	tm.press("y")
	tm.awaitScreen("the plan of the files", func(screen string) bool {
		return strings.Contains(screen, "1.1.0 → 2.0.0") && !strings.Contains(screen, "Trying")
	})
	tm.approve("1 release")
	tm.leaveWhenDone()
	if got, want := s.read("release.yaml"), strings.Replace(written, "1.0.0", "2.0.0", 1); got != want {
		t.Errorf("got the manifest\n%s\nwant\n%s", got, want)
	}
	s.release(0, "plan", "--detailed-exitcode")
}
