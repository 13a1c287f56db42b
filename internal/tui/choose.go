package tui

import (
	"fmt"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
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

func (r *review) chosen(rel *plan.Release) bool {
	return whyNotChoosable(rel) == "" && !r.leftOut[rel.ID]
}

func (r *review) toggleChoice() {
	rel := r.current()
	r.message = whyNotChoosable(rel)
	if r.message != "" {
		return
	}
	r.leftOut[rel.ID] = !r.leftOut[rel.ID]
	for _, chosen := range r.approved() {
		affected := chosen.ID == rel.ID || slices.Contains(chosen.Needs, rel.ID)
		if gaps := r.unchosenNeeds(&chosen); affected && len(gaps) > 0 {
			r.message = gaps[0]
		}
	}
}

// unchosenNeeds words each changed release that one needs and that is left out.
func (r *review) unchosenNeeds(rel *plan.Release) []string {
	var gaps []string
	for _, id := range rel.Needs {
		if need := r.plan.Release(id); need.Action != plan.None && !r.chosen(need) {
			gaps = append(gaps, fmt.Sprintf("%s needs %s, whose %s is not chosen.", rel.Name, need.Name, need.Action))
		}
	}
	return gaps
}

func (r *review) chooseAll() {
	choose := slices.ContainsFunc(r.releases, func(rel *plan.Release) bool {
		return r.leftOut[rel.ID] && whyNotChoosable(rel) == ""
	})
	for _, rel := range r.releases {
		if whyNotChoosable(rel) == "" {
			r.leftOut[rel.ID] = !choose
		}
	}
}

func (r *review) approved() []plan.Release {
	var approved []plan.Release
	for _, rel := range r.all {
		if r.chosen(rel) {
			approved = append(approved, *rel)
		}
	}
	return approved
}
