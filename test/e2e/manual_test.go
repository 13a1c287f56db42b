package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubectlrelease/kubectl-release/test/doctest"
)

// follow does as a page says: it writes the files, runs the commands, and finds
// each line of the output that is shown, but for those that are "…".
func (s *sandbox) follow(t *testing.T, page string) {
	t.Helper()
	var last result
	for _, block := range doctest.Blocks(t, filepath.Join(projectRoot, "docs", page)) {
		switch {
		case block.File != "":
			s.write(block.File, block.Text)
		case block.Language == "sh":
			last = s.shell(block.Text)
		default:
			for line := range strings.Lines(block.Text) {
				if line != "…\n" && !strings.Contains(last.stdout, line) {
					t.Errorf("%s shows %q, and the command gave %s", page, line, last)
				}
			}
		}
	}
}

// shell runs commands, which must succeed.
func (s *sandbox) shell(script string) result {
	s.t.Helper()
	cmd := exec.CommandContext(s.t.Context(), "sh", "-ec", "helm() { helm3 \"$@\"; }\n"+script)
	cmd.Dir = s.dir
	cmd.Env = s.env
	got := s.start(cmd)()
	if got.code != 0 {
		s.t.Fatalf("%s: %s", script, got)
	}
	return got
}

func TestGettingStarted(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.follow(t, "getting-started.md")
	s.wantRevisions("")
}

func TestUseInCI(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.shell(`
		helm create web && kubectl release init && git init --quiet
		git -c user.name=Test -c user.email=test@example.com commit --quiet --allow-empty --message Begin
		git update-ref refs/remotes/origin/main HEAD`)
	s.follow(t, "ci.md")
	s.wantRevisions("web.v1")
	for _, name := range []string{"plan.md", "diff.md"} {
		if comment := s.read(name); !strings.Contains(comment, "1 install") {
			t.Errorf("%s is %q", name, comment)
		}
	}
}

func TestTheExampleRightsAreEnough(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("rbac.yaml", doctest.Read(t, filepath.Join(projectRoot, "examples/ci/rbac.yaml")))
	s.shell(`
		kubectl create -f rbac.yaml && helm create web && kubectl release init
		until kubectl auth can-i create secrets --as "system:serviceaccount:$NS:applier"; do sleep 0.1; done`)
	planner := "--as=system:serviceaccount:" + s.namespace + ":planner"
	applier := "--as=system:serviceaccount:" + s.namespace + ":applier"

	if got := s.release(2, "plan", "--detailed-exitcode", planner); !strings.Contains(got.stdout, "unverified") {
		t.Errorf("the planner's plan claims to be verified: %s", got)
	}
	s.release(3, "apply", "--yes", planner)
	if got := s.release(0, "apply", "--yes", applier); strings.Contains(got.stdout, "unverified") {
		t.Errorf("the applier's plan is not verified: %s", got)
	}
	s.release(0, "plan", "--detailed-exitcode", planner)
	s.release(0, "apply", "--yes", "--set=replicaCount=2", applier)
	s.release(0, "revert", "web", "--yes", applier)
	s.release(0, "destroy", "web", "--yes", applier)
}
