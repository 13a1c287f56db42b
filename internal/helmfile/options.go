package helmfile

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"github.com/kubectlrelease/kubectl-release/internal/program"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// either returns the first that is set, or else the zero.
func either[T any](choices ...*T) T { return *cmp.Or(append(choices, new(T))...) }

// limit returns the timeout that a release or its defaults give in seconds.
func limit(own, common *int) release.Duration {
	seconds := time.Duration(max(either(own, common), 0)) * time.Second
	return cmp.Or(release.Duration(seconds), release.DefaultOptions().Timeout)
}

var trackModes = []string{"helm", "helm-legacy", "kubedog"}

// setOptions gives a spec helmfile's options and defaults. It returns the values that Helm's arguments set.
func (d *definition) setOptions(spec *release.Spec) (argumentValues, error) {
	own, common := &d.optionKeys, &d.state.HelmDefaults
	if cascade := cmp.Or(own.Cascade, common.Cascade, "background"); cascade != "background" {
		return argumentValues{}, d.where("cascade").Errorf(
			"cascade: %s is not supported, since objects are deleted in the background; remove it", cascade)
	}
	if mode := cmp.Or(own.TrackMode, common.TrackMode, "helm"); !slices.Contains(trackModes, mode) {
		return argumentValues{}, d.where("trackMode").Errorf("trackMode is %q; write one of %v", mode, trackModes)
	}
	o := &spec.Options
	o.Atomic = either(own.Atomic, common.Atomic)
	o.Wait = either(own.Wait, common.Wait) || cmp.Or(own.TrackMode, common.TrackMode) == "kubedog"
	o.WaitForJobs = either(own.WaitForJobs, common.WaitForJobs)
	o.Timeout = limit(own.Timeout, common.Timeout)
	o.CleanupOnFail = either(own.CleanupOnFail, common.CleanupOnFail)
	o.ForceReplace = either(own.Force, common.Force)
	o.RecreatePods = either(own.RecreatePods, common.RecreatePods)
	o.MaxHistory = either(own.HistoryMax, common.HistoryMax, &o.MaxHistory)
	o.CreateNamespace = either(own.CreateNamespace, common.CreateNamespace, new(true))
	o.Devel = either(own.Devel, common.Devel)
	o.Verify = either(own.Verify, common.Verify)
	o.EnableDNS = either(own.EnableDNS, common.EnableDNS)
	o.DisableOpenAPIValidation = either(own.DisableOpenAPIValidation, common.DisableOpenAPIValidation)
	o.Description = d.Description
	// A release cannot switch these off.
	o.TakeOwnership = either(own.TakeOwnership) || either(common.TakeOwnership)
	o.SkipSchemaValidation = either(own.SkipSchemaValidation) || either(common.SkipSchemaValidation)
	if keyring := cmp.Or(own.Keyring, common.Keyring); keyring != "" {
		o.Keyring = release.Path(yamlfile.FromDir(d.state.dir, keyring))
	}
	if common.SkipCRDs {
		o.CRDs = release.CRDsSkip
	}
	if either(own.ReuseValues, common.ReuseValues) {
		spec.Reuse = release.ReuseComputed
	}
	if either(own.SyncReleaseLabels) || either(common.SyncReleaseLabels) {
		spec.RecordLabels = d.allLabels()
		delete(spec.RecordLabels, "name") // Helm's own.
	}
	d.setPostRenderer(o)
	spec.Removal = &release.Removal{
		Wait: either(own.DeleteWait, common.DeleteWait), Timeout: limit(own.DeleteTimeout, common.DeleteTimeout),
	}
	more, err := d.applyArguments(spec)
	o.WaitForJobs = o.WaitForJobs && (o.Wait || o.Atomic) // As in Helm.
	if spec.Absent {
		*spec = spec.Removed()
	}
	return more, err
}

func (d *definition) setPostRenderer(o *release.Options) {
	common := &d.state.HelmDefaults
	name := cmp.Or(d.PostRenderer, common.PostRenderer)
	if name == "" {
		return
	}
	o.PostRenderer = release.PostRenderer{Command: name, Args: d.PostRendererArgs, Dir: d.state.dir}
	if len(d.PostRendererArgs) == 0 {
		o.PostRenderer.Args = common.PostRendererArgs
	}
	if path := (program.Call{Name: name, Dir: d.state.dir}).Path(); path != "" {
		o.PostRenderer.Command, _ = filepath.Abs(path) // Without it, it is not found.
	}
}
