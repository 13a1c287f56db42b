package tui

import (
	"fmt"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

func whyNotChoosable(r *plan.Release) string {
	if obstacle := r.Obstacle(); obstacle != nil {
		return r.Name + " is blocked by " + string(obstacle.Code) + ": see its Summary."
	}
	if r.Action == plan.None {
		return r.Name + " has nothing to apply."
	}
	return ""
}

func (r *review) setChosen(id release.ID, chosen bool) {
	r.chosen[id] = chosen
	if chosen {
		delete(r.leftOut, id)
	} else {
		r.leftOut[id] = true
	}
}

func (r *review) toggleChoice() {
	release := r.current()
	r.message = whyNotChoosable(release)
	if r.message != "" {
		return
	}
	r.setChosen(release.ID, !r.chosen[release.ID])
	for _, chosen := range r.approved() {
		if gaps := r.unchosenNeeds(&chosen); len(gaps) > 0 && (chosen.ID == release.ID || slices.Contains(chosen.Needs, release.ID)) {
			r.message = gaps[0]
		}
	}
}

// unchosenNeeds words each changed release that one needs and that is left out.
func (r *review) unchosenNeeds(release *plan.Release) []string {
	var gaps []string
	for _, id := range release.Needs {
		if need := r.proposal.Plan().Release(id); need.Action != plan.None && !r.chosen[id] {
			gaps = append(gaps, fmt.Sprintf("%s needs %s, whose %s is not chosen.", release.Name, need.Name, need.Action))
		}
	}
	return gaps
}

func (r *review) chooseAll() {
	choose := slices.ContainsFunc(r.releases, func(release *plan.Release) bool {
		return !r.chosen[release.ID] && whyNotChoosable(release) == ""
	})
	for _, release := range r.releases {
		if whyNotChoosable(release) == "" {
			r.setChosen(release.ID, choose)
		}
	}
}

func (r *review) approved() []plan.Release {
	var approved []plan.Release
	for _, release := range r.all {
		if r.chosen[release.ID] {
			approved = append(approved, *release)
		}
	}
	return approved
}
