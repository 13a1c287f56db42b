package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A choiceFlag is one of a few words, by default the first.
type choiceFlag struct {
	value   string
	choices []string
	given   bool
}

func newChoiceFlag(choices ...string) choiceFlag {
	return choiceFlag{value: choices[0], choices: choices}
}

func (f *choiceFlag) String() string  { return f.value }
func (f *choiceFlag) Type() string    { return strings.Join(f.choices, "|") }
func (f *choiceFlag) words() []string { return f.choices }

func (f *choiceFlag) Set(value string) error {
	if !slices.Contains(f.choices, value) {
		return fmt.Errorf("use one of %s", strings.Join(f.choices, ", "))
	}
	f.value, f.given = value, true
	return nil
}

// A lastFlag is a string of which the last counts. It remembers the others.
type lastFlag struct {
	value   string
	dropped []string
}

func (f *lastFlag) String() string { return f.value }
func (*lastFlag) Type() string     { return "string" }

func (f *lastFlag) Set(value string) error {
	if f.value != "" && f.value != value {
		f.dropped = append(f.dropped, f.value)
	}
	f.value = value
	return nil
}

// An allowFlag collects the codes of findings.
type allowFlag []release.Allowance

func (*allowFlag) String() string { return "" }
func (*allowFlag) Type() string   { return "code" }

func (*allowFlag) words() []string { return plan.AllowableCodes() }

func (f *allowFlag) Set(value string) error {
	for code := range strings.SplitSeq(value, ",") {
		if err := plan.CheckAllowance(code); err != nil {
			return err
		}
		*f = append(*f, release.Allowance(code))
	}
	return nil
}
