package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// An installer is the program that installs a chart in a trial.
type installer string

const (
	byHelm3  installer = "helm3"
	byHelm4  installer = "helm4"
	byPlugin installer = "apply"
)

var installers = []installer{byHelm3, byHelm4, byPlugin}

// An outcome is what one trial found.
type outcome struct {
	by installer
	// skipped says why Helm could not install the chart.
	skipped string
	faults  []fault
}

// A trial is one install of a chart on a clean cluster, and the plans that follow it.
type trial struct {
	outcome
	chart  chart
	site   *site
	plugin string
	// helm says whether a step that the plugin refuses could have been taken.
	helm           string
	dir, namespace string
	// evidence is the output of the commands that were at fault.
	evidence []byte
}

// try has each installer in turn install a chart. The plugin is held to Helm 3,
// whose engine a new release gets, so a chart that this cannot install is skipped.
func (s *sweep) try(ctx context.Context, at *site, c chart) (outcomes []outcome, err error) {
	for _, by := range installers {
		t := &trial{outcome: outcome{by: by}, chart: c, site: at, plugin: s.plugin, helm: s.helm3}
		if by == byHelm4 {
			t.helm = s.helm4
		}
		if err := errors.Join(t.run(ctx), ctx.Err()); err != nil {
			return nil, err
		}
		if err := t.keepEvidence(s.out); err != nil {
			return nil, err
		}
		outcomes = append(outcomes, t.outcome)
		if by == byHelm3 && t.skipped != "" {
			break
		}
	}
	return outcomes, nil
}

func (t *trial) run(ctx context.Context) (err error) {
	if t.namespace, err = t.site.reset(ctx); err != nil {
		return err
	}
	if t.dir, err = os.MkdirTemp("", "kubectl-release-sweep-"); err != nil {
		return err
	}
	defer os.RemoveAll(t.dir)
	if err := t.writeManifest(); err != nil {
		return err
	}

	if t.by == byPlugin {
		if installed, err := t.apply(ctx); !installed || err != nil {
			return err
		}
	} else if install := t.runHelm(ctx, "install", "--create-namespace"); install.err != nil {
		t.skipped = install.failure()
		return nil
	}

	again := t.runPlugin(ctx, "plan")
	t.record(again, judgeUnchanged(again.plan(), again.failure()))

	// An upgrade may be impossible here, as when it passes a webhook with nothing behind it.
	redeploy := t.runPlugin(ctx, "plan", "--redeploy")
	if faults := judgePasses(redeploy.plan(), redeploy.failure()); faults != nil && t.runHelm(ctx, "upgrade").err == nil {
		t.record(redeploy, faults)
	}
	return nil
}

// apply installs the chart with the plugin, and judges the plan by what comes of it.
func (t *trial) apply(ctx context.Context) (installed bool, err error) {
	watch, err := watchPods(ctx, t.site.cluster)
	if err != nil {
		return false, err
	}
	defer watch.stop()

	apply := t.runPlugin(ctx, "apply", "--yes")
	planned := apply.plan()
	if faults := judgePasses(planned, apply.failure()); faults != nil {
		t.record(apply, faults)
		return false, nil
	}
	seen, err := watch.finish(ctx)
	if err != nil {
		return false, err
	}
	t.record(apply, judgePods(planned, seen))
	return true, nil
}

func (t *trial) record(r result, faults []fault) {
	if len(faults) > 0 {
		t.faults = append(t.faults, faults...)
		t.evidence = fmt.Appendf(t.evidence, "$ %s\n%s%s\n", r.command, r.stdout, r.stderr)
	}
}

// keepEvidence replaces what an earlier sweep kept of this trial.
func (t *trial) keepEvidence(dir string) error {
	path := filepath.Join(dir, fmt.Sprintf("%s.%s.txt", t.chart.name, t.by))
	if t.evidence == nil {
		return os.RemoveAll(path)
	}
	return os.WriteFile(path, t.evidence, 0o600)
}
