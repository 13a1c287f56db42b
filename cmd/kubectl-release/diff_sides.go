package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubectlrelease/kubectl-release/internal/git"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

type sideKind int

const (
	filesSide sideKind = iota
	revisionSide
	environmentSide
	commitSide
)

// A side is the value of --from or --to. The zero side is the files as they stand.
type side struct {
	kind sideKind
	// text is as it was written, and name is its environment or commit.
	text, name string
	// revision is 0 for the deployed one.
	revision int
}

func (s *side) String() string { return s.text }
func (*side) Type() string     { return "side" }

func (s *side) Set(text string) error {
	prefix, name, _ := strings.Cut(text, ":")
	revision, _ := strconv.Atoi(text)
	*s = side{text: text, name: name, revision: revision}
	switch {
	case revision > 0:
		s.kind = revisionSide
	case prefix == "env" && name != "":
		s.kind = environmentSide
	case prefix == "git" && name != "":
		s.kind = commitSide
	default:
		return errors.New("write a revision such as 7, an environment as env:prod, or a commit as git:origin/main")
	}
	return nil
}

// sides completes a side.
func (f *manifestFlags) sides(ctx context.Context, args []string) []cobra.Completion {
	sides := f.revisions(ctx, args)
	for _, environment := range f.environments(ctx, args) {
		sides = append(sides, "env:"+environment)
	}
	return append(sides, "git:HEAD")
}

// compare reads both sides, and returns how they differ.
func (o *diffOptions) compare(ctx context.Context, names []string) (*plan.Plan, error) {
	stored := o.from.kind == revisionSide || o.to.kind == revisionSide
	if stored && (len(names) == 0 || o.manifest.selector.value != "") {
		return nil, fmt.Errorf("name the release whose revision is meant, as in %s diff web --from 7", o.name())
	}
	// A record lacks the CRDs of subcharts.
	o.offline.IncludeCRDs, o.offline.Lenient = !stored, true
	from, fromErr := o.read(ctx, o.from, names)
	to, toErr := o.read(ctx, o.to, names)
	if fromErr != nil || toErr != nil {
		return nil, cmp.Or(fromErr, toErr)
	}
	if err := o.checkChoice(names, from, to); err != nil {
		return nil, err
	}
	acrossNamespaces := stored || o.environmentOf(o.from) != o.environmentOf(o.to)
	return plan.Comparison(from, to, acrossNamespaces, &o.secrets), nil
}

// checkChoice refuses a name or a selector that neither side has a release for.
func (o *diffOptions) checkChoice(names []string, from, to plan.Side) error {
	all := slices.Concat(from.Releases, to.Releases)
	for _, name := range names {
		if !slices.ContainsFunc(all, func(s *plan.Snapshot) bool { return s.Name == name || s.ID.String() == name }) {
			return fmt.Errorf("neither %s nor %s has a release %q", from.Name, to.Name, name)
		}
	}
	if selector := o.manifest.selector.value; len(all) == 0 && selector != "" {
		return fmt.Errorf("no release of %s or %s has labels that match %q", from.Name, to.Name, selector)
	}
	return nil
}

func (o *diffOptions) environmentOf(s side) string {
	if s.kind == environmentSide {
		return s.name
	}
	return o.manifest.settings.Environment
}

func (o *diffOptions) read(ctx context.Context, s side, names []string) (read plan.Side, err error) {
	source := *o.manifest
	source.settings.Environment = o.environmentOf(s)
	switch read.Name = cmp.Or(s.text, "the files"); s.kind {
	case revisionSide:
		return o.readRevisions(ctx, s.revision, names)
	case commitSide:
		read.Releases, err = o.renderCommit(ctx, &source, s.name, names)
	default:
		read.Releases, err = o.render(&source, names, false)
		o.manifest.piped = source.piped
	}
	if err != nil && s.kind != filesSide {
		err = fmt.Errorf("%s: %w", s.text, err)
	}
	return read, err
}

func (o *diffOptions) readRevisions(ctx context.Context, revision int, names []string) (plan.Side, error) {
	releases, err := o.manifest.find(names...)
	if err != nil {
		return plan.Side{}, err
	}
	e, err := o.connectToRead(o.manifest.cluster())
	if err != nil {
		return plan.Side{}, err
	}
	return e.Side(ctx, manifest.IDs(releases), revision)
}

// render renders the chosen releases that a manifest has. The other side may have the rest.
func (o *diffOptions) render(source *manifestFlags, names []string, ofCommit bool) ([]*plan.Snapshot, error) {
	var leftOut []string
	source.settings.Isolate = true
	source.settings.OnLeftOut = func(what string) { leftOut = append(leftOut, what) }
	m, err := source.parse(source.settings)
	if err != nil {
		return nil, err
	}
	offline := *o.offline
	if offline.Charts, err = source.charts(); err != nil {
		return nil, err
	}
	releases, err := m.Matching(names, source.selector.value)
	specs := manifest.Specs(releases)
	for i := range specs {
		// The dependencies that lie in the work tree may be of other versions than the commit's.
		specs[i].DependencyUpdate = specs[i].DependencyUpdate || ofCommit && specs[i].Chart.Path != ""
	}
	snapshots := offline.Snapshots(specs)
	for _, s := range snapshots {
		s.LeftOut = append(s.LeftOut, leftOut...)
	}
	return snapshots, err
}

// renderCommit renders the manifest as a commit has it. If that lacks the manifest or
// the environment, it has no releases.
func (o *diffOptions) renderCommit(
	ctx context.Context, source *manifestFlags, commit string, names []string,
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
	defer checkout.Remove()
	defer context.AfterFunc(ctx, func() { _ = checkout.Remove() })() // That also ends a long render.

	if source.files, err = filesIn(checkout, source.named()); err != nil || source.files == nil {
		return nil, err
	}
	for i, path := range slices.Clone(source.settings.VarFiles) {
		if copied, _ := filesIn(checkout, []string{path}); copied != nil { // Another is the same for both sides.
			source.settings.VarFiles = slices.Replace(slices.Clone(source.settings.VarFiles), i, i+1, copied...)
		}
	}
	if source.lacksEnvironment() {
		return nil, nil
	}
	snapshots, err := o.render(source, names, true)
	// People know the files by their own names.
	here, _ := checkout.Path(".")
	rename := strings.NewReplacer(
		here+string(filepath.Separator), "", checkout.Root+string(filepath.Separator), commit+":").Replace
	for _, s := range snapshots {
		renameFiles(s, rename)
	}
	if err != nil {
		return nil, errors.New(rename(err.Error()))
	}
	return snapshots, context.Cause(ctx)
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
		s.Err = errors.New("in the commit: " + rename(s.Err.Error()))
	}
}
