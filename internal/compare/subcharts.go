package compare

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

type dependency struct{ Name, Version, Repository string }

// subcharts is the git.Filter of the folders that hold a chart's dependencies.
func subcharts(committed, current string) func(entry string) bool {
	if filepath.Base(committed) != "charts" || !exists(filepath.Join(filepath.Dir(committed), "Chart.yaml")) {
		return nil
	}
	return func(entry string) bool { return suits(entry, filepath.Dir(committed), filepath.Dir(current)) }
}

// suits reports whether a subchart that was fetched for the work tree's chart is one of the commit's too.
// Helm renders whatever lies in the charts folder, so another would hide a difference.
func suits(subchart, committed, current string) bool {
	listings := []string{"Chart.yaml", "requirements.yaml"}
	wanted := dependenciesOn(subchart, committed, listings...)
	if len(wanted) == 0 {
		return len(dependenciesOn(subchart, current, listings...)) == 0
	}
	// The commit has its own source of a local one.
	if slices.ContainsFunc(wanted, func(d dependency) bool { return strings.HasPrefix(d.Repository, "file://") }) {
		return false
	}
	locked := dependenciesOn(subchart, committed, "Chart.lock", "requirements.lock")
	return len(locked) == 0 || slices.ContainsFunc(locked, func(d dependency) bool {
		return subchart == d.Name || subchart == d.Name+"-"+d.Version+".tgz"
	})
}

var archiveSuffix = regexp.MustCompile(`-v?\d+\.\d+\.\d+.*\.tgz$`)

// dependenciesOn returns what some of a chart's files say of a subchart's archive or folder.
func dependenciesOn(subchart, chart string, files ...string) (found []dependency) {
	for _, file := range files {
		var listing struct{ Dependencies []dependency }
		content, _ := yamlfile.ReadFile(filepath.Join(chart, file))
		_ = yaml.Unmarshal(content, &listing) // Loading the chart reports what is wrong with it.
		found = append(found, listing.Dependencies...)
	}
	name := archiveSuffix.ReplaceAllString(subchart, "")
	return slices.DeleteFunc(found, func(d dependency) bool { return d.Name != name })
}
