package helmfile

import (
	"fmt"

	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/program"
)

// Outputs remembers what the programs of templates have printed, across several readings of a helmfile.
// The zero value remembers nothing.
type Outputs struct {
	printed *parallel.Memo[string, string]
	closed  bool
}

// NewOutputs returns Outputs that run each call once.
func NewOutputs() Outputs { return Outputs{printed: &parallel.Memo[string, string]{}} }

// Closed returns Outputs that run nothing more. They are for files with made-up content, which no program may be given.
func (o Outputs) Closed() Outputs {
	o.closed = true
	return o
}

func (o Outputs) of(key string, call program.Call) (string, error) {
	switch {
	case o.printed == nil:
		return call.Output()
	case o.closed && !o.printed.Has(key):
		return "", fmt.Errorf("%s would be given other input than before", call.Name)
	default:
		return o.printed.Get(key, call.Output)
	}
}
