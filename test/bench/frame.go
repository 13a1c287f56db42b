package main

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"github.com/creack/pty"
)

func (s site) firstFrames(ctx context.Context, m manifests) error {
	var all samples
	for range s.runs * quickRuns {
		elapsed, err := s.firstFrame(ctx, m)
		if err != nil {
			return err
		}
		all = append(all, sample{elapsed: elapsed})
	}
	return row{work: "The terminal UI's first frame", columns: []samples{all}}.print()
}

// firstFrame times a plan on a terminal until it has drawn its last line.
func (s site) firstFrame(ctx context.Context, m manifests) (time.Duration, error) {
	cmd := s.prepare(ctx, s.ours("plan", m))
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
	for chunk := make([]byte, 4096); !bytes.Contains(screen, []byte("quit")); {
		n, err := terminal.Read(chunk)
		if err != nil {
			return 0, fmt.Errorf("no frame was drawn: %w\n%s", err, screen)
		}
		screen = append(screen, chunk[:n]...)
	}
	return time.Since(start), nil
}
