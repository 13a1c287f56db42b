package main

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/kubectlrelease/kubectl-release/internal/engine"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

func newStatusCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:        "status [NAME...]",
		SuggestFor: []string{"list", "ls"},
		Short:      "Show the revision and state of releases",
		Long: `Show the revision, state, chart and age of the manifest's releases. Without a
manifest, show those of the namespace.`,
		Example: a.examples("status", "status --all-namespaces -o json"),
	}
	flags := cmd.Flags()
	source, output := newManifestFlags(a, flags), newChoiceFlag("text", "json", "yaml")
	source.registerSelector(flags)
	flags.VarP(&output, "output", "o", "Print in this format")
	everywhere := flags.BoolP("all-namespaces", "A", false, "Show all releases of the cluster")

	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		e, ids, err := a.releasesToShow(cmd.Context(), source, names, *everywhere)
		if err != nil {
			return err
		}
		revisions, err := e.Status(cmd.Context(), ids)
		if err != nil {
			return err
		}
		if output.value != "text" {
			return a.printData(output.value, revisions)
		}
		rows := [][]string{{"NAMESPACE", "NAME", "REVISION", "STATUS", "CHART", "APP VERSION", "AGE"}}
		for _, r := range revisions {
			rows = append(rows, []string{r.Namespace, r.Name, revisionCell(r), r.Status, chartCell(r), r.AppVersion, ageCell(r)})
		}
		return a.stdout().Table(rows)
	}
	return cmd
}

func (a *app) releasesToShow(ctx context.Context, source *manifestFlags, names []string, everywhere bool) (*engine.Engine, []plan.ID, error) {
	if source.selector != "" && (everywhere || !source.present()) || everywhere && len(names) > 0 {
		return nil, nil, errors.New("-l chooses among a manifest's releases, and --all-namespaces takes neither it nor names")
	}
	var releases []manifest.Release
	var err error
	listed := len(names) > 0 || source.present() && !everywhere
	if len(names) > 0 && source.selector == "" || !listed {
		releases, err = source.find(names...)
	} else {
		releases, err = source.selected(names)
	}
	if err != nil {
		return nil, nil, err
	}
	e, err := a.connect(helmDriver(), defaultConcurrency)
	if err != nil {
		return nil, nil, err
	}
	if !listed {
		ids, err := e.Installed(ctx, a.kube.namespaceOrAll(everywhere))
		return e, ids, err
	}
	ids := make([]plan.ID, len(releases))
	for i := range releases {
		ids[i] = releases[i].ID()
	}
	return e, ids, nil
}

func revisionCell(r plan.Record) string {
	if r.Revision == 0 {
		return ""
	}
	return strconv.Itoa(r.Revision)
}

func chartCell(r plan.Record) string { return strings.TrimSpace(r.Chart + " " + r.Version) }

func ageCell(r plan.Record) string {
	if r.Updated.IsZero() {
		return ""
	}
	return duration.HumanDuration(time.Since(r.Updated))
}
