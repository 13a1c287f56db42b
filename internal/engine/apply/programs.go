package apply

import (
	"errors"
	"maps"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/program"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

var errProgramChanged = errors.New("its file has changed since the plan was made; plan again")

// ProgramsOf returns the digest of each program that commands give by its path.
func ProgramsOf(commands []release.Command) map[string]string {
	digests := map[string]string{}
	for _, command := range commands {
		if path := callOf(command).Path(); path != "" {
			digests[path] = program.Digest(path)
		}
	}
	return digests
}

// checkPrograms returns a Refusal unless the programs are those that were approved.
func (w *Work) checkPrograms() error {
	for _, path := range slices.Sorted(maps.Keys(w.Programs)) {
		switch now := program.Digest(path); now {
		case w.Programs[path]:
		case "":
			return stale("the program %s cannot be read from this folder", path)
		default:
			return stale("the program %s has changed", path)
		}
	}
	return nil
}
