package target

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/engine/merge"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// An Input is something in the cluster that a render read, and that is
// not one of the release's own objects. Saved plans hold its JSON.
type Input struct {
	Query release.Ref `json:"query"`
	// Content and Status are digests of the answer. A busy cluster changes the
	// second all the time. Content is empty where only Data counts.
	Content string `json:"content"`
	Status  string `json:"status"`
	// Foreseen marks an answer that came from the plan of a needed release.
	Foreseen bool `json:"foreseen"`
	// Data is the digest of the answer's data alone, which is all that is foreseen.
	Data string `json:"data"`
	// UIDs and ResourceVersions are digests of what tells objects of the same content apart.
	UIDs             string `json:"uids,omitempty"`
	ResourceVersions string `json:"-"` // Too fleeting to make a plan stale.
}

// NewInput describes the answer to a query of a release.
func NewInput(reader release.ID, query release.Ref, answer map[string]any) Input {
	objects := []map[string]any{answer}
	if query.Name == "" {
		objects = release.Items(release.WithoutItems(answer, func(item map[string]any) bool {
			owner, _ := release.Owner(item)
			return owner == reader || item["type"] == helm.RecordType
		}))
	}
	var content, status []any
	var uids, versions []string
	for _, object := range objects {
		content = append(content, merge.Essence(object))
		status = append(status, object["status"])
		uids = append(uids, string(release.UID(object)))
		versions = append(versions, release.Text(object, "metadata", "resourceVersion"))
	}
	return Input{
		Query:            query,
		Content:          Digest(content),
		Status:           Digest(status),
		Data:             Digest(answer["data"]),
		UIDs:             Digest(uids),
		ResourceVersions: Digest(versions),
	}
}

// Digest identifies data that came from JSON.
func Digest[T any](data T) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(data) // What came from JSON goes back to it.
	return hex.EncodeToString(hash.Sum(nil))
}
