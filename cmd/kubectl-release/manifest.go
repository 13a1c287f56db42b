package main

import (
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubectlrelease/kubectl-release/internal/source"
)

// manifestFlags say which manifest to read, and which of its releases to take.
type manifestFlags struct {
	*app
	// given holds all flags but -l.
	given    source.Source
	selector lastFlag

	// loaded is what was last loaded, or empty.
	loaded source.Listing
	warned []string
}

func newManifestFlags(a *app, cmd *cobra.Command) *manifestFlags {
	f, flags := &manifestFlags{app: a, loaded: source.Source{}.Empty()}, cmd.Flags()
	flags.StringArrayVarP(&f.given.Files, "filename", "f", nil,
		`The manifest or helmfile, a folder, or - for standard input; repeatable (default "`+source.DefaultFile+`")`)
	flags.StringVarP(&f.given.Environment, "environment", "e", "", "The manifest's environment to use")
	flags.StringArrayVar(&f.given.Vars, "var", nil, "Set a variable, as NAME=VALUE; repeatable")
	flags.StringArrayVar(&f.given.VarFiles, "var-file", nil, "Set variables from a YAML file; repeatable")
	state := &f.given.State
	flags.StringArrayVar(&state.Set, "state-values-set", nil, "Set a helmfile's state values; repeatable")
	flags.StringArrayVar(&state.SetString, "state-values-set-string", nil, "Set a helmfile's state values as strings")
	flags.StringArrayVar(&state.Files, "state-values-file", nil, "Read a helmfile's state values from a YAML file")
	completeFlag(cmd, "environment", f.environments)
	return f
}

func (f *manifestFlags) registerSelector(flags *pflag.FlagSet) {
	flags.VarP(&f.selector, "selector", "l", "Take the releases whose labels match, as in tier=front or name!=db")
}

// registerValues adds the flags of the commands that render charts.
func (f *manifestFlags) registerValues(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.given.ValuesFiles, "values", nil, "Add a values file to the one chosen release; repeatable")
	flags.StringArrayVar(&f.given.Set, "set", nil, "Set values of the one chosen release, as with Helm; repeatable")
	flags.StringArrayVar(&f.given.SetString, "set-string", nil, "The same, as strings")
	flags.BoolVar(&f.given.Latest, "latest", false, "Move to the newest chart version within each range")
	flags.BoolVar(&f.given.Prepare, "prepare", false, "Run a helmfile's prepare hooks first, which may write")
}

// source returns what the flags say.
func (f *manifestFlags) source() source.Source {
	s := f.given
	s.Selector, s.EarlierSelectors = f.selector.value, f.selector.dropped
	s.Host = source.Host{
		Command: f.name(), Stdin: f.piped, Warn: f.warnOnce, Secrets: &f.secrets,
		Namespace: *f.kube.Namespace, Context: *f.kube.Context,
		CurrentContext: f.kube.currentContext, CheckContext: f.kube.checkContext,
		DefaultNamespace: func(context string) string { return f.kube.in(context).namespace() },
	}
	return s
}

// cluster returns the flags of the cluster that the command line and the last loaded manifest choose.
func (f *manifestFlags) cluster() *kubeFlags { return f.kube.in(f.loaded.Context) }

// warnOnce keeps planning again from writing over the terminal UI.
func (f *manifestFlags) warnOnce(warning string) {
	if !slices.Contains(f.warned, warning) {
		f.warned = append(f.warned, warning)
		f.warn("%s", warning)
	}
}
