package main

import (
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/tui"
)

// drafts keeps edited values in memory, so that neither a typing error nor a declined plan loses them.
// On disk there is at most one, and only while the editor runs.
type drafts struct {
	mu sync.Mutex
	// kept holds the last edit of each release.
	kept map[release.ID]edit
	// dir holds the file that is being edited, and whatever the editor puts beside it.
	dir string
}

// An edit is values as YAML, and the chart that the user named for them, if any.
type edit struct {
	text  string
	chart string
	// of is the revision whose values it began with.
	of int
	// run is the last one that planned it, or nil.
	run tui.Run
}

// recall returns a release's last edit, unless that has been applied.
func (d *drafts) recall(id release.ID) edit {
	d.mu.Lock()
	defer d.mu.Unlock()
	e := d.kept[id]
	if e.run != nil && len(e.run.Result().Outcome.In(plan.Applied)) > 0 {
		return edit{chart: e.chart}
	}
	return e
}

func (d *drafts) remember(id release.ID, e edit) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.kept == nil {
		d.kept = map[release.ID]edit{}
	}
	d.kept[id] = e
}

func (d *drafts) writeFile(name, text string) (path string, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.dir, err = os.MkdirTemp("", "kubectl-release-values-"); err != nil {
		return "", err
	}
	path = filepath.Join(d.dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		return "", errors.Join(err, os.RemoveAll(d.dir))
	}
	return path, nil
}

func (d *drafts) removeFile() {
	d.mu.Lock()
	defer d.mu.Unlock()
	_ = os.RemoveAll(d.dir) // It is ours, and "" is nothing to remove.
	d.dir = ""
}
