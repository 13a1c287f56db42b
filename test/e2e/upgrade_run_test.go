package e2e

import (
	"fmt"
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	helmrelease "helm.sh/helm/v3/pkg/release"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
)

// An upgradeRow is a few lines for the shell, which run in two namespaces. In one, upgrade is Helm's
// command, and in the other ours. helm is Helm in both. A line that starts with ! must fail.
type upgradeRow struct {
	name string
	// helm is the one that it is usually held to, and only says that the other lacks its flags.
	helm int
	only bool
	// elsewhere says that the release goes to $NS, which is not the context's namespace and does not exist.
	elsewhere bool
	// asPlugin runs ours under Helm.
	asPlugin bool
	lines    []string
}

// upgradeIgnored are the paths at which our records are meant to differ.
var upgradeIgnored = regexp.MustCompile(`^record\.chart\.annotations\.kubectl-release/|\.labels\.kubectl-release/`)

func (row upgradeRow) run(t *testing.T, site upgradeSite, major int) {
	helm := fmt.Sprint("helm", major)
	helms, ours := row.newSide(t, site), row.newSide(t, site)
	program := "kubectl-release upgrade --yes"
	if row.asPlugin {
		ours.installAsPlugin()
		program = helm + " release upgrade --yes"
	}
	installed := strings.Contains(row.lines[0], "helm install") && !strings.Contains(row.lines[0], "helm uninstall")
	if major == 4 && !installed { // Else the record tells.
		program += " --helm 4"
	}
	for _, line := range row.lines {
		script, fails := strings.CutPrefix(line, "! ")
		start := func(s *oracleSide, upgrade string) (wait func() result) {
			functions := fmt.Sprintf(`helm() { %s "$@"; }; upgrade() { %s "$@"; }; `, helm, upgrade)
			cmd := exec.CommandContext(t.Context(), "sh", "-ec", functions+script)
			cmd.Dir, cmd.Env = site.dir, s.env
			return s.start(cmd)
		}
		waitForHelm := start(helms, helm+" upgrade")
		got, want := start(ours, program)(), waitForHelm()
		if (want.code != 0) != fails || (got.code != 0) != fails {
			t.Fatalf("%s\nHelm: %s\nours: %s", line, want, got)
		}
		for _, d := range differences("", helms.upgraded(), ours.upgraded()) {
			if !upgradeIgnored.MatchString(d.path) {
				t.Errorf("%s\n%s", line, d)
			}
		}
		if t.Failed() {
			t.Fatalf("ours: %s", got)
		}
	}
}

func (row upgradeRow) newSide(t *testing.T, site upgradeSite) *oracleSide {
	s := &oracleSide{sandbox: newSandbox(t), client: dynamic.NewForConfigOrDie(cluster.Config)}
	if row.elsewhere {
		s.namespace += "-other"
	}
	s.env = slices.Concat(s.env, site.env, []string{"NS=" + s.namespace})
	return s
}

// installAsPlugin leaves out the install hook, which TestHelmPlugin covers.
func (s *oracleSide) installAsPlugin() {
	s.write(".local/share/helm/plugins/release/plugin.yaml",
		"{name: release, version: 1.0.0, platformCommand: [{command: kubectl-release}]}\n")
}

// upgraded returns what a line must leave the same on both sides.
func (s *oracleSide) upgraded() oracleFacts {
	record := s.record()
	if record["status"] == helmrelease.StatusFailed {
		delete(record, "description") // It is an error's text.
	}
	if manifest, has := record["manifest"].(string); has { // Helm 4.2 drops these, and 4.3 does not.
		record["manifest"] = strings.ReplaceAll(manifest, "\n\n---\n", "\n---\n")
	}
	state := map[string]any{"record": record}
	for _, kind := range []string{"configmaps.v1.", "statefulsets.v1.apps", "secrets.v1."} {
		list, err := s.resource(kind).Namespace(s.namespace).List(s.t.Context(),
			metav1.ListOptions{FieldSelector: "metadata.name!=kube-root-ca.crt"})
		s.must(err)
		for _, object := range list.Items {
			dropBookkeeping(object)
			name := object.GetKind() + "/" + object.GetName()
			state[name] = object.Object
			if labels := object.GetLabels(); labels["owner"] == "helm" {
				maps.DeleteFunc(labels, func(name, _ string) bool { return strings.HasSuffix(name, "edAt") })
				state[name] = map[string]any{"labels": labels}
			}
		}
	}
	return s.factsOf(state)
}
