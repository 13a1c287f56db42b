package source

import (
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/helmfile"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A Pinned release is one in an environment, with what is written of its version.
type Pinned struct {
	release.Pin
	Environment string
	Spec        release.Spec
	Enabled     bool
}

// ForVersions is the mode that does without all that has no bearing on a chart's version.
var ForVersions = Mode{Isolate: true, OnLeftOut: func(string) {}}

// MeantEnvironment returns the chosen environment, and the one that needs no choosing: "", or a helmfile's default.
func (s Source) MeantEnvironment() (chosen, base string) {
	if s.IsHelmfile() {
		return helmfile.Environment(s.Environment), "default"
	}
	return s.Environment, ""
}

// Pins returns every release that the files describe in the environment: chosen or not, enabled or not,
// and of whichever cluster. Those that are to be absent have no version, and are left out.
func (s Source) Pins() (pins []Pinned, _ error) {
	s.Choice = Choice{}
	if s.IsHelmfile() {
		h, err := s.loadHelmfile(ForVersions)
		if err != nil && h.Everywhere == nil {
			return nil, err
		}
		for _, r := range h.Everywhere {
			pins = append(pins, Pinned{r.Pin, s.Environment, r.Spec, r.Enabled})
		}
	} else {
		m, err := s.Read(ForVersions)
		if err != nil {
			return nil, err
		}
		for _, r := range m.WithDisabled().Releases {
			pins = append(pins, Pinned{r.Pin(), s.Environment, r.Spec(), r.Enabled})
		}
	}
	return slices.DeleteFunc(pins, func(p Pinned) bool { return p.Spec.Absent || p.Chart == "" && p.Fault == "" }), nil
}
