// Package release holds the words that all other packages share: what a release is
// called, what is wanted of it, what a revision of it holds, and how its objects are
// named and marked. It knows nothing of files, Helm or clusters.
package release

// An ID identifies a release in a cluster.
type ID struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
}

func (id ID) String() string { return id.Namespace + "/" + id.Name }
