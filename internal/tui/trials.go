package tui

import (
	"context"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/report"
	"github.com/kubectlrelease/kubectl-release/internal/versions"
)

// Versions lets a Session plan other chart versions than its files give, and write them there.
type Versions interface {
	Offer(ctx context.Context, id release.ID) (versions.Offer, error)
	// Try is Source.Start with other versions.
	Try(trials []versions.Trial) Run
	// Keep says what writing a version would change. Only write does so.
	Keep(ctx context.Context, trial versions.Trial) (_ versions.Change, write func() error, _ error)
}

func trialOf(trials []versions.Trial, id release.ID) (_ versions.Trial, found bool) {
	for _, trial := range trials {
		if trial.ID == id {
			return trial, true
		}
	}
	return versions.Trial{}, false
}

// without returns the trials of the other releases.
func (s *Session) without(id release.ID) []versions.Trial {
	return slices.DeleteFunc(slices.Clone(s.trials), func(trial versions.Trial) bool { return trial.ID == id })
}

// trials returns the versions in this plan that the files do not give.
func (r *review) trials() []versions.Trial {
	if r.session == nil || r.aside {
		return nil
	}
	return r.session.trials
}

// trialBanner has a line while any version is tried: of the release under the cursor, or else of the first.
func (r *review) trialBanner(c canvas) []string {
	trial, found := r.trialInView()
	if !found {
		return nil
	}
	spans := []report.Span{
		report.Caution.Sprintf("Trying %s %s; the files give %s.", trial.Name, trial.Version, trial.Wanted),
		report.Accent.Of("  " + keyWrite.label), report.Plain.Of(" write it"),
	}
	if more := len(r.trials()) - 1; more > 0 {
		spans = append(spans, report.Faint.Sprintf(" · %d more", more))
	}
	return []string{" " + c.line(c.width-1, spans...)}
}

func (r *review) trialInView() (_ versions.Trial, found bool) {
	trials := r.trials()
	if len(trials) == 0 {
		return versions.Trial{}, false
	}
	if len(r.releases) > 0 {
		if trial, found := trialOf(trials, r.current().ID); found {
			return trial, true
		}
	}
	return trials[0], true
}

// unwrittenWarning warns, before an apply, that the files do not give a release's version.
func (r *review) unwrittenWarning(id release.ID) []report.Row {
	trial, found := trialOf(r.trials(), id)
	if !found {
		return nil
	}
	return []report.Row{report.Prose(report.Caution.Of("⚠"), report.Plain.Sprintf(
		"%s gets %s, but the files still give %s, so the next apply may take it back. "+
			"To write it first, go back and press %s.",
		id.Name, trial.Version, trial.Wanted, keyWrite.label))}
}

// noteApplied remembers which tried versions an apply is given, and forgets what it replaces.
func (s *Session) noteApplied(r *review, ids []release.ID) {
	s.unwritten = slices.DeleteFunc(s.unwritten, func(trial versions.Trial) bool { return slices.Contains(ids, trial.ID) })
	for _, trial := range r.trials() {
		if slices.Contains(ids, trial.ID) {
			s.unwritten = append(s.unwritten, trial)
		}
	}
}

// Unwritten returns the versions that were applied, and that the files do not give. Call it once Show has returned.
func (b *Browser) Unwritten() (trials []versions.Trial) {
	for _, s := range b.sessions {
		trials = append(trials, s.Result().Unwritten...)
	}
	return trials
}
