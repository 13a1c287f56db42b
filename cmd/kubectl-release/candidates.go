package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubectlrelease/kubectl-release/internal/engine"
	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/report"
	"github.com/kubectlrelease/kubectl-release/internal/source"
)

// candidates lists what may be typed, given the arguments so far. What goes wrong
// only makes the list shorter: the command will report it.
type candidates func(ctx context.Context, args []string) []cobra.Completion

// completionTimeout is how long a key press may wait for the cluster.
const completionTimeout = 3 * time.Second

// complete leaves out the arguments that are there already.
func (list candidates) complete(
	cmd *cobra.Command, args []string, typed string,
) ([]cobra.Completion, cobra.ShellCompDirective) {
	offered, directive := list.completeValue(cmd, args, typed)
	return slices.DeleteFunc(offered, func(c cobra.Completion) bool { return slices.Contains(args, c) }), directive
}

func (list candidates) completeValue(
	cmd *cobra.Command, args []string, typed string,
) ([]cobra.Completion, cobra.ShellCompDirective) {
	const directive = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
	defer cancel()
	all, _ := parallel.Await(ctx, func() ([]cobra.Completion, error) { return list(ctx, args), nil })
	return slices.DeleteFunc(all, func(c cobra.Completion) bool {
		word, _, _ := strings.Cut(c, "\t")
		return !strings.HasPrefix(word, typed) || report.Inert(word) != word
	}), directive
}

// first offers nothing once there is an argument.
func (list candidates) first() candidates {
	return func(ctx context.Context, args []string) []cobra.Completion {
		if len(args) > 0 {
			return nil
		}
		return list(ctx, args)
	}
}

func completeFlag(cmd *cobra.Command, name string, list candidates) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, list.completeValue))
}

// completeChoices completes a command's flags that take one of a few words.
func completeChoices(cmd *cobra.Command) {
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if limited, ok := flag.Value.(interface{ words() []string }); ok {
			completeFlag(cmd, flag.Name, func(context.Context, []string) []cobra.Completion {
				return slices.Clone(limited.words())
			})
		}
	})
}

// peek returns a source that runs no program, for a reading that the user did not ask for.
func (f *manifestFlags) peek() source.Source {
	s := f.source()
	s.NoPrograms = true
	return s
}

func (f *manifestFlags) listedReleases(context.Context, []string) []cobra.Completion {
	m, _ := f.peek().Load(source.Mode{NamesOnly: true})
	var names []cobra.Completion
	for _, r := range m.Releases {
		if _, err := m.Find(r.Name); err == nil {
			names = append(names, r.Name)
		} else { // Two namespaces have it.
			names = append(names, r.ID().String())
		}
	}
	return names
}

// knownReleases are the manifest's, or without one those of the namespace.
func (f *manifestFlags) knownReleases(ctx context.Context, args []string) []cobra.Completion {
	if f.source().Present() {
		return f.listedReleases(ctx, args)
	}
	return f.installedReleases(ctx, args)
}

func (f *manifestFlags) environments(context.Context, []string) []cobra.Completion {
	names, _, _ := f.peek().Environments()
	return names
}

// revisions are those of the named release before its newest, newest first.
func (f *manifestFlags) revisions(ctx context.Context, args []string) []cobra.Completion {
	if len(args) == 0 {
		return nil
	}
	listing, err := f.peek().LoadIfPresent()
	if err != nil {
		return nil
	}
	releases, err := listing.Named(args[:1])
	if err != nil {
		return nil
	}
	history := ask(f.app, f.kube.in(listing.Context), func(e *engine.Engine) ([]plan.Record, error) {
		return e.History(ctx, releases[0].ID())
	})
	var revisions []cobra.Completion
	for _, r := range slices.Backward(history[:max(len(history)-1, 0)]) {
		description := report.Plain.Of(fmt.Sprintf("%s %s, %s", r.Chart, r.Version, r.Status))
		revisions = append(revisions, cobra.CompletionWithDesc(strconv.Itoa(r.Revision), description.Text))
	}
	return revisions
}

func (a *app) installedReleases(ctx context.Context, _ []string) []cobra.Completion {
	var names []cobra.Completion
	installed := func(e *engine.Engine) ([]release.ID, error) { return e.Installed(ctx, a.kube.namespace()) }
	for _, id := range ask(a, a.kube, installed) {
		names = append(names, id.Name)
	}
	return names
}

func (a *app) namespaces(ctx context.Context, _ []string) []cobra.Completion {
	return ask(a, a.kube, func(e *engine.Engine) ([]string, error) { return e.Namespaces(ctx) })
}

func (a *app) contexts(context.Context, []string) []cobra.Completion {
	raw, _ := a.kube.ToRawKubeConfigLoader().RawConfig()
	return slices.Sorted(maps.Keys(raw.Contexts))
}

// ask returns the cluster's answer to a question, or nothing.
func ask[T any](a *app, cluster *kubeFlags, question func(*engine.Engine) ([]T, error)) []T {
	e, err := a.connectToRead(cluster)
	if err != nil {
		return nil
	}
	answer, _ := question(e)
	return answer
}
