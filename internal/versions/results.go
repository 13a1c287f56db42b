package versions

import "github.com/kubectlrelease/kubectl-release/internal/release"

// A Standing is how a release's chart stands to the versions that are published.
type Standing struct {
	release.ID
	Chart string `json:"chart"`
	// Source is where the versions were listed.
	Source   string `json:"source,omitempty"`
	Deployed string `json:"deployed,omitempty"`
	// Wanted is the version that a plan would take, and Range what the files say if that is no one version.
	Wanted string `json:"wanted,omitempty"`
	Range  string `json:"range,omitempty"`
	// SameMajor and Newest start from Wanted, or without a manifest from Deployed.
	SameMajor  string `json:"sameMajor,omitempty"`
	Newest     string `json:"newest,omitempty"`
	Outdated   bool   `json:"outdated"`
	Deprecated bool   `json:"deprecated"`
	Note       string `json:"note,omitempty"`
	Error      string `json:"error,omitempty"`
}

// A Change is what a bump does to one release, or why it does nothing.
type Change struct {
	release.ID
	Environment string `json:"environment,omitempty"`
	// From and To are versions of the chart.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	// Range is what the files come to say, if that is no one version.
	Range string `json:"range,omitempty"`
	// Written lists the places that change. Without any, the release stays as it is.
	Written []string `json:"written,omitempty"`
	Notes   []string `json:"notes,omitempty"`
	Error   string   `json:"error,omitempty"`
}

// An Offer is the versions that a release could be planned with.
type Offer struct {
	Chart string
	// Wanted is the one that the files give.
	Wanted     string
	Newer      List
	Deprecated bool
}

// A Trial is a version that is planned in place of the one that the files give.
type Trial struct {
	release.ID
	Version string
	// Wanted is that of the Offer.
	Wanted string
}
