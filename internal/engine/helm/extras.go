package helm

import (
	"fmt"
	"io"
	"slices"

	"helm.sh/helm/v3/pkg/chart"
)

// A chart's extras are written for people and for packaging: a few files, and the list of
// its dependencies. Few templates read them, so an edit to them must not rotate a random password.
func isExtra(file *chart.File) bool {
	return slices.Contains([]string{
		"README.md", "CHANGELOG.md", ".helmignore", "requirements.lock", "templates/" + notesFile,
	}, file.Name)
}

func extrasOf(charts ...*Chart) string {
	return digestOf(func(w io.Writer) {
		for _, c := range charts {
			for _, d := range c.Metadata.Dependencies {
				fmt.Fprintf(w, "%q", append([]string{d.Name, d.Version, d.Repository, d.Condition}, d.Tags...))
			}
			for _, file := range sortedFiles(c) {
				if isExtra(file) {
					fmt.Fprintf(w, "%q %d %s", file.Name, len(file.Data), file.Data)
				}
			}
		}
	})
}

// Extras identifies the extras of the chart and its subcharts.
func (in Input) Extras() string { return extrasOf(withDependencies(in.Chart)...) }

// SameExtras reports whether a stored chart has the extras of c, but for those of the subcharts, which it lacks.
func SameExtras(stored, c *Chart) bool { return extrasOf(stored) == extrasOf(c) }

// WithOtherExtras returns the input with every extra changed, which shows whether templates read any.
func (in Input) WithOtherExtras() Input {
	in.Chart = edited(in.Chart, changeExtras)
	return in
}

func changeExtras(c *Chart) {
	const mark = "other"
	metadata := *c.Metadata
	metadata.Dependencies = nil
	for _, d := range c.Metadata.Dependencies {
		other := *d
		other.Version, other.Repository = d.Version+"-"+mark, d.Repository+mark
		metadata.Dependencies = append(metadata.Dependencies, &other)
	}
	c.Metadata, c.Files = &metadata, slices.Clone(c.Files)
	for i, file := range c.Files {
		if isExtra(file) {
			c.Files[i] = &chart.File{Name: file.Name, Data: []byte(mark)}
		}
	}
}
