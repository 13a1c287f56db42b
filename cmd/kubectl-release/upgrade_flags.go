package main

import (
	"cmp"
	"os"
	"strconv"
	"time"

	"github.com/spf13/pflag"

	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/values"
)

// helmFlags are those of helm upgrade, in Helm 3 and in Helm 4.
type helmFlags struct {
	*app
	flags     *pflag.FlagSet
	options   release.Options
	oneOff    release.OneOff
	hideNotes bool
	labels    map[string]string
	values    values.Flags

	reset, reuse, resetThenReuse bool
	skipCRDs, hideSecret         bool
	forceConflicts               bool
	wait, dryRun                 switchFlag
	serverSide                   choiceFlag
	dialect, crds, onImmutable   choiceFlag

	repository         release.Repository
	username, password string
	cacheDir           string

	// readOnce holds the content of pipes and addresses, for when the plan is made again.
	readOnce map[string][]byte
}

func newHelmFlags(a *app, flags *pflag.FlagSet) *helmFlags {
	f := &helmFlags{app: a, flags: flags, options: release.DefaultOptions(), readOnce: map[string][]byte{}}
	f.values.Read = f.read
	f.registerValues(flags)
	f.registerChart(flags)
	f.registerApply(flags)

	// Helm's older spellings and its global flags would bury the others in the help.
	rare := pflag.NewFlagSet("", pflag.ContinueOnError)
	f.registerRare(rare)
	rare.VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
	flags.AddFlagSet(rare)
	return f
}

func (f *helmFlags) registerValues(flags *pflag.FlagSet) {
	v := &f.values
	flags.StringSliceVarP(&v.Files, "values", "f", nil, "A values file, its URL, or - for standard input; repeatable")
	flags.StringArrayVar(&v.Set, "set", nil, "Set values, as KEY=VALUE; repeatable")
	flags.StringArrayVar(&v.SetString, "set-string", nil, "The same, as strings")
	flags.StringArrayVar(&v.SetJSON, "set-json", nil, "The same, as JSON")
	flags.StringArrayVar(&v.SetFile, "set-file", nil, "The same, from files")
	flags.StringArrayVar(&v.SetLiteral, "set-literal", nil, "Set one string, in which nothing is syntax")
	flags.BoolVar(&f.reset, "reset-values", false, "Drop the deployed values, even if none are given")
	flags.BoolVar(&f.reuse, "reuse-values", false, "Keep the deployed values, and the old chart's defaults")
	flags.BoolVar(&f.resetThenReuse, "reset-then-reuse-values", false,
		"Keep the deployed values, on the new chart's defaults")
}

func (f *helmFlags) registerChart(flags *pflag.FlagSet) {
	o, r := &f.options, &f.repository
	flags.StringVar(&o.Version, "version", "", "The chart's version, or a range (default: the newest)")
	flags.BoolVar(&o.Devel, "devel", false, "Without --version, take pre-releases too")
	flags.BoolVar(&o.DependencyUpdate, "dependency-update", false, "Fetch the dependencies that the chart lacks")
	flags.BoolVar(&o.Verify, "verify", false, "Refuse a chart whose provenance the keyring does not vouch for")
	flags.StringVar((*string)(&o.Keyring), "keyring", "", "The public keys for --verify (default ~/.gnupg/pubring.gpg)")
	flags.StringVar(&r.URL, "repo", "", "The URL of the chart's repository")
	flags.StringVar(&f.username, "username", "", "The user's name at the repository")
	flags.StringVar(&f.password, "password", "", "The user's password there")
	flags.BoolVar(&r.PassCredentials, "pass-credentials", false, "Send those to other hosts that the index names, too")
	flags.StringVar((*string)(&r.CAFile), "ca-file", "", "Certificates to trust the repository by")
	flags.StringVar((*string)(&r.CertFile), "cert-file", "", "A client certificate for the repository")
	flags.StringVar((*string)(&r.KeyFile), "key-file", "", "Its key")
	flags.BoolVar(&r.InsecureSkipTLSVerify, "insecure-skip-tls-verify", false, "Do not check the repository's certificate")
	flags.BoolVar(&r.PlainHTTP, "plain-http", false, "Reach a registry without TLS")

	flags.BoolVar(&o.SkipSchemaValidation, "skip-schema-validation", false, "Do not check values against the schema")
	flags.BoolVar(&o.EnableDNS, "enable-dns", false, "Let templates call getHostByName")
	flags.BoolVar(&o.RenderSubchartNotes, "render-subchart-notes", false, "Add the notes of subcharts to the chart's")
	flags.StringVar(&o.PostRenderer.Command, "post-renderer", "", "A program that rewrites the rendered objects")
	flags.StringArrayVar(&o.PostRenderer.Args, "post-renderer-args", nil, "An argument for it; repeatable")
	f.dialect = newChoiceFlag("auto", "3", "4")
	flags.Var(&f.dialect, "helm", "Which Helm's way of rendering to use; auto is the deployed revision's, or 3")
}

