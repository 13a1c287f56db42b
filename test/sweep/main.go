// Command sweep installs each chart of a folder with Helm 3, with Helm 4 and with
// the plugin, and counts what the plugin's plans say that is not so.
// docs/testing.md has the method.
//
// Usage: sweep [flags] PLUGIN CHARTS
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/kubectlrelease/kubectl-release/test/testcluster"
)

// A sweep holds what the trials of all charts share.
type sweep struct {
	plugin, helm3, helm4 string
	// out is the folder that keeps the plan of each fault, a file for each install.
	out      string
	parallel int
}

func main() {
	log.SetFlags(0)
	var s sweep
	only := flag.String("only", "", "try the charts whose names match this regular expression")
	flag.IntVar(&s.parallel, "parallel", 3, "how many charts are tried at once, each on a control plane of its own")
	flag.StringVar(&s.out, "out", "bin/sweep-faults", "the folder that keeps the plan of each fault")
	flag.Usage = func() {
		log.Print("usage: sweep [flags] PLUGIN CHARTS\n" +
			"CHARTS has a folder NAME for each chart, and optionally its values in NAME.yaml.")
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() != 2 || s.parallel < 1 {
		flag.Usage()
		os.Exit(2)
	}

	ctx, stop := signal.NotifyContext(context.Background(),
		os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	err := s.run(ctx, flag.Arg(0), flag.Arg(1), *only)
	stop()
	if err != nil {
		log.Fatal("sweep: ", err)
	}
}

func (s *sweep) run(ctx context.Context, plugin, dir, only string) error {
	charts, err := readCharts(dir, only)
	if err != nil {
		return err
	}
	if err := s.findPrograms(ctx, plugin); err != nil {
		return err
	}
	if err := os.MkdirAll(s.out, 0o750); err != nil {
		return err
	}
	queue := make(chan chart, len(charts))
	for _, c := range charts {
		queue <- c
	}
	close(queue)

	counts := newTally(os.Stdout, len(charts))
	workers, ctx := errgroup.WithContext(ctx)
	for range min(s.parallel, len(charts)) {
		workers.Go(func() error { return s.work(ctx, queue, counts) })
	}
	err = workers.Wait()
	counts.printTable()
	switch {
	case err != nil:
		return err
	case len(counts.faults) > 0:
		return fmt.Errorf("the plans of the faults are in %s", s.out)
	case counts.installs[byHelm3] == 0:
		return errors.New("no chart could be installed")
	default:
		return nil
	}
}

func (s *sweep) findPrograms(ctx context.Context, plugin string) (err error) {
	if s.plugin, err = filepath.Abs(plugin); err != nil {
		return err
	}
	if _, err := os.Stat(s.plugin); err != nil {
		return err
	}
	if s.helm3, err = testcluster.Find(ctx, testcluster.Helm3); err != nil {
		return err
	}
	s.helm4, err = testcluster.Find(ctx, testcluster.Helm4)
	return err
}

// work tries charts from the queue, one after another, on a site of its own.
func (s *sweep) work(ctx context.Context, queue <-chan chart, counts *tally) (err error) {
	var at site
	defer func() { err = errors.Join(err, at.stop()) }()
	for c := range queue {
		began := time.Now()
		outcomes, err := s.try(ctx, &at, c)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		counts.add(c.name, outcomes, time.Since(began))
	}
	return nil
}

// A chart is a folder, and the file of values beside it, if there is one.
type chart struct {
	name, dir   string
	valuesFiles []string
}

func readCharts(dir, only string) (charts []chart, err error) {
	chosen, err := regexp.Compile(only)
	if err != nil {
		return nil, err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		c := chart{name: entry.Name(), dir: filepath.Join(dir, entry.Name())}
		if exists(c.dir + ".yaml") {
			c.valuesFiles = []string{c.dir + ".yaml"}
		}
		if chosen.MatchString(c.name) && exists(filepath.Join(c.dir, "Chart.yaml")) {
			charts = append(charts, c)
		}
	}
	if len(charts) == 0 {
		return nil, fmt.Errorf("%s has no chart to try", dir)
	}
	return charts, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
