package helm

import (
	"iter"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

func Split(version release.HelmVersion, file string) iter.Seq[string] {
	return Input{Helm: version}.dialect().split(file)
}
