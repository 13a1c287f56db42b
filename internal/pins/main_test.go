package pins

import (
	"testing"

	"github.com/kubectlrelease/kubectl-release/test/proptest"
)

func TestMain(m *testing.M) {
	proptest.Seed()
	m.Run()
}
