package e2e

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var (
	leakSeeds     = flag.Uint64("leak-seeds", 2, "how many seeds TestNoSecretIsPrinted tries")
	leakFirstSeed = flag.Uint64("leak-first-seed", 1, "the first of those seeds")
)

// TestNoSecretIsPrinted plants awkward secrets in a chart, through random chains of
// template functions. No output may hold 8 characters of one, as they are or once decoded.
func TestNoSecretIsPrinted(t *testing.T) {
	t.Parallel()
	for i := range *leakSeeds {
		seed := *leakFirstSeed + i
		t.Run(fmt.Sprint("seed ", seed, " life cycle"), func(t *testing.T) {
			t.Parallel()
			l := newLeakRun(t, seed)
			l.install()
			l.rotate()
			l.repairDrift()
			l.revertWithoutManifest()
			l.upgradeWithHelm()
			l.destroy()
		})
		t.Run(fmt.Sprint("seed ", seed, " errors"), func(t *testing.T) {
			t.Parallel()
			l := newLeakRun(t, seed)
			l.failInTemplates()
			l.failSchema()
			l.failOnServer()
			l.failInPostRenderer()
		})
	}
}

// leakFormats are the flags for each format of a plan, with nothing left out.
var leakFormats = []string{"--full", "-o json", "-o markdown --full --max-bytes 10000000"}

func (l *leakRun) runInEachFormat(command string) {
	for _, format := range leakFormats {
		l.run(0, command+" "+format)
	}
}

func (l *leakRun) install() {
	l.stage = "install"
	l.writeChart()
	l.declareSecrets("app", nil)
	for _, format := range leakFormats {
		command := "plan " + format
		l.wantReadable(command, l.run(0, command).stdout, leakMarker)
		command += " --show-secrets"
		l.wantAllFound(command, l.release(0, strings.Fields(command)...).stdout)
	}
	l.wantReadable("template", l.run(0, "template --debug").stdout, leakMarker)
	l.run(0, "values app")
	l.run(0, "values app -o json")

	screens := l.readInTUI("plan")
	l.wantNoLeak("plan, in the TUI", screens)
	l.wantReadable("plan, in the TUI", screens, leakMarker)
	l.wantAllFound("plan --show-secrets, in the TUI", l.readInTUI("plan", "--show-secrets"))

	l.run(0, "apply --yes --full --debug")
	l.run(0, "export")
	l.run(0, "history app")
}

func (l *leakRun) rotate() {
	l.stage = "rotation"
	l.provideSecrets(leakRotated)
	l.runInEachFormat("plan")
	l.wantNoLeak("apply, in the TUI", l.applyInTUI())
	l.run(0, "history app -o json")
	l.run(0, "status -o json")
}

func (l *leakRun) repairDrift() {
	l.stage = "drift"
	configMaps := cluster.Client.CoreV1().ConfigMaps(l.namespace)
	live, err := configMaps.Get(l.t.Context(), "main", metav1.GetOptions{})
	l.check(err)
	for _, key := range slices.Sorted(maps.Keys(live.Data)) {
		// An edit that keeps the text puts secrets on both sides of the diff.
		live.Data[key] = l.random.oneOf("", live.Data[key], live.Data[key]+"\n") + " by hand"
	}
	_, err = configMaps.Update(l.t.Context(), live, metav1.UpdateOptions{})
	l.check(err)
	l.expect(0, "kubectl", "set", "env", "deployment/main", "SETTING0=by hand", "SETTING1-")
	l.expect(0, "kubectl", "delete", "secret/main", "configmap/sub", "widgets."+l.namespace+".example.com/main")

	l.run(2, "plan --detailed-exitcode --full")
	l.run(0, "apply --yes --debug -o json")
}

// From here on, only the release's records tell what is secret.
func (l *leakRun) revertWithoutManifest() {
	l.stage = "revert"
	l.check(os.Remove(filepath.Join(l.dir, "release.yaml")))
	l.env = slices.DeleteFunc(l.env, func(variable string) bool { return strings.HasPrefix(variable, "MOTTO") })
	l.run(0, "revert app --dry-run -o json")
	l.run(0, "revert app --yes --full --debug")
}

func (l *leakRun) upgradeWithHelm() {
	l.stage = "after helm upgrade"
	l.expect(0, "helm3", "upgrade", "app", "./app", "--reuse-values", "--set", "colour=green")
	l.run(0, "export")
	l.declare("name: app, wait: false")
	l.runInEachFormat("plan")
}

func (l *leakRun) destroy() {
	l.stage = "destroy"
	l.run(0, "destroy app --dry-run -o json")
	l.run(0, "destroy app --yes --full --debug")
}
