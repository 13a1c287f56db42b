package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// A leakRun is one seed's secrets and charts, and the search of all that is printed about them.
type leakRun struct {
	*sandbox
	seed    uint64
	random  leakRandom
	secrets []*leakSecret
	chains  []*leakChain
	oracle  *leakOracle
	// stage names the step of the life cycle, for failures.
	stage string
}

func newLeakRun(t *testing.T, seed uint64) *leakRun {
	t.Helper()
	l := &leakRun{sandbox: newSandbox(t), seed: seed, random: newLeakRandom(seed)}
	l.secrets = l.random.secrets()
	l.provideSecrets(leakOriginal)
	return l
}

// resetChains comes before each chart, so that no failure names another chart's chain.
func (l *leakRun) resetChains() {
	l.chains = nil
	l.oracle = newLeakOracle()
	for _, secret := range l.secrets {
		l.oracle.addSecret(secret)
	}
}

func (l *leakRun) check(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}

// run runs the plugin, which must exit with the given code and print no secret.
func (l *leakRun) run(code int, command string) result {
	l.t.Helper()
	got := l.release(code, strings.Fields(command)...)
	l.wantNoLeak(command, got.stdout, got.stderr)
	return got
}

func (l *leakRun) wantNoLeak(command string, outputs ...string) {
	l.t.Helper()
	const mostShown = 3
	var findings []leakFinding
	for _, output := range outputs {
		findings = append(findings, l.oracle.scan(output)...)
	}
	if len(findings) == 0 {
		return
	}
	report := fmt.Sprintf("seed %d, %s: %q printed secrets in %d places:", l.seed, l.stage, command, len(findings))
	for _, finding := range findings[:min(mostShown, len(findings))] {
		report += "\n" + l.oracle.describe(finding) + "\n"
	}
	l.t.Error(report)
}

// wantReadable guards against passing by masking everything.
func (l *leakRun) wantReadable(command, output, public string) {
	l.t.Helper()
	if !strings.Contains(output, public) {
		l.t.Errorf("seed %d, %s: %q does not show %q:\n%s", l.seed, l.stage, command, public, output)
	}
}

// wantAllFound guards against passing by a blind search: the output is an unmasked plan of the install.
func (l *leakRun) wantAllFound(command, output string) {
	l.t.Helper()
	var found []*leakNeedle
	for _, finding := range l.oracle.scan(output) {
		found = append(found, finding.needles...)
	}
	for _, secret := range l.secrets {
		isRun := func(needle *leakNeedle) bool { return needle.secret == secret && needle.chain == nil }
		if secret.source != leakFromLookup && !slices.ContainsFunc(found, isRun) {
			l.t.Errorf("seed %d: the oracle misses %q in %q", l.seed, secret.texts[leakOriginal], command)
		}
	}
	for _, chain := range l.chains {
		isPiece := func(needle *leakNeedle) bool { return needle.chain == chain }
		if chain.isInPlan() && !slices.ContainsFunc(found, isPiece) {
			l.t.Errorf("seed %d: the oracle misses %s in %q", l.seed, chain, command)
		}
	}
}
