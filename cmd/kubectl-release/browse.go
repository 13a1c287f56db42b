package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/report"
	"github.com/kubectlrelease/kubectl-release/internal/source"
	"github.com/kubectlrelease/kubectl-release/internal/tui"
)

type browseOptions struct {
	*manifestFlags
	everywhere bool
}

func newBrowseCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:        "browse",
		SuggestFor: []string{"ui", "watch"},
		Short:      "Browse the live releases, and act on them",
		Long: `List the live releases with their health, and keep the list current. Read a release's
values, objects, drift, notes and history. Revert, test, repair or uninstall it, or
edit its values: each opens a plan. ? lists the keys.

On a terminal, this is also what no command does. It begins with the context's
namespace, or with all if that has no releases.`,
		Example: a.examples("browse", "browse -A", "browse -n shop -e prod"),
		Args:    cobra.NoArgs,
	}
	cmd.RunE = runs(newBrowseOptions(a, cmd).run)
	return cmd
}

func newBrowseOptions(a *app, cmd *cobra.Command) *browseOptions {
	o := &browseOptions{manifestFlags: newManifestFlags(a, cmd)}
	cmd.Flags().BoolVarP(&o.everywhere, "all-namespaces", "A", false, "Browse all releases of the cluster")
	return o
}

func (o *browseOptions) run(ctx context.Context, _ []string) error {
	if !o.canShowUI() || o.debug {
		return fmt.Errorf("browsing needs a terminal, and no --debug; %s status prints the releases", o.name())
	}
	files := o.source()
	var unread error
	if files.NoPrograms = !files.Asked(); files.Present() {
		o.loaded, unread = files.Load(source.Mode{NamesOnly: true})
	}
	if unread != nil && files.Asked() { // One that merely lies here must not stand in the way.
		return unread
	}
	e, err := o.connectToRead(o.cluster())
	if err != nil {
		return err
	}
	if err := e.Cluster().Contact(ctx); err != nil { // A login may need the terminal.
		return err
	}
	cluster := &browsedCluster{engine: e, manifest: o.manifestFlags, listed: o.loaded, hasManifest: files.Present()}
	defer context.AfterFunc(ctx, cluster.edits.RemoveFile)() // The editor may still have the terminal.
	defer cluster.edits.RemoveFile()
	browser := tui.NewBrowser(cluster, tui.Scope{
		Namespace:  o.cluster().namespace(),
		Everywhere: o.everywhere,
		Chosen:     o.everywhere || *o.kube.Namespace != "",
	})
	if unread != nil {
		browser.SetManifestError(files.Label(), o.secrets.Error(unread))
	}
	o.mayWrite.Store(true)
	title := append([]string{o.name(), e.Cluster().Context}, o.loaded.Title()...)
	interrupted, err := tui.Show(ctx, o.uiOptions(title), browser)

	// What was done stays in the scrollback. A failure has been seen, and is not the command's.
	outcome := browser.Outcome()
	_ = o.stdout().Rows(report.Outcome(outcome))
	o.warnOfUnwritten(browser.Unwritten())
	err = errors.Join(err, e.CleanUp(ctx, func(event plan.Event) { _ = o.stderr().Rows(report.Event(event)) }))
	cutShort := func(e plan.Event) bool { return !e.Stage.Final() || e.Stage == plan.Interrupted }
	switch {
	case slices.ContainsFunc(outcome, cutShort):
		return outcomeError(outcome, true)
	case interrupted:
		return &exitError{code: exitInterrupted}
	default:
		return err
	}
}
