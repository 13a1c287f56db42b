package helm

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/release"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

const (
	// stampAnnotation sits on the stored chart, which helm upgrade replaces and
	// helm rollback carries along. A release's labels would merge and go stale.
	stampAnnotation = "kubectl-release/revision"
	stampVersion    = 1
)

// A Stamp is what we store with a revision for later runs.
type Stamp struct {
	Version int `json:"version"`
	// Inputs and Cluster are fingerprints of the chart with its values, and of
	// what the render saw of the cluster.
	Inputs  string `json:"inputs"`
	Cluster string `json:"cluster"`
	// Revision and Install are what the templates were told.
	Revision  int         `json:"revision"`
	Install   bool        `json:"install,omitempty"`
	Sensitive []diff.Path `json:"sensitive,omitempty"`
}

// StampOf returns a revision's stamp, which is empty if Helm wrote it.
func StampOf(r *release.Release) (Stamp, error) {
	var stamp Stamp
	if r == nil {
		return stamp, nil
	}
	text, stamped := r.Chart.Metadata.Annotations[stampAnnotation]
	if !stamped {
		return stamp, nil
	}
	if err := json.Unmarshal([]byte(text), &stamp); err != nil || stamp.Version > stampVersion {
		return stamp, fmt.Errorf("revision %d was written by a newer version of this plugin, or its %s annotation is damaged; upgrade the plugin", r.Version, stampAnnotation)
	}
	return stamp, nil
}

// Attach stores the stamp in a rendered revision. The chart is copied, because
// templates can print its annotations.
func (s Stamp) Attach(r *release.Release) error {
	s.Version = stampVersion
	text, err := json.Marshal(s)
	if err != nil {
		return err
	}
	stamped, metadata := *r.Chart, *r.Chart.Metadata
	metadata.Annotations = map[string]string{}
	maps.Copy(metadata.Annotations, r.Chart.Metadata.Annotations)
	metadata.Annotations[stampAnnotation] = string(text)
	stamped.Metadata, r.Chart = &metadata, &stamped
	return nil
}

// Fingerprint identifies the chart, its subcharts and the values.
func (in Input) Fingerprint() string {
	hash := sha256.New()
	writeChart(hash, in.Chart)
	// Not JSON: templates print the integer 1000000 and the float differently.
	fmt.Fprintf(hash, "%#v", in.Values)
	return hex.EncodeToString(hash.Sum(nil))
}

func writeChart(w io.Writer, c *chart.Chart) {
	metadata := *c.Metadata
	metadata.Dependencies = nil // Those in use follow.
	_ = json.NewEncoder(w).Encode(metadata)
	fmt.Fprintf(w, "%#v", c.Values)
	for _, file := range renderable(c) {
		fmt.Fprintf(w, "%q %d %s", file.Name, len(file.Data), file.Data)
	}
	byName := func(a, b *chart.Chart) int { return strings.Compare(a.Name(), b.Name()) }
	for _, dependency := range slices.SortedFunc(slices.Values(c.Dependencies()), byName) {
		writeChart(w, dependency)
	}
}

// renderable returns the chart's files in a fixed order, less those that only
// people and packaging read.
func renderable(c *chart.Chart) []*chart.File {
	files := slices.DeleteFunc(slices.Concat(c.Templates, c.Files), func(file *chart.File) bool {
		return slices.Contains([]string{"README.md", "CHANGELOG.md", ".helmignore", "requirements.lock", "templates/" + notesFile}, file.Name)
	})
	slices.SortFunc(files, func(a, b *chart.File) int { return strings.Compare(a.Name, b.Name) })
	return files
}

// SameChart reports whether a stored chart is c, as far as a record tells: it
// lacks the subcharts.
func SameChart(stored, c *chart.Chart) bool {
	// Helm's versions differ in which null defaults they keep.
	defaults := func(c *chart.Chart) map[string]any {
		values := rewriteValues(c.Values, func(text string) string { return text })
		diff.DropNulls(values)
		return values
	}
	return diff.Equal(defaults(stored), defaults(c)) && SameFiles(renderable(stored), renderable(c))
}

// SameFiles reports whether two lists hold the same files in the same order.
func SameFiles(a, b []*chart.File) bool {
	return slices.EqualFunc(a, b, func(a, b *chart.File) bool { return a.Name == b.Name && slices.Equal(a.Data, b.Data) })
}
