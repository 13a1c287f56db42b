package e2e

import (
	"flag"
	"fmt"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

const (
	oracleSample     = 1
	oracleVersions   = 3
	oracleRunsAtOnce = 4
	oraclePatience   = 90 * time.Second
	oracleRollback   = "the rollback"
	oracleUninstall  = "the uninstall"
)

var (
	oracleSeeds     = flag.Uint64("helm-seeds", oracleSample, "how many seeds TestHelmIsTheOracle gives to each Helm")
	oracleFirstSeed = flag.Uint64("helm-first-seed", 1, "the first of them")
)

// TestHelmIsTheOracle has Helm install, upgrade, roll back and uninstall generated charts in one
// namespace, and the plugin in another. After each step both are the same, and neither has a plan.
func TestHelmIsTheOracle(t *testing.T) {
	t.Parallel()
	var runs []subtest
	for i := range *oracleSeeds {
		for _, helm := range []int{3, 4} {
			seed := *oracleFirstSeed + i
			runs = append(runs, subtest{fmt.Sprintf("helm%d seed %d", helm, seed), func(t *testing.T) {
				newOracleRun(t, seed, helm).live()
			}})
		}
	}
	runAtOnce(t, oracleRunsAtOnce, runs)
}

// An oracleRun is the life of one seed's release, with one Helm.
type oracleRun struct {
	t *testing.T
	oracleVersion
	helms, ours *oracleSide
	step        string
	// helmState and ourState are what the last step left.
	helmState, ourState oracleFacts
	// parted says that the histories differ, so no later step can be compared.
	parted bool
	// reported holds the paths that have failed, since a difference tends to stay.
	reported map[string]bool
	// nulls holds the paths that differed, and at which the chart had null.
	nulls map[string]bool
}

func newOracleRun(t *testing.T, seed uint64, helm int) *oracleRun {
	t.Logf("to replay, and keep each step's files: go test ./test/e2e -run 'HelmIsTheOracle/helm%d' "+
		"-helm-seeds 1 -helm-first-seed %d -v -artifacts", helm, seed)
	r := &oracleRun{
		t: t, oracleVersion: oracleVersion{seed: seed, helm: helm},
		reported: map[string]bool{}, nulls: map[string]bool{},
		helms: newOracleSide(t, ""), // Without the option, the plan follows the Helm that wrote the revision.
		ours:  newOracleSide(t, fmt.Sprint("helm: ", helm)),
	}
	r.helmState, r.ourState = r.helms.observe(), r.ours.observe()
	return r
}

func (r *oracleRun) live() {
	var deployed []map[string]string
	for r.number = 1; r.number <= oracleVersions; r.number++ {
		if files := r.files(); r.upgrade(fmt.Sprint("version ", r.number), files) {
			deployed = append(deployed, files)
		}
	}
	if len(deployed) == 0 && !r.parted {
		r.t.Fatal("the seed proves nothing: Helm refuses all of its versions")
	}
	if len(deployed) > 1 && r.seed%2 == 1 {
		r.checkOut(oracleRollback, deployed[len(deployed)-2])
		if r.both([]string{"rollback", "app"}, []string{"revert", "app"}) {
			r.wantNoPlans()
		}
	}
	r.upgrade(r.flawed())
	r.step = oracleUninstall
	r.both([]string{"uninstall", "app"}, []string{"destroy", "app"})
}

// upgrade installs or upgrades, and reports whether Helm accepted the files.
func (r *oracleRun) upgrade(step string, files map[string]string) (accepted bool) {
	r.checkOut(step, files)
	helm := []string{"upgrade", "app", "./app", "--install", "--reset-values"}
	helm = append(helm, r.helms.valuesFor(r.helm, files)...)
	if r.helm == 4 && r.helms.newest() == nil {
		helm = append(helm, "--wait=legacy") // Else Helm 4 renders before its CRDs are served, or after, by chance.
	}
	accepted = r.both(slices.Concat(helm, r.helms.flags), slices.Concat([]string{"apply"}, r.ours.flags))
	if accepted {
		r.wantNoPlans()
	}
	return accepted
}

func (r *oracleRun) checkOut(step string, files map[string]string) {
	r.step = step
	r.helms.checkOut(files)
	r.ours.checkOut(files)
	for name, text := range files {
		r.keep(name, text)
	}
}

// keep saves a file of this step, which go test leaves in place with -artifacts.
func (r *oracleRun) keep(name, text string) {
	folder := &sandbox{t: r.t, dir: filepath.Join(r.t.ArtifactDir(), r.step)}
	folder.write(name, text)
}

// both runs a command on each side, compares the sides, and reports whether the commands succeeded.
func (r *oracleRun) both(helmArgs, ourArgs []string) (succeeded bool) {
	if r.parted {
		return false
	}
	waitForHelm := r.helms.begin(fmt.Sprint("helm", r.helm), helmArgs...)
	ours := r.ours.begin("kubectl-release", append(ourArgs, "--yes")...)()
	helm := waitForHelm()
	r.t.Logf("%s\nHelm: %s\nours: %s", r.step, outcomeOf(helm), outcomeOf(ours))
	helmState, ourState := r.helms.observe(), r.ours.observe()
	r.keep("helm.json", spell(helmState))
	r.keep("ours.json", spell(ourState))

	refused := ours.code == 1 || ours.code == 3
	if helm.code == 0 && ours.code != 0 || helm.code != 0 && !refused {
		r.judge(oracleDifference{"outcome", outcomeOf(helm), outcomeOf(ours)})
		r.parted = true
		return false
	}
	if helm.code == 0 {
		r.compare("", helmState, ourState)
	} else {
		r.compare("after a refusal", r.ourState, ourState)
		r.parted = !reflect.DeepEqual(r.helmState, helmState) // Helm writes until it fails, and we write nothing.
	}
	r.helmState, r.ourState = helmState, ourState
	return helm.code == 0
}

var oracleComplaint = regexp.MustCompile(`(?s:(?m:^)[eE]rror: .*)|blocker .*|✗ .*`)

// outcomeOf gives a command's exit code and its reasons, without the plan and the warnings.
func outcomeOf(got result) string {
	if got.code == 0 {
		return "done"
	}
	reasons := oracleComplaint.FindAllString(got.stdout+got.stderr, -1)
	return fmt.Sprintf("exit %d: %s", got.code, strings.Join(reasons, " "))
}

func (r *oracleRun) wantNoPlans() {
	ofHelms, ofOurs := r.helms.startPlan(), r.ours.startPlan()
	r.compare("plan of Helm's", oracleFacts{}, ofHelms())
	r.compare("plan of ours", oracleFacts{}, ofOurs())
}

func (r *oracleRun) compare(what string, helm, ours oracleFacts) {
	for _, d := range differences(what, helm, ours) {
		r.judge(d)
	}
}

// judge fails the test unless a difference, or each one inside it, is deliberate.
func (r *oracleRun) judge(d oracleDifference) {
	if slices.ContainsFunc(oracleExceptions, func(e oracleException) bool { return e.covers(r, d) }) {
		return
	}
	inside := d.inside()
	for _, d := range inside {
		r.judge(d)
	}
	if len(inside) == 0 && !r.reported[d.path] {
		r.reported[d.path] = true
		r.t.Errorf("seed %d, Helm %d, %s: %s", r.seed, r.helm, r.step, d)
	}
}
