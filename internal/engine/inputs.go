package engine

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/engine/merge"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A clusterInput is something in the cluster that a render read, and that is
// not one of the release's own objects.
type clusterInput struct {
	Query release.Ref `json:"query"`
	// Content and Status are digests of the answer. A busy cluster changes the
	// second all the time. Content is empty where only Data counts.
	Content string `json:"content"`
	Status  string `json:"status"`
	// Foreseen marks an answer that came from the plan of a needed release.
	Foreseen bool `json:"foreseen"`
	// Data is the digest of the answer's data alone, which is all that is foreseen.
	Data string `json:"data"`
}

func (l *lookups) inputs(own map[release.Key]bool) []clusterInput {
	var inputs []clusterInput
	for _, query := range l.queries() {
		if !own[query.Key()] {
			input := newClusterInput(l.planner.facts.ID, query, l.answers[query])
			_, input.Foreseen = l.foreseen[query]
			if !l.templated[query] {
				input.Content = ""
			}
			inputs = append(inputs, input)
		}
	}
	return inputs
}

// ownSecrets returns the names of the release's own Secrets that the render read.
func (l *lookups) ownSecrets(own map[release.Key]bool) []string {
	var names []string
	for _, query := range l.queries() {
		if own[query.Key()] && query.Is("", "Secret") {
			names = append(names, query.Name)
		}
	}
	return names
}

func newClusterInput(reader release.ID, query release.Ref, answer map[string]any) clusterInput {
	objects := []map[string]any{answer}
	if query.Name == "" {
		objects = itemsOf(withoutItems(answer, func(item map[string]any) bool {
			owner, _ := release.Owner(item)
			return owner == reader || item["type"] == helm.RecordType
		}))
	}
	var content, status []any
	for _, object := range objects {
		content, status = append(content, merge.Essence(object)), append(status, object["status"])
	}
	return clusterInput{Query: query, Content: digest(content), Status: digest(status), Data: digest(answer["data"])}
}

func digest[T any](data T) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(data) // What came from JSON goes back to it.
	return hex.EncodeToString(hash.Sum(nil))
}
