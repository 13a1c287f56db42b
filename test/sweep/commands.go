package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

const (
	// hookTimeout ends the wait for a hook whose pod never runs.
	hookTimeout    = "1m"
	commandTimeout = 5 * time.Minute
)

// writeManifest asks of the plugin what runHelm asks of Helm.
func (t *trial) writeManifest() error {
	manifest, err := json.Marshal(map[string]any{"releases": []any{map[string]any{
		"name":        t.chart.name,
		"namespace":   t.namespace,
		"chart":       t.chart.dir,
		"valuesFiles": append([]string{}, t.chart.valuesFiles...),
		"wait":        false,
		"timeout":     hookTimeout,
	}}})
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(t.dir, "release.yaml"), manifest, 0o600)
}

func (t *trial) runHelm(ctx context.Context, args ...string) result {
	args = append(args, t.chart.name, t.chart.dir, "--namespace", t.namespace, "--timeout", hookTimeout)
	for _, file := range t.chart.valuesFiles {
		args = append(args, "--values", file)
	}
	return t.runProgram(ctx, t.helm, args)
}

func (t *trial) runPlugin(ctx context.Context, args ...string) result {
	return t.runProgram(ctx, t.plugin, append(args, "-o", "json"))
}

// runProgram runs a program that sees nothing of the user's, and no cache of another trial's.
func (t *trial) runProgram(ctx context.Context, program string, args []string) result {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = t.dir
	cmd.Env = []string{"HOME=" + t.dir, "KUBECONFIG=" + t.site.cluster.Kubeconfig}
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	return result{command: cmd.String(), stdout: stdout.Bytes(), stderr: stderr.Bytes(), err: err}
}

// A result is what a command printed, and how it ended.
type result struct {
	command        string
	stdout, stderr []byte
	err            error
}

// failure returns the exit status and the last words of a command that failed, and else nothing.
func (r result) failure() string {
	if r.err == nil {
		return ""
	}
	stderr := strings.TrimSpace(string(r.stderr))
	if i := strings.LastIndex(stderr, "Error: "); i >= 0 {
		stderr = stderr[i:]
	}
	return fmt.Sprintf("%v: %s", r.err, stderr)
}

// plan returns the plan of the one release, or nil if none was printed. An apply
// prints it as its first event.
func (r result) plan() *plan.Release {
	var first struct {
		plan.Plan
		OfApply *plan.Plan `json:"plan"`
	}
	if json.NewDecoder(bytes.NewReader(r.stdout)).Decode(&first) != nil {
		return nil
	}
	if first.OfApply != nil {
		first.Plan = *first.OfApply
	}
	if len(first.Releases) != 1 {
		return nil
	}
	return &first.Releases[0]
}
