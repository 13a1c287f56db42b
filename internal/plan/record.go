package plan

import (
	"time"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A Record describes one stored revision of a release. Its text is masked.
type Record struct {
	release.ID
	Revision    int            `json:"revision,omitempty"`
	Status      release.Status `json:"status"`
	Chart       string         `json:"chart,omitempty"`
	Version     string         `json:"version,omitempty"`
	AppVersion  string         `json:"appVersion,omitempty"`
	Updated     time.Time      `json:"updated,omitzero"`
	Description string         `json:"description,omitempty"`
	Owner       string         `json:"owner,omitempty"`
	Commit      string         `json:"commit,omitempty"`
	// AppliedBy is the user who applied it with this plugin, as the API server knew them.
	AppliedBy string `json:"appliedBy,omitempty"`
}
