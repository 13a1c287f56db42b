// Package e2e drives the built plugin against a real control plane, which all
// of its tests share. Each test works in a namespace of its own.
package e2e

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/kubectlrelease/kubectl-release/test/testcluster"
)

const (
	projectRoot = "../.."
	contextName = "test"
)

var (
	cluster *testcluster.Cluster
	// binDir holds kubectl-release, kubectl, helm3, helm4, sops and age-keygen.
	binDir string
)

var prebuilt = flag.String("plugin", "", "the absolute path of a build of the plugin to test, in place of this source")

func TestMain(m *testing.M) {
	flag.Parse()
	if err := withCluster(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func withCluster(m *testing.M) (err error) {
	ctx := context.Background()
	if binDir, err = os.MkdirTemp("", "kubectl-release-e2e-"); err != nil {
		return err
	}
	defer os.RemoveAll(binDir)
	if err := installPrograms(ctx); err != nil {
		return err
	}
	if cluster, err = testcluster.Start(ctx, testcluster.Options{Context: contextName}); err != nil {
		return err
	}
	if m.Run() != 0 {
		err = errors.New("some tests failed")
	}
	return errors.Join(err, cluster.Stop())
}

func installPlugin(ctx context.Context) error {
	if *prebuilt != "" {
		return os.Symlink(*prebuilt, filepath.Join(binDir, "kubectl-release"))
	}
	build := exec.CommandContext(ctx, "go", "build", "-ldflags=-s -w", "-o", binDir, "./cmd/kubectl-release")
	build.Dir = projectRoot
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building the plugin: %w\n%s", err, output)
	}
	return nil
}

func installPrograms(ctx context.Context) error {
	if err := installPlugin(ctx); err != nil {
		return err
	}
	for _, program := range []testcluster.Program{
		testcluster.Kubectl, testcluster.Helm3, testcluster.Helm4, testcluster.Sops, testcluster.AgeKeygen,
		testcluster.Helmfile, testcluster.Kustomize,
	} {
		path, err := testcluster.Find(ctx, program)
		if err != nil {
			return err
		}
		if err := os.Symlink(path, filepath.Join(binDir, program.Name)); err != nil {
			return err
		}
	}
	return nil
}
