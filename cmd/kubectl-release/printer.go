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
	output      choiceFlag
	maxBytes    int
	full, brief bool
}

// defaultMaxBytes is a little under GitHub's limit on a comment.
const defaultMaxBytes = 65000

func newPlanPrinter(a *app, flags *pflag.FlagSet) *planPrinter {
	p := &planPrinter{app: a, output: newChoiceFlag("text", "json", "markdown")}
	flags.VarP(&p.output, "output", "o", "Print in this format, without the terminal UI")
	flags.BoolVar(&p.full, "full", false, "Print new objects and other folded parts of the plan in full")
	flags.BoolVar(&p.brief, "brief", false,
		"Print only what needs a decision: findings, impact, images and which notes apply")
	flags.IntVar(&p.maxBytes, "max-bytes", defaultMaxBytes,
		"With -o markdown, leave out diffs, notes and warnings beyond this size")
	return p
}

func (p *planPrinter) checkFormat() error {
	if p.output.value != "markdown" && p.maxBytes != defaultMaxBytes {
		return errors.New("--max-bytes goes with -o markdown")
	}
	if p.brief && (p.full || p.printsData()) {
		return errors.New("--brief goes with text or markdown, and not with --full")
	}
	return nil
}

func (p *planPrinter) detail() report.Detail {
	switch {
	case p.brief:
		return report.Brief
	case p.full:
		return report.Full
	default:
		return report.Usual
	}
}

// prints reports whether the terminal UI is out of the question.
func (p *planPrinter) prints() bool { return p.output.given || p.brief || p.debug || !p.canShowUI() }

func (p *planPrinter) printsData() bool { return p.output.value == "json" || p.output.value == "yaml" }

func (p *planPrinter) print(shown *plan.Plan) error {
	switch p.output.value {
	case "text":
		printer := p.stdout()
		printer.Detail = p.detail()
		return printer.Plan(shown)
	case "markdown":
		_, err := p.out.WriteString(report.Markdown(shown, p.maxBytes, p.detail()))
		return err
	default:
		return p.printData(p.output.value, shown)
	}
}
