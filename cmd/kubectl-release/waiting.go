package main

import (
	"strconv"

	"github.com/spf13/pflag"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// waitFlags override, for one run, how releases are waited for.
type waitFlags struct {
	timeout release.Duration
	// wait is nil unless the flag is given.
	wait *bool
}

func (w *waitFlags) register(flags *pflag.FlagSet) {
	w.registerTimeout(flags)
	flags.BoolFunc("wait", "Wait until the objects are ready, or with --wait=false do not, whatever the manifest says",
		func(text string) error {
			wait, err := strconv.ParseBool(text)
			w.wait = &wait
			return err
		})
}

func (w *waitFlags) registerTimeout(flags *pflag.FlagSet) {
	flags.Func("timeout", "The `duration` that each hook and wait may take (default: the release's timeout, or 5m)",
		func(text string) error { return w.timeout.UnmarshalText([]byte(text)) })
}

// override changes a release's options. One that is atomic or tested is waited for regardless.
func (w *waitFlags) override(options *release.Options) {
	if w.timeout > 0 {
		options.Timeout = w.timeout
	}
	if w.wait == nil {
		return
	}
	if options.Wait = *w.wait; !options.WaitsBesidesJobs() {
		options.WaitForJobs, options.WaitFor = false, nil
	}
}
