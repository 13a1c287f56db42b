package helmfile

import (
	"slices"
)

// inOneCluster returns the releases of one context, and that context. It is the wanted one if any
// release names that, and else the one that the selected releases share.
func inOneCluster(releases []*Release, wanted, current string) (_ []*Release, context string, _ error) {
	active := slices.DeleteFunc(slices.Clone(releases), func(r *Release) bool { return !r.chosen() })
	named := slices.ContainsFunc(active, func(r *Release) bool { return r.context == wanted })
	// Else a run for each context would install those that name none in all of them.
	mayBeWanted := func(r *Release) bool { return r.context == wanted || r.context == "" && (!named || wanted == current) }
	if wanted != "" && slices.ContainsFunc(active, mayBeWanted) {
		return slices.DeleteFunc(releases, func(r *Release) bool { return !mayBeWanted(r) }), wanted, nil
	}
	if len(active) == 0 {
		return releases, "", nil
	}
	first := active[0]
	for _, r := range active {
		if r.context != first.context {
			return nil, "", r.contextAt.Errorf("release %s is for %s, and %s (%s) for %s. A run has one cluster; "+
				"choose it with --context, or choose its releases with -l",
				r.Name, contextName(r.context), first.Name, first.contextAt, contextName(first.context))
		}
	}
	return slices.DeleteFunc(releases, func(r *Release) bool { return r.context != first.context }), first.context, nil
}

func contextName(context string) string {
	if context == "" {
		return "the current context"
	}
	return "context " + context
}
