package pins

import (
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/source"
)

// AbsentFollowers returns, for each wish, the releases that are to be absent and whose version it changes too.
// They hold no edit back, since nothing is installed from them, but they may be turned on again.
func (d *Draft) AbsentFollowers() map[int][]source.Pinned {
	if len(d.sites) == 0 {
		return nil
	}
	followers := map[int][]source.Pinned{}
	for _, environment := range d.survey.Environments {
		before := d.survey.absent(environment, nil)
		for wish, at := range d.sites {
			mayUse := func(p source.Pinned) bool { return strings.Contains(p.Text, at.text()) }
			if !slices.ContainsFunc(before, mayUse) { // Reading a helmfile may take seconds.
				continue
			}
			for _, p := range d.survey.absent(environment, replacements{at: d.replacements[at]}) {
				if !slices.ContainsFunc(before, func(was source.Pinned) bool { return was.Pin == p.Pin }) {
					followers[wish] = append(followers[wish], p)
				}
			}
		}
	}
	return followers
}

// absent returns the releases that are to be absent and name a chart, with some replacements in the files.
func (s *Survey) absent(environment string, r replacements) (pins []source.Pinned) {
	in := s.Source(environment)
	in.Reader = s.files.with(r)
	m, err := in.Read(source.ForVersions)
	if err != nil { // A helmfile for several clusters can be surveyed, and not read whole.
		return nil
	}
	for _, release := range m.Releases {
		if pin := release.Pin(); release.Spec().Absent && pin.Chart != "" {
			pins = append(pins, source.Pinned{Pin: pin, Environment: environment})
		}
	}
	return pins
}
