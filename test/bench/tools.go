package main

import (
	"context"
	"errors"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/kubectlrelease/kubectl-release/test/testcluster"
)

// tools are the paths of the programs that are timed, and of the one that times.
type tools struct {
	plugin, stopwatch, helm, helmfile string
	// helmPlugins is the user's folder of them. diffVersion is empty if it lacks helm-diff.
	helmPlugins, diffVersion string
}

func findTools(ctx context.Context, bin string) (t tools, err error) {
	if bin, err = filepath.Abs(bin); err != nil {
		return t, err
	}
	t.plugin = filepath.Join(bin, "kubectl-release")
	t.stopwatch = filepath.Join(bin, "stopwatch")
	if t.helm, err = testcluster.Find(ctx, testcluster.Helm3); err != nil {
		return t, err
	}
	if t.helmfile, err = testcluster.Find(ctx, testcluster.Helmfile); err != nil {
		return t, err
	}
	plugins, err := exec.CommandContext(ctx, t.helm, "env", "HELM_PLUGINS").Output()
	if err != nil {
		return t, err
	}
	t.helmPlugins = strings.TrimSpace(string(plugins))
	version, err := exec.CommandContext(ctx, t.helm, "diff", "version").Output()
	if t.diffVersion = strings.TrimSpace(string(version)); err != nil {
		log.Printf("helm-diff is not in %s, so the peer's plan is helm upgrade --dry-run=server, "+
			"which compares nothing.", t.helmPlugins)
	}
	_, err = os.Stat(t.plugin)
	return t, errors.Join(err, ctx.Err())
}

func (t tools) peerName() string {
	if t.diffVersion == "" {
		return "the peer is helmfile with helm upgrade --dry-run=server"
	}
	return "the peer is helmfile with helm-diff " + t.diffVersion
}

// A command is a program with its arguments.
type command []string

func (t tools) ours(verb string, m manifests, args ...string) command {
	return append(command{t.plugin, verb, "-f", m.ours}, args...)
}

// helmfileCommand spares helmfile the building of dependencies, which the charts have.
func (t tools) helmfileCommand(verb string, m manifests, args ...string) command {
	return append(command{t.helmfile, "--helm-binary", t.helm, "-f", m.peer, verb, "--skip-deps"}, args...)
}

// seesDrift are the flags without which helm-diff does not look at live objects.
var seesDrift = []string{"--three-way-merge", "--dry-run=server"}

// peerPlans returns the peer's plan in the mode that sees drift, and then in its default mode.
func (t tools) peerPlans(m manifests) []command {
	if t.diffVersion == "" {
		return []command{t.helmfileCommand("sync", m, "--sync-args=--dry-run=server")}
	}
	return []command{
		t.helmfileCommand("diff", m, "--context=3", "--diff-args="+strings.Join(seesDrift, " ")),
		t.helmfileCommand("diff", m, "--context=3"),
	}
}

// peerPlansOne is peerPlans for one release, without helmfile.
func (t tools) peerPlansOne(r release) []command {
	upgrade := func(verb ...string) command {
		c := append(command{t.helm}, verb...)
		c = append(c, r.Name, r.Chart, "--namespace", r.Namespace, "--version="+r.Version)
		for _, file := range r.valuesFiles {
			c = append(c, "--values", file)
		}
		return c
	}
	if t.diffVersion == "" {
		return []command{upgrade("upgrade", "--dry-run=server")}
	}
	return []command{append(upgrade("diff", "upgrade"), seesDrift...), upgrade("diff", "upgrade")}
}

// peerApply leaves hooks out of the diff: it fails on a hook's Job that is still there.
func (t tools) peerApply(m manifests) command {
	if t.diffVersion == "" {
		return t.helmfileCommand("sync", m)
	}
	return t.helmfileCommand("apply", m, "--context=3", "--diff-args=--no-hooks "+strings.Join(seesDrift, " "))
}
