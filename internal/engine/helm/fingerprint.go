package helm

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

func digestOf(write func(io.Writer)) string {
	hash := sha256.New()
	write(hash)
	return hex.EncodeToString(hash.Sum(nil))
}

// Fingerprint identifies the chart, its subcharts, the values and the options. With Extras,
// it covers all that a render can read of them.
func (in Input) Fingerprint() string {
	return digestOf(func(w io.Writer) {
		writeChart(w, in.Chart)
		// Not JSON: templates print the integer 1000000 and the float differently.
		fmt.Fprintf(w, "%#v", in.Values)
		_ = json.NewEncoder(w).Encode(in.Options) // A hash takes any write.
	})
}

func writeChart(w io.Writer, c *chart.Chart) {
	metadata := *c.Metadata
	metadata.Dependencies = nil // Those in use follow.
	_ = json.NewEncoder(w).Encode(metadata)
	fmt.Fprintf(w, "%#v", c.Values)
	for _, file := range renderable(c) {
		fmt.Fprintf(w, "%q %d %s", file.Name, len(file.Data), file.Data)
	}
	for _, dependency := range sortedDependencies(c) {
		writeChart(w, dependency)
	}
}

// Checks identifies what can fail a render without being part of its result: the
// schemas, if they count, and the notes.
func (in Input) Checks() string {
	return digestOf(func(w io.Writer) {
		for _, c := range withDependencies(in.Chart) {
			if !in.SkipSchema {
				fmt.Fprintf(w, "%d %s", len(c.Schema), c.Schema)
			}
			for _, file := range c.Templates {
				if file.Name == "templates/"+notesFile {
					fmt.Fprintf(w, "%d %s", len(file.Data), file.Data)
				}
			}
		}
	})
}

// renderable returns the chart's files in a fixed order, less its extras.
func renderable(c *chart.Chart) []*chart.File { return slices.DeleteFunc(sortedFiles(c), isExtra) }

func sortedFiles(c *chart.Chart) []*chart.File {
	files := slices.Concat(c.Templates, c.Files)
	slices.SortFunc(files, func(a, b *chart.File) int { return strings.Compare(a.Name, b.Name) })
	return files
}

// SameChart reports whether a stored chart is the input's, as far as a record tells: it
// lacks the subcharts.
func (in Input) SameChart(stored *chart.Chart) bool {
	// helm upgrade --reuse-values stores earlier values among the defaults, and Helm's
	// versions differ in which nulls they keep.
	computed := func(defaults map[string]any) map[string]any {
		c := *in.Chart
		c.Values = defaults
		values, _ := in.dialect().coalesce(&c, in.Values) // The render reports what is wrong.
		diff.DropNulls(values)
		return values
	}
	return SameFiles(renderable(stored), renderable(in.Chart)) &&
		diff.Equal(computed(stored.Values), computed(in.Chart.Values))
}

// SameFiles reports whether two lists hold the same files in the same order.
func SameFiles(a, b []*chart.File) bool {
	return slices.EqualFunc(a, b, func(a, b *chart.File) bool { return a.Name == b.Name && slices.Equal(a.Data, b.Data) })
}
