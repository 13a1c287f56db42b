package helm

import (
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/unused"
)

// TextOf reads which values a prepared chart spells out.
func TextOf(root *Chart) unused.Text {
	var templates []unused.Template
	var conditions []diff.Path
	for _, c := range withDependencies(root) {
		scope := scopeOf(c)
		for _, dependency := range c.Metadata.Dependencies {
			for condition := range strings.SplitSeq(dependency.Condition, ",") {
				fields := strings.Split(strings.TrimSpace(condition), ".")
				conditions = append(conditions, slices.Concat(scope, diff.Fields(fields...)))
			}
			for _, tag := range dependency.Tags {
				conditions = append(conditions, diff.Fields("tags", tag))
			}
		}
		if c.Metadata.Type == "library" && !c.IsRoot() { // Its helpers are given the parent's values.
			scope = scopeOf(c.Parent())
		}
		for _, file := range c.Templates {
			templates = append(templates, unused.Template{Scope: scope, Actions: slices.Collect(actions(string(file.Data)))})
		}
	}
	return unused.Read(templates, conditions)
}

// RenderSize returns the bytes of a prepared chart's templates, by which the time of a render goes.
func RenderSize(root *Chart) (size int) {
	for _, c := range withDependencies(root) {
		for _, file := range c.Templates {
			size += len(file.Data)
		}
	}
	return size
}
