package main

import (
	"errors"

	"github.com/spf13/pflag"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// A planPrinter has the flags that say how a plan is shown.
type planPrinter struct {
	*app
	output   choiceFlag
	maxBytes int
	full     bool
}

// defaultMaxBytes is a little under GitHub's limit on a comment.
const defaultMaxBytes = 65000

func newPlanPrinter(a *app, flags *pflag.FlagSet) *planPrinter {
	p := &planPrinter{app: a, output: newChoiceFlag("text", "json", "markdown")}
	flags.VarP(&p.output, "output", "o", "Print in this format, without the terminal UI")
	flags.BoolVar(&p.full, "full", false, "Print new objects and other folded parts of the plan in full")
	flags.IntVar(&p.maxBytes, "max-bytes", defaultMaxBytes,
		"With -o markdown, leave out diffs, notes and warnings beyond this size")
	return p
}

func (p *planPrinter) checkFormat() error {
	if p.output.value != "markdown" && p.maxBytes != defaultMaxBytes {
		return errors.New("--max-bytes goes with -o markdown")
	}
	return nil
}

// prints reports whether the terminal UI is out of the question.
func (p *planPrinter) prints() bool { return p.output.given || p.debug || !p.canShowUI() }

func (p *planPrinter) printsData() bool { return p.output.value == "json" || p.output.value == "yaml" }

func (p *planPrinter) print(shown *plan.Plan) error {
	switch p.output.value {
	case "text":
		printer := p.stdout()
		printer.Full = p.full
		return printer.Plan(shown)
	case "markdown":
		_, err := p.out.WriteString(report.Markdown(shown, p.maxBytes, p.full))
		return err
	default:
		return p.printData(p.output.value, shown)
	}
}
