package plan

import (
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

type Impact struct {
	Topic    string
	Severity Severity
	Message  string
	Object   *release.Ref
	Path     diff.Path
}
