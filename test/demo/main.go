// Command demo shows the plugin on a throwaway cluster. It installs the example
// shop, changes it, and opens the browser, from which p plans that change.
//
// Usage: demo PLUGIN EXAMPLE [FOLDER FOR PICTURES]
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/term"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectlrelease/kubectl-release/test/testcluster"
)

func main() {
	if len(os.Args) < 3 {
		fmt.Fprintln(os.Stderr, "usage: demo PLUGIN EXAMPLE [FOLDER FOR PICTURES]")
		os.Exit(1)
	}
	ctx, stop := signal.NotifyContext(context.Background(),
		os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	err := run(ctx, os.Args[1], os.Args[2], os.Args[3:])
	stop()
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 130) {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, plugin, example string, pictures []string) (err error) {
	d := demo{}
	if d.plugin, err = filepath.Abs(plugin); err != nil {
		return err
	}
	if d.dir, err = os.MkdirTemp("", "kubectl-release-demo-"); err != nil {
		return err
	}
	defer os.RemoveAll(d.dir)
	if err := os.CopyFS(d.dir, os.DirFS(example)); err != nil {
		return err
	}

	fmt.Println("Starting a throwaway control plane on loopback.")
	options := testcluster.Options{Context: "demo", PodStartup: 1500 * time.Millisecond}
	if d.cluster, err = testcluster.Start(ctx, options); err != nil {
		return err
	}
	defer func() {
		fmt.Println("Removing the control plane.")
		err = errors.Join(err, d.cluster.Stop())
	}()

	fmt.Println("Installing the example shop, and two releases that no manifest lists.")
	for _, line := range []string{
		"apply",
		"upgrade -i wiki ./charts/web -n content --create-namespace --wait",
		"upgrade -i blog ./charts/web -n content --wait",
		"upgrade blog -n content --set image.tag=missing",
	} {
		if output, err := d.command(ctx, append(strings.Fields(line), "--yes")...).CombinedOutput(); err != nil {
			return fmt.Errorf("%w\n%s", err, output)
		}
	}
	fmt.Println("Editing its manifest, and scaling its database behind the manifest's back.")
	if err := d.change(ctx); err != nil {
		return err
	}

	if len(pictures) > 0 {
		return errors.Join(
			d.picture(ctx, filepath.Join(pictures[0], "browser.svg"), "browse", "ImagePullBackOff", "1 drifted"),
			d.picture(ctx, filepath.Join(pictures[0], "review.svg"), "plan"),
		)
	}
	show := d.command(ctx, "browse")
	if !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(os.Stdout.Fd())) || os.Getenv("CI") != "" {
		show = d.command(ctx, "apply", "--yes")
	}
	show.Stdin, show.Stdout, show.Stderr = os.Stdin, os.Stdout, os.Stderr
	return show.Run()
}

type demo struct {
	plugin, dir string
	cluster     *testcluster.Cluster
}

func (d demo) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, d.plugin, append(args, "--kubeconfig", d.cluster.Kubeconfig)...)
	cmd.Dir = d.dir
	cmd.Env = append(os.Environ(), "DB_PASSWORD=Demo-only-4711")
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // It must restore the terminal.
	return cmd
}

func (d demo) change(ctx context.Context) error {
	_, err := d.cluster.Client.AppsV1().StatefulSets("shop").Patch(ctx, "db", types.MergePatchType,
		[]byte(`{"spec":{"replicas":3}}`), metav1.PatchOptions{FieldManager: "kubectl-edit"})
	return errors.Join(err,
		d.edit("values/web.yaml",
			"replicaCount: 2", "replicaCount: 3",
			`tag: "1.27"`, `tag: "1.29"`,
			"cacheFor: 1h", "cacheFor: 12h\ncompression: true\nreplicaCont: 5",
			"memory: 64Mi", "memory: 128Mi"),
		d.edit("release.yaml",
			"logLevel: info", "logLevel: debug\n      image: {tag: 2.2.0}",
			"needs: [db]", "needs: [db, cache]",
			"  - name: db", "  - name: cache\n    chart: ./charts/cache\n\n  - name: db"),
	)
}

func (d demo) edit(name string, oldNew ...string) error {
	path := filepath.Join(d.dir, name)
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(strings.NewReplacer(oldNew...).Replace(string(content))), 0o600)
}
