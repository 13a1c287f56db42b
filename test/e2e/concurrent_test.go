package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/kubectlrelease/kubectl-release/test/testcluster"
)

func TestOneOfTwoAppliesWins(t *testing.T) {
	t.Parallel()
	races := make([]subtest, 20)
	for i := range races {
		races[i] = subtest{fmt.Sprint("race ", i+1), func(t *testing.T) {
			s := newGatedSandbox(t)
			history := "deployed"
			if upgrade := i%2 == 1; upgrade {
				s.declare("name: web")
				s.release(0, "apply", "--yes")
				s.declare(gated)
				history = "superseded deployed"
			}

			winner := s.launch("apply", "--yes", "--set", "text=a")
			loser := s.launch("apply", "--yes", "--set", "text=b")
			text := "a"
			if s.until("a loser", func() bool { return winner.hasExited() || loser.hasExited() }); winner.hasExited() {
				winner, loser = loser, winner
				text = "b"
			}
			loser.wantExit(3, winner.asHolder())
			s.openGate()
			winner.wantExit(0)
			s.wantHistory("web", history)
			s.wantText("web", text)
			s.wantNoLease()
		}}
	}
	runAtOnce(t, 4, races)
}

func TestRecoverDoesNotOverrideALivingRun(t *testing.T) {
	s := newReviewSandbox(t, gated)
	first := s.launch("apply", "--yes")
	first.awaitGate()
	s.launch("apply", "--yes", "--recover").wantExit(3, first.asHolder())
	s.launch("destroy", "web", "--yes", "--recover").wantExit(3, first.asHolder())
	s.openGate()
	first.wantExit(0)
	s.wantHistory("web", "deployed")
}

func TestApplyDoesWithoutALeaseThatItMayNotKeep(t *testing.T) {
	t.Parallel()
	for _, verbs := range []string{"list", "create", "create,get"} {
		t.Run(verbs, func(t *testing.T) {
			s := newReviewSandbox(t, gated)
			name := s.namespace + "-deployer"
			config, err := cluster.User(name)
			s.must(err)
			s.must(testcluster.WriteKubeconfig(s.dir+"/deployer", contextName, s.namespace, config))
			for role, rule := range map[string][]string{
				"leases":   {verbs, "leases"},
				"releases": {"*", "secrets,configmaps"},
			} {
				s.expect(0, "kubectl", "create", "role", role, "--verb", rule[0], "--resource", rule[1])
				s.expect(0, "kubectl", "create", "rolebinding", role, "--role", role, "--user", name)
			}

			run := s.launch("apply", "--yes", "--kubeconfig=deployer")
			run.awaitGate()
			s.wantNoLease()
			s.launch("apply", "--yes").wantExit(3, "pending-install", "--recover")
			s.openGate()
			run.wantExit(0)
			s.wantHistory("web", "deployed")
		})
	}
}

// Helm knows nothing of leases, and may get in after the last check of the plan.
func TestApplyThatHelmOvertakesIsRefused(t *testing.T) {
	t.Parallel()
	for moment, write := range map[string]string{
		"before reading the history": http.MethodPatch + " namespaces",
		"before storing":             http.MethodPost + " secrets",
	} {
		t.Run(moment, func(t *testing.T) {
			s := newReviewSandbox(t, "name: web")
			s.release(0, "apply", "--yes")
			s.write("release.yaml", "namespaces: {"+s.namespace+": {labels: {team: shop}}}\n"+
				"releases: [{name: web, chart: ./app, atomic: true, values: {text: ours}}]")
			method, resource, _ := strings.Cut(write, " ")
			reached, overtaken := make(chan struct{}), make(chan struct{})
			kubeconfig := s.proxy(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
				if r.Method == method && strings.Contains(r.URL.Path, resource) {
					close(reached)
					select {
					case <-overtaken:
					case <-r.Context().Done():
					}
				}
				server.ServeHTTP(w, r)
			})
			run := s.launch("apply", "--yes", kubeconfig)
			run.awaitOrExit(reached)
			kill := s.startEndlessHelm()
			defer kill()
			close(overtaken)

			run.wantExit(3, "another run has written a revision")
			s.wantHistory("web", "deployed pending-upgrade")
		})
	}
}

func TestRunsThatEndBadly(t *testing.T) {
	t.Parallel()
	runAtOnce(t, 3, []subtest{
		{"a killed run is recovered unasked", killedRunIsRecovered},
		{"a killed Helm blocks until recover", killedHelmBlocks},
		{"a run that loses its lease stops", lostLeaseStopsTheRun},
	})
}

func killedRunIsRecovered(t *testing.T) {
	s := newGatedSandbox(t)
	killed := s.launch("apply", "--yes")
	killed.awaitGate()
	s.must(killed.Process.Kill())
	killed.wantExit(-1)
	s.wantHistory("web", "pending-install")

	// A recovery that fails must not destroy the proof.
	s.openGate()
	failed := s.launch("apply", "--yes", s.proxy(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if strings.Contains(r.URL.Path, "/secrets") {
			server = http.HandlerFunc(answerInternalError)
		}
		server.ServeHTTP(w, r)
	}))
	failed.wantExit(1, killed.asHolder(), "has died", "revision 1, pending-install")

	s.launch("apply", "--yes").wantExit(0, "has died")
	s.wantHistory("web", "failed deployed")
	s.wantNoLease()
}

// startEndlessHelm leaves the second revision of web pending, with Helm at work.
func (s *sandbox) startEndlessHelm() (kill func()) {
	s.t.Helper()
	helm := s.command("helm3", "upgrade", "web", "./app", "--set", "image=hang", "--wait", "--timeout", "1h")
	ended := s.start(helm)
	s.awaitHistory("web", "deployed pending-upgrade")
	return func() {
		s.must(helm.Process.Kill())
		ended()
	}
}

// Helm copies the labels of our revision to its own, which must prove nothing.
func killedHelmBlocks(t *testing.T) {
	s := newGatedSandbox(t)
	s.openGate()
	s.release(0, "apply", "--yes")
	kill := s.startEndlessHelm()
	kill()

	s.launch("apply", "--yes").wantExit(3, "pending-upgrade", "add --recover")
	s.wantHistory("web", "deployed pending-upgrade")
	s.release(0, "apply", "--yes", "--recover")
	s.wantHistory("web", "superseded failed deployed")
	s.wantText("web", "gated")
}

func lostLeaseStopsTheRun(t *testing.T) {
	s := newGatedSandbox(t)
	kubeconfig := s.proxy(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if isRenewal(r) {
			server = http.HandlerFunc(answerInternalError)
		}
		server.ServeHTTP(w, r)
	})
	s.launch("apply", "--yes", kubeconfig).wantExit(1, "its lease could not be renewed")
	s.wantHistory("web", "failed")
}

func isRenewal(r *http.Request) bool {
	return r.Method == http.MethodPut && strings.Contains(r.URL.Path, "/leases/")
}