func (f *helmFlags) registerApply(flags *pflag.FlagSet) {
	o := &f.options
	flags.BoolVarP(&f.oneOff.Install, "install", "i", false, "Install the release if it is not there")
	flags.BoolVar(&o.CreateNamespace, "create-namespace", false, "With --install, create the namespace if it is absent")
	f.dryRun = switchFlag{newChoiceFlag("none", "client", "server")}
	flags.VarPF(&f.dryRun, "dry-run", "", "Print the plan and stop").NoOptDefVal = "client"
	f.wait = switchFlag{newChoiceFlag("hookOnly", "watcher", "legacy")}
	flags.VarPF(&f.wait, "wait", "", "Wait until the objects are ready").NoOptDefVal = "watcher"
	flags.BoolVar(&o.WaitForJobs, "wait-for-jobs", false, "With --wait, also wait until Jobs have finished")
	flags.Func("timeout", "The `duration` that each hook and the wait may take (default 5m)", f.setTimeout)
	flags.BoolVar(&o.Atomic, "rollback-on-failure", false, "Go back if it fails. Implies --wait. Helm 3's --atomic")
	flags.BoolVar(&o.CleanupOnFail, "cleanup-on-fail", false, "Delete the objects that a failed upgrade created")
	flags.BoolVar(&o.ForceReplace, "force-replace", false, "Overwrite changed objects whole. Helm 3's --force")
	flags.BoolVar(&o.NoHooks, "no-hooks", false, "Run no hooks")
	flags.BoolVar(&o.TakeOwnership, "take-ownership", false, "Adopt objects that exist and are not the release's")
	flags.BoolVar(&o.DisableOpenAPIValidation, "disable-openapi-validation", false,
		"Do not report fields that the server does not know")
	flags.BoolVar(&f.skipCRDs, "skip-crds", false, "Leave the chart's crds folder out")
	f.crds = newChoiceFlag(string(release.CRDsCreate), string(release.CRDsUpdate))
	flags.Var(&f.crds, "crds", "Create the missing CRDs of that folder, or also update the others")
	f.onImmutable = newChoiceFlag(string(release.ImmutableBlock), string(release.ImmutableRecreate))
	flags.Var(&f.onImmutable, "on-immutable", "What to do with an object whose immutable field changes")
	flags.BoolVar(&o.Test, "test", false, "Run the chart's tests afterwards. If one fails, so does the upgrade")

	if most, err := strconv.Atoi(os.Getenv("HELM_MAX_HISTORY")); err == nil {
		o.MaxHistory = most
	}
	flags.IntVar(&o.MaxHistory, "history-max", o.MaxHistory, "How many revisions to keep; 0 keeps all")
	flags.StringVar(&o.Description, "description", "", "The description of the new revision")
	flags.StringToStringVarP(&f.labels, "labels", "l", nil, "Labels for the release's record; null removes one")
	flags.BoolVar(&f.hideNotes, "hide-notes", false, "Do not show the chart's notes")
}

func (f *helmFlags) registerRare(flags *pflag.FlagSet) {
	flags.BoolVar(&f.options.Atomic, "atomic", false, "")
	flags.BoolVar(&f.options.ForceReplace, "force", false, "")
	flags.BoolVar(&f.options.RecreatePods, "recreate-pods", false, "")
	flags.BoolVar(&f.repository.PassCredentials, "pass-credentials-all", false, "")
	flags.BoolVar(&f.hideSecret, "hide-secret", false, "")
	flags.BoolVar(&f.forceConflicts, "force-conflicts", false, "")
	f.serverSide = newChoiceFlag("auto", "false", "true")
	flags.Var(&f.serverSide, "server-side", "")

	f.kube.registerHelmNames(flags)
	flags.Var(&f.color, "colour", "")
	flags.StringVar(&f.cacheDir, "repository-cache", "", "")
	flags.StringVar(&f.cacheDir, "content-cache", "", "")
	// As variables they reach downloader plugins too.
	flags.Func("repository-config", "", func(path string) error { return os.Setenv("HELM_REPOSITORY_CONFIG", path) })
	flags.Func("registry-config", "", func(path string) error { return os.Setenv("HELM_REGISTRY_CONFIG", path) })
}

// A switchFlag is a choice whose first word is off. It takes a boolean too, as it once was in Helm.
type switchFlag struct{ choiceFlag }

func (f *switchFlag) Set(value string) error {
	if on, err := strconv.ParseBool(cmp.Or(value, "false")); on {
		value = f.choices[1]
	} else if err == nil {
		value = f.choices[0]
	}
	return f.choiceFlag.Set(value)
}

func (f *switchFlag) on() bool { return f.value != f.choices[0] }

// setTimeout takes 0 as Helm 3's hooks do, for no limit.
func (f *helmFlags) setTimeout(text string) error {
	if limit, err := time.ParseDuration(text); err == nil && limit == 0 {
		f.options.Timeout = release.Duration(365 * 24 * time.Hour)
		return nil
	}
	return f.options.Timeout.UnmarshalText([]byte(text))
}
