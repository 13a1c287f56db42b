package helm

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
)

// IsOf reports whether a revision has the version and the templates of a chart.
func (r *Revision) IsOf(c *Chart) bool {
	return r.Chart == VersionOf(c) && SameFiles(renderable(r.Record.Chart), renderable(c))
}

// RestoredChart returns a revision's chart with stand-ins for the subcharts that its record lacks. They render
// nothing, and lend the named templates of the subcharts of a later chart, which the parent's may call.
func (r *Revision) RestoredChart(later *Chart) *Chart {
	c := copyOf(r.StoredChart())
	standIns := map[string]*Chart{}
	standIn := func(name string) *Chart {
		if standIns[name] == nil {
			standIns[name] = EmptyChart(name)
		}
		return standIns[name]
	}
	for _, dependency := range c.Metadata.Dependencies { // A record has them under their aliases, and has their imports.
		dependency.Alias, dependency.ImportValues, dependency.Version = "", nil, plainVersion
		standIn(dependency.Name)
	}
	for _, lender := range later.Dependencies() {
		if !r.HadSubcharts() {
			break
		}
		borrower := standIn(lender.Name())
		if _, stored := c.Values[lender.Name()]; stored {
			borrower.Values = withSubcharts(lender)
		}
		for i, below := range withDependencies(lender) {
			for _, file := range below.Templates {
				if strings.HasPrefix(path.Base(file.Name), "_") {
					name := path.Join("templates", fmt.Sprint(i), file.Name)
					borrower.Templates = append(borrower.Templates, &chart.File{Name: name, Data: file.Data})
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(standIns)) {
		c.AddDependency(standIns[name])
	}
	return c
}
