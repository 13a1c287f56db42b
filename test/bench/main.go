// Command bench times the plugin beside helmfile with helm-diff, as whole
// processes on a real control plane. docs/performance.md has the method.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"syscall"
)

// A bench holds what all scenarios share.
type bench struct {
	tools
	charts chartSet
	dir    string
	runs   int
}

func main() {
	log.SetFlags(0)
	bin := flag.String("bin", "bin", "the folder that has kubectl-release and stopwatch")
	charts := flag.String("charts", "",
		"a folder with old/NAME, new/NAME and optionally NAME.yaml for each chart (default: generated charts)")
	small := flag.String("small", "", "the chart that is planned alone (default: the first)")
	runs := flag.Int("runs", 3, "how often each command is timed; the quick ones five times as often")
	only := flag.String("only", "",
		"run the scenarios that match this: plan, adopted, apply, scale, history, index, browse")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, &bench{runs: max(*runs, 1)}, *bin, *charts, *small, *only)
	stop()
	if err != nil {
		log.Fatal("bench: ", err)
	}
}

func run(ctx context.Context, b *bench, bin, charts, small, only string) error {
	chosen, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	if b.dir, err = os.MkdirTemp("", "kubectl-release-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if b.tools, err = findTools(ctx, bin); err != nil {
		return err
	}
	origin := "from " + charts
	if charts == "" {
		charts = filepath.Join(b.dir, "charts")
		origin = "generated"
		if err := generateCharts(charts); err != nil {
			return err
		}
	}
	if b.charts, err = readChartSet(charts, small); err != nil {
		return err
	}

	fmt.Printf("%d charts, %s; %d cores; %s\n\n%s",
		len(b.charts.names), origin, runtime.NumCPU(), b.peerName(), tableHead)
	for _, s := range scenarios {
		if chosen.MatchString(s.name) {
			if err := s.run(b, ctx); err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
		}
	}
	return nil
}
