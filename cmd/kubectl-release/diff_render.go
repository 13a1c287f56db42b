package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
	"github.com/kubectlrelease/kubectl-release/internal/git"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

// A rendering says what to render of a side's manifest.
type rendering struct {
	names []string
	// other holds the releases of the other side, if that has been read.
	other    []*plan.Snapshot
	ofCommit bool
}

// render renders the chosen releases that a manifest has. The other side may have the rest.
func (o *diffOptions) render(source *manifestFlags, r rendering) ([]*plan.Snapshot, error) {
	var leftOut []string
	source.settings.Isolate, source.settings.Comparing = true, true
	source.settings.OnLeftOut = func(what string) { leftOut = append(leftOut, what) }
	m, err := source.parse(source.settings)
	o.manifest.warned = source.warned
	if err != nil {
		return nil, err
	}
	offline := *o.offline
	offline.Charts, err = source.charts()
	if err == nil && r.ofCommit { // It may fetch subcharts that its lock never had to list. This is not saved.
		offline.Charts.Lock, err = charts.UpdateLock(filepath.Join(source.dir(), lockFile), true)
	}
	if err != nil {
		return nil, err
	}
	names := slices.Clone(r.names)
	for i, name := range names {
		if found, _ := m.Matching([]string{name}, ""); len(found) == 0 && o.acrossNamespaces() {
			names[i] = path.Base(name) // Its namespace is that of the other side.
		}
	}
	releases, err := m.Matching(names, source.selector.value)
	specs := manifest.Specs(releases)
	for i, spec := range specs {
		// The dependencies that lie in the work tree may be of other versions than the commit's.
		specs[i].DependencyUpdate = spec.DependencyUpdate || r.ofCommit && spec.Chart.Path != ""
		for _, stored := range r.other {
			if stored.Number > 0 && stored.Name == spec.Name { // As an apply would.
				specs[i].Helm = cmp.Or(spec.Helm, stored.Helm)
			}
		}
	}
	snapshots := offline.Snapshots(specs)
	for _, s := range snapshots {
		s.LeftOut = append(s.LeftOut, leftOut...)
	}
	return snapshots, err
}

// errNotInCommit says that a commit lacks the manifest or the environment.
var errNotInCommit = errors.New("the commit has no")

// renderCommit renders the manifest as a commit has it.
func (o *diffOptions) renderCommit(
	ctx context.Context, source *manifestFlags, commit string, r rendering,
) ([]*plan.Snapshot, error) {
	if slices.Contains(source.files, "-") {
		return nil, errors.New("a manifest on standard input is in no commit; name its file")
	}
	o.mayWrite.Store(true) // The copy must be removed.
	defer o.mayWrite.Store(false)
	checkout, err := git.CheckOut(ctx, source.dir(), commit)
	if err != nil {
		return nil, err
	}
	defer func() { _ = checkout.Remove() }() // The comparison is worth more than that error.

	// A signal does not wait for a render, which may be waiting for a chart.
	var snapshots []*plan.Snapshot
	ended, copied := make(chan error, 1), *source
	go func() {
		var err error
		snapshots, err = o.renderCopy(checkout, &copied, r)
		ended <- err
	}()
	select {
	case err := <-ended:
		return snapshots, err
	case <-ctx.Done():
		return nil, errInterrupted
	}
}

func (o *diffOptions) renderCopy(checkout *git.Checkout, source *manifestFlags, r rendering) ([]*plan.Snapshot, error) {
	named := source.named()
	var err error
	if source.files, err = filesIn(checkout, named); err != nil {
		return nil, err
	}
	if source.files == nil {
		return nil, fmt.Errorf("%w %s", errNotInCommit, strings.Join(named, " or "))
	}
	for _, paths := range []*[]string{&source.settings.VarFiles, &source.forHelmfile.settings.StateFiles} {
		*paths = slices.Clone(*paths)
		for i, path := range *paths {
			if copied, _ := filesIn(checkout, []string{path}); copied != nil { // Another is the same for both sides.
				(*paths)[i] = copied[0]
			}
		}
	}
	if source.lacksEnvironment() {
		return nil, fmt.Errorf("%w environment %s", errNotInCommit, source.settings.Environment)
	}
	snapshots, err := o.render(source, r)
	rename := func(text string) string { return checkout.Rename(text, filepath.IsAbs(named[0])) }
	if err != nil {
		return nil, errors.New(rename(err.Error()))
	}
	for _, s := range snapshots {
		renameFiles(s, rename)
	}
	return snapshots, nil
}

// filesIn returns where a checkout has those of some files that it has.
func filesIn(checkout *git.Checkout, paths []string) (found []string, _ error) {
	for _, path := range paths {
		copied, err := checkout.Path(path)
		if err != nil {
			return nil, err
		}
		if _, err := os.Stat(copied); err == nil {
			found = append(found, copied)
		}
	}
	return found, nil
}

func renameFiles(s *plan.Snapshot, rename func(string) string) {
	for i, source := range s.Sources {
		s.Sources[i].Place = rename(source.Place)
	}
	for i, what := range s.LeftOut {
		s.LeftOut[i] = rename(what)
	}
	if s.Err != nil {
		s.Err = errors.New(rename(s.Err.Error()))
	}
}
