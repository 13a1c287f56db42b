package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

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
	if o.stored() && (len(names) == 0 || o.manifest.selector.value != "") {
		return nil, fmt.Errorf("name the release whose revision is meant, as in %s diff web --from 7", o.name())
	}
	// A record lacks the CRDs of subcharts.
	o.offline.IncludeCRDs, o.offline.Lenient = !o.stored(), true
	var from, to plan.Side
	var fromErr, toErr error
	if o.to.kind == revisionSide { // The other side is rendered by its Helm.
		to, toErr = o.read(ctx, o.to, names, nil)
		from, fromErr = o.read(ctx, o.from, names, to.Releases)
	} else {
		from, fromErr = o.read(ctx, o.from, names, nil)
		to, toErr = o.read(ctx, o.to, names, from.Releases)
	}
	if errors.Is(fromErr, errNotInCommit) && errors.Is(toErr, errNotInCommit) {
		return nil, errors.Join(fromErr, toErr)
	}
	for _, err := range []error{fromErr, toErr} {
		if err != nil && !errors.Is(err, errNotInCommit) { // Such a side has no releases.
			return nil, err
		}
	}
	if err := o.checkChoice(names, from, to); err != nil {
		return nil, err
	}
	return plan.Comparison(from, to, o.acrossNamespaces(), &o.secrets), nil
}

// stored reports whether a side is read from the cluster.
func (o *diffOptions) stored() bool { return o.from.kind == revisionSide || o.to.kind == revisionSide }

// acrossNamespaces reports whether a release is the same one in another namespace.
func (o *diffOptions) acrossNamespaces() bool {
	return o.stored() || o.environmentOf(o.from) != o.environmentOf(o.to)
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

// environmentOf returns a side's own environment, or that of -e. Without either, a revision is
// looked for in the environment that it is compared with.
func (o *diffOptions) environmentOf(s side) string {
	chosen := o.manifest.settings.Environment
	switch {
	case s.kind == environmentSide:
		return s.name
	case s.kind == revisionSide && chosen == "" && o.from.kind == environmentSide:
		return o.from.name
	case s.kind == revisionSide && chosen == "" && o.to.kind == environmentSide:
		return o.to.name
	default:
		return chosen
	}
}

// read returns a side. other holds the releases of the other one, if that has been read.
func (o *diffOptions) read(
	ctx context.Context, s side, names []string, other []*plan.Snapshot,
) (read plan.Side, err error) {
	if ctx.Err() != nil {
		return read, errInterrupted
	}
	source := *o.manifest
	source.settings.Environment = o.environmentOf(s)
	defer func() { o.manifest.piped = source.piped }()
	switch read.Name = cmp.Or(s.text, "the files"); s.kind {
	case revisionSide:
		return o.readRevisions(ctx, &source, s.revision, names)
	case commitSide:
		read.Releases, err = o.renderCommit(ctx, &source, s.name, rendering{names, other, true})
	default:
		read.Releases, err = o.render(&source, rendering{names, other, false})
	}
	if s.kind == filesSide {
		return read, err
	}
	for _, snapshot := range read.Releases {
		if snapshot.Err != nil {
			snapshot.Err = fmt.Errorf("in %s: %w", s.text, snapshot.Err)
		}
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", s.text, err)
	}
	return read, err
}

func (o *diffOptions) readRevisions(
	ctx context.Context, source *manifestFlags, revision int, names []string,
) (plan.Side, error) {
	releases, err := source.find(names...)
	o.manifest.warned = source.warned
	if err != nil {
		return plan.Side{}, err
	}
	e, err := o.connectToRead(source.cluster())
	if err != nil {
		return plan.Side{}, err
	}
	return e.Side(ctx, manifest.Specs(releases), revision)
}
