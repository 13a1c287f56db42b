package engine

import (
	"fmt"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/release"

	helmrelease "helm.sh/helm/v3/pkg/release"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
)

// contents are the parsed objects of a revision. They are never modified.
type contents struct{ members, hooks []helm.Document }

func parseContents(parser helm.Parser, r *helmrelease.Release) (*contents, error) {
	var c contents
	var err error
	if c.members, err = parser.Parse(r.Manifest, "the manifest"); err != nil {
		return nil, err
	}
	for _, member := range c.members {
		if member.Name == "" {
			return nil, fmt.Errorf("%s: only a hook may have generateName in place of a name", member.Template)
		}
	}
	for _, hook := range r.Hooks {
		documents, err := parser.Parse(hook.Manifest, hook.Path)
		if err != nil {
			return nil, err
		}
		c.hooks = append(c.hooks, documents...)
	}
	return &c, nil
}

func (c *contents) all() []helm.Document { return slices.Concat(c.members, c.hooks) }

// teach tells secrets the data of the revision's Secrets.
func (c *contents) teach(secrets *mask.Set) {
	for _, document := range c.all() {
		if document.Is("", "Secret") {
			secrets.AddObject(document.Object)
		}
	}
}

// counterparts returns, for each document of base, its object in other or nil.
// Those whose names are generated are paired by template and kind.
func counterparts(base, other []helm.Document) []map[string]any {
	paired := make([]map[string]any, len(base))
	free := slices.Clone(other)
	for _, alike := range []func(a, b helm.Document) bool{
		func(a, b helm.Document) bool { return a.Ref == b.Ref },
		func(a, b helm.Document) bool { return a.Kind == b.Kind && a.Template == b.Template },
	} {
		for i, document := range base {
			if paired[i] != nil {
				continue
			}
			if n := slices.IndexFunc(free, func(d helm.Document) bool { return alike(document, d) }); n >= 0 {
				paired[i] = free[n].Object
				free = slices.Delete(free, n, n+1)
			}
		}
	}
	return paired
}

// differences holds changes by the object that they were found in.
type differences map[release.Ref][]diff.Change

// compare returns how the counterparts of base differ between two renders. An
// object that either lacks is left out.
func compare(base, first, second []helm.Document) differences {
	found := differences{}
	from, to := counterparts(base, first), counterparts(base, second)
	for i, document := range base {
		if from[i] == nil || to[i] == nil {
			continue
		}
		if changes := diff.Trees(from[i], to[i]); len(changes) > 0 {
			found[document.Ref] = append(found[document.Ref], changes...)
		}
	}
	return found
}

// sameShape reports whether every object of each side has a counterpart.
func sameShape(a, b []helm.Document) bool {
	return len(a) == len(b) && !slices.ContainsFunc(counterparts(a, b), func(object map[string]any) bool { return object == nil })
}
