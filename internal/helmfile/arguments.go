package helmfile

import (
	"fmt"
	"io"
	"maps"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/values"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// argumentValues are those that Helm's arguments set, before a release's own and after them.
type argumentValues struct{ before, after values.Flags }

// applyArguments takes the flags that helmDefaults passes on to Helm.
func (d *definition) applyArguments(spec *release.Spec) (set argumentValues, err error) {
	common, history := &d.state.HelmDefaults, spec.MaxHistory
	if set.before, err = d.parseArguments(spec, "syncArgs", common.SyncArgs); err != nil {
		return set, err
	}
	spec.MaxHistory = history // helmfile passes its own --history-max after syncArgs.
	set.after, err = d.parseArguments(spec, "args", common.Args)
	return set, err
}

func (d *definition) parseArguments(spec *release.Spec, key string, written []string) (more values.Flags, _ error) {
	arguments := strings.Fields(strings.Join(written, " "))
	if len(arguments) == 0 {
		return more, nil
	}
	o, flags := &spec.Options, pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	for name, option := range map[string]*bool{
		"wait": &o.Wait, "wait-for-jobs": &o.WaitForJobs, "atomic": &o.Atomic, "rollback-on-failure": &o.Atomic,
		"cleanup-on-fail": &o.CleanupOnFail, "force": &o.ForceReplace, "force-replace": &o.ForceReplace,
		"create-namespace": &o.CreateNamespace, "no-hooks": &o.NoHooks, "take-ownership": &o.TakeOwnership,
		"devel": &o.Devel, "enable-dns": &o.EnableDNS, "render-subchart-notes": &o.RenderSubchartNotes,
		"disable-openapi-validation": &o.DisableOpenAPIValidation, "skip-schema-validation": &o.SkipSchemaValidation,
		"recreate-pods": &o.RecreatePods, "hide-notes": &spec.HideNotes,
		"insecure-skip-tls-verify": &d.InsecureSkipTLSVerify, "plain-http": &d.PlainHTTP,
	} {
		flags.BoolVar(option, name, *option, "")
	}
	flags.Func("timeout", "", func(text string) error { return o.Timeout.UnmarshalText([]byte(text)) })
	flags.IntVar(&o.MaxHistory, "history-max", o.MaxHistory, "")
	flags.StringArrayVar(&more.Set, "set", nil, "")
	flags.StringArrayVar(&more.SetString, "set-string", nil, "")
	labels, skipCRDs := flags.StringToString("labels", nil, ""), flags.Bool("skip-crds", false, "")
	ignored := map[string]string{
		"debug": "no helm program is run", "force-conflicts": "applying client-side takes every field",
		"include-crds": "it is a flag of helm template",
	}
	for name := range ignored {
		flags.Bool(name, false, "")
	}

	at, err := d.atKey(yamlfile.Child(d.state.root, "helmDefaults"), key), flags.Parse(arguments)
	if err == nil && flags.NArg() > 0 {
		err = fmt.Errorf("%s is no flag", flags.Arg(0))
	}
	if err != nil {
		return more, at.Errorf("these arguments cannot be honoured, since no helm program is run: %v; "+
			"use the key of helmDefaults that has that meaning", err)
	}
	flags.Visit(func(flag *pflag.Flag) {
		if why := ignored[flag.Name]; why != "" {
			d.warn(flag.Name, at, "--%s has no effect here, since %s", flag.Name, why)
		}
	})
	if *skipCRDs {
		o.CRDs = release.CRDsSkip
	}
	if len(*labels) > 0 {
		maps.Insert(*labels, maps.All(spec.RecordLabels))
		spec.RecordLabels = *labels
	}
	return more, nil
}
