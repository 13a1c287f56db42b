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

// firstSet returns the value of the first that is not nil, or else the zero.
func firstSet[T any](choices ...*T) T { return *cmp.Or(append(choices, new(T))...) }

// timeout returns the one that a release or its defaults give in seconds.
func timeout(own, common *int) release.Duration {
	seconds := time.Duration(max(firstSet(own, common), 0)) * time.Second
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
	o.Atomic = firstSet(own.Atomic, common.Atomic)
	o.Wait = firstSet(own.Wait, common.Wait) || cmp.Or(own.TrackMode, common.TrackMode) == "kubedog"
	o.WaitForJobs = firstSet(own.WaitForJobs, common.WaitForJobs)
	o.Timeout = timeout(own.Timeout, common.Timeout)
	o.CleanupOnFail = firstSet(own.CleanupOnFail, common.CleanupOnFail)
	o.ForceReplace = firstSet(own.Force, common.Force)
	o.RecreatePods = firstSet(own.RecreatePods, common.RecreatePods)
	o.MaxHistory = firstSet(own.HistoryMax, common.HistoryMax, &o.MaxHistory)
	o.CreateNamespace = firstSet(own.CreateNamespace, common.CreateNamespace, new(true))
	o.Devel = firstSet(own.Devel, common.Devel)
	o.Verify = firstSet(own.Verify, common.Verify)
	o.EnableDNS = firstSet(own.EnableDNS, common.EnableDNS)
	o.DisableOpenAPIValidation = firstSet(own.DisableOpenAPIValidation, common.DisableOpenAPIValidation)
	o.Description = d.Description
	// A release cannot switch these off.
	o.TakeOwnership = firstSet(own.TakeOwnership) || firstSet(common.TakeOwnership)
	o.SkipSchemaValidation = firstSet(own.SkipSchemaValidation) || firstSet(common.SkipSchemaValidation)
	if keyring := cmp.Or(own.Keyring, common.Keyring); keyring != "" {
		o.Keyring = release.Path(yamlfile.FromDir(d.state.dir, keyring))
	}
	if common.SkipCRDs {
		o.CRDs = release.CRDsSkip
	}
	if firstSet(own.ReuseValues, common.ReuseValues) {
		spec.Reuse = release.ReuseComputed
	}
	if firstSet(own.SyncReleaseLabels) || firstSet(common.SyncReleaseLabels) {
		spec.RecordLabels = d.allLabels()
		delete(spec.RecordLabels, "name") // Helm's own.
	}
	d.setPostRenderer(o)
	spec.Removal = &release.Removal{
		Wait: firstSet(own.DeleteWait, common.DeleteWait), Timeout: timeout(own.DeleteTimeout, common.DeleteTimeout),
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
