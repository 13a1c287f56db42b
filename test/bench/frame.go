package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/creack/pty"
)

func (s site) firstFrames(ctx context.Context, m manifests) error {
	return s.timeFrames(ctx, "The terminal UI's first frame", s.ours("plan", m), "quit")
}

// browse opens the browser on many releases of the smallest generated chart, without pods.
func (b *bench) browse(ctx context.Context) error {
	const count, revisions = 500, 3
	chart, values := filepath.Join(b.dir, "browsed"), filepath.Join(b.dir, "browsed.yaml")
	if err := errors.Join(generateChart(chart, 1, 1), os.WriteFile(values, []byte("replicas: 0"), 0o600)); err != nil {
		return err
	}
	releases := make([]release, count)
	for n := range releases {
		name, namespace := fmt.Sprint("app-", n), fmt.Sprint("team-", n%25)
		releases[n] = release{Name: name, Namespace: namespace, Chart: chart, valuesFiles: []string{values}}
	}
	m, err := b.manifests(releases...)
	if err != nil {
		return err
	}
	return b.onFreshCluster(ctx, func(s site) error {
		for range revisions {
			if err := s.install(ctx, b.ours("apply", m, "--yes", "--redeploy", "--no-preflight")); err != nil {
				return err
			}
		}
		browser := command{b.plugin, "browse", "--all-namespaces"}
		return errors.Join(
			s.timeFrames(ctx, fmt.Sprintf("The browser's first rows, of %d releases", count), browser, "deployed"),
			s.timeFrames(ctx, "The health of its first row", browser, "ready"),
		)
	})
}

func (s site) timeFrames(ctx context.Context, work string, c command, text string) error {
	var all samples
	for range s.runs * quickRuns {
		elapsed, err := s.timeFrame(ctx, c, text)
		if err != nil {
			return err
		}
		all = append(all, sample{elapsed: elapsed})
	}
	return row{work: work, columns: []samples{all}}.print()
}

// timeFrame times a command on a terminal until it has drawn a text.
func (s site) timeFrame(ctx context.Context, c command, text string) (time.Duration, error) {
	cmd := s.prepare(ctx, c)
	cmd.Env = append(cmd.Env, "TERM=tmux-256color") // Any other is asked for its colours, and nobody is here to answer.
	start := time.Now()
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 80, Rows: 24})
	if err != nil {
		return 0, err
	}
	defer func() {
		_ = cmd.Process.Kill() // It may have ended.
		_ = cmd.Wait()
		terminal.Close()
	}()
	var screen []byte
	for chunk := make([]byte, 4096); !bytes.Contains(screen, []byte(text)); {
		n, err := terminal.Read(chunk)
		if err != nil {
			return 0, fmt.Errorf("no frame was drawn: %w\n%s", err, screen)
		}
		screen = append(screen, chunk[:n]...)
	}
	return time.Since(start), nil
}
