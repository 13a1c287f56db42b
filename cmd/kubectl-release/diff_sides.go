package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kubectlrelease/kubectl-release/internal/compare"
)

// A sideFlag is the value of --from or --to.
type sideFlag struct{ compare.Side }

func (*sideFlag) Type() string { return "side" }

func (f *sideFlag) Set(text string) (err error) {
	f.Side, err = compare.ParseSide(text)
	return err
}

// sides completes a side.
func (f *manifestFlags) sides(ctx context.Context, args []string) []cobra.Completion {
	sides := f.revisions(ctx, args)
	for _, environment := range f.environments(ctx, args) {
		sides = append(sides, "env:"+environment)
	}
	return append(sides, "git:HEAD")
}
