package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"k8s.io/client-go/rest"

	"github.com/kubectlrelease/kubectl-release/test/testcluster"
)

// A site is a fresh cluster, and a user whose requests are counted.
type site struct {
	*bench
	cluster         *testcluster.Cluster
	user            *rest.Config
	dir, kubeconfig string
}

const userName = "bench"

func (b *bench) onFreshCluster(ctx context.Context, do func(site) error) (err error) {
	s := site{bench: b}
	if s.dir, err = os.MkdirTemp(b.dir, "site-"); err != nil {
		return err
	}
	if s.cluster, err = testcluster.Start(ctx, testcluster.Options{Context: userName}); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.cluster.Stop()) }()
	if s.user, err = s.cluster.User(userName, "system:masters", testcluster.AuditedGroup); err != nil {
		return err
	}
	s.kubeconfig = filepath.Join(s.dir, "kubeconfig")
	if err := testcluster.WriteKubeconfig(s.kubeconfig, userName, "", s.user); err != nil {
		return err
	}
	return do(s)
}

// afar returns the site as it is reached over a link that delays each request.
func (s site) afar(delay time.Duration) (_ site, closeLink func(), err error) {
	proxy, err := testcluster.StartProxy(s.user, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		time.Sleep(delay)
		server.ServeHTTP(w, r)
	})
	if err != nil {
		return s, nil, err
	}
	s.kubeconfig = filepath.Join(s.dir, "afar")
	return s, proxy.Close, testcluster.WriteKubeconfig(s.kubeconfig, userName, "", proxy.Config)
}

// prepare returns a command that sees nothing of the user's but Helm's plugins.
func (s site) prepare(ctx context.Context, c command) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c[0], c[1:]...)
	cmd.Dir = s.dir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + s.dir,
		"KUBECONFIG=" + s.kubeconfig,
		"HELM_PLUGINS=" + s.helmPlugins,
	}
	return cmd
}

// do runs a command that is not timed.
func (s site) do(ctx context.Context, c command) error {
	output, err := s.prepare(ctx, c).CombinedOutput()
	return c.failure(err, output)
}

func (c command) failure(err error, output []byte) error {
	const lastWords = 2000
	if err != nil {
		return fmt.Errorf("%s: %w\n%s", strings.Join(c, " "), err, output[max(0, len(output)-lastWords):])
	}
	return nil
}

// install runs a command, and waits for the controllers to come to rest, since
// they share the cores with what is timed next.
func (s site) install(ctx context.Context, c command) error {
	if err := s.do(ctx, c); err != nil {
		return err
	}
	return s.cluster.AwaitQuiet(ctx)
}

// time runs a command once. That it fails is part of the sample.
func (s site) time(ctx context.Context, c command) (sample, error) {
	before, err := s.cluster.Requests(userName)
	if err != nil {
		return sample{}, err
	}
	file := filepath.Join(s.dir, "reading")
	output, err := s.prepare(ctx, append(command{s.stopwatch, file}, c...)).CombinedOutput()
	got := sample{failure: c.failure(err, output), output: string(output)}
	reading, err := os.ReadFile(file)
	if err == nil {
		_, err = fmt.Sscan(string(reading), &got.elapsed, &got.peakKiB)
	}
	after, auditErr := s.cluster.Requests(userName)
	got.requests = len(after) - len(before)
	return got, errors.Join(err, auditErr, os.Remove(file), ctx.Err())
}

// The last lines of our plans. A quick one that is wrong must not count.
var (
	unchanged = regexp.MustCompile(`No changes in \w+: \d+ unchanged\n$`)
	upgrades  = regexp.MustCompile(`Plan for \w+: \d+ upgrade(, \d+ unchanged)?\n$`)
)

// compare times the commands in turn, several times over, and prints their row.
func (s site) compare(ctx context.Context, work string, verdict *regexp.Regexp, runs int, commands ...command) error {
	r := row{work: work, columns: make([]samples, len(commands))}
	for range runs {
		for i, c := range commands {
			got, err := s.time(ctx, c)
			if err != nil {
				return err
			}
			if c[0] == s.plugin && !verdict.MatchString(got.output) {
				return c.failure(fmt.Errorf("the plan does not end in %s", verdict), []byte(got.output))
			}
			r.columns[i] = append(r.columns[i], got)
		}
	}
	return r.print()
}
