package engine

import (
	"context"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// observeCRDs looks at the crds folders of the chart and its subcharts.
func (p *planner) observeCRDs(ctx context.Context, c *chart.Chart) error {
	if p.goal.CRDs == manifest.CRDsSkip {
		return nil
	}
	documents, err := parseCRDs(c)
	if err != nil {
		return err
	}
	for _, document := range documents {
		ref := p.locate(document.Ref)
		if slices.ContainsFunc(p.prerequisites, func(o *object) bool { return o.Key() == ref.Key() }) {
			continue
		}
		p.prerequisites = append(p.prerequisites, &object{
			ObjectFacts: plan.ObjectFacts{Ref: ref, Role: plan.RoleCRD, Desired: release.InNamespace(document.Object, ref.Namespace).Object},
			rendered:    document.Object, ignored: p.goal.Ignored(ref),
		})
	}
	if err := forEach(p.prerequisites, func(o *object) error { return p.observe(ctx, o) }); err != nil {
		return err
	}
	p.define(p.prerequisites)
	return nil
}

func parseCRDs(c *chart.Chart) ([]helm.Document, error) {
	files, err := mapEach(c.CRDObjects(), func(file chart.CRD) ([]helm.Document, error) {
		return helm.Parse(string(file.File.Data), file.Filename)
	})
	return slices.Concat(files...), err
}

// define notes the kinds that the release's own CRDs bring.
func (p *planner) define(objects []*object) {
	p.definitions = append(p.definitions, plan.Definitions(factsOf(objects), p.facts.Policy.UpdateCRDs)...)
}

// knownDefinitions returns the kinds that this release and its needs define.
func (p *planner) knownDefinitions() []plan.Definition {
	definitions := slices.Clone(p.definitions)
	for _, need := range p.needs {
		definitions = append(definitions, need.definitions...)
	}
	return definitions
}

func (p *planner) definitionOf(ref release.Ref) (found plan.Definition, defined bool) {
	for _, definition := range p.knownDefinitions() {
		if definition.Defines(ref) && (!defined || definition.Changing) {
			found, defined = definition, true
		}
	}
	return found, defined
}

// getsNewSchema reports whether the plan creates or changes the CRD of an object,
// itself or through an operator that a needed release waits for.
func (p *planner) getsNewSchema(ref release.Ref) bool {
	definition, _ := p.definitionOf(ref)
	return definition.Changing || !p.cluster.APIs().Serves(ref) && slices.ContainsFunc(p.needs, func(need *planner) bool {
		return need.changing() && awaitsKind(need.goal.WaitFor, ref)
	})
}

// futureAPIs returns what the cluster will serve when the release is applied.
func (p *planner) futureAPIs() []string {
	names := slices.Clone(p.cluster.APIs().Names)
	for _, definition := range p.knownDefinitions() {
		for _, version := range definition.Versions {
			groupVersion := definition.Group + "/" + version
			names = append(names, groupVersion, groupVersion+"/"+definition.Kind)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// awaitsKind reports whether a waitFor names an object's kind, or a CRD of its group.
func awaitsKind(waits []manifest.WaitFor, object release.Ref) bool {
	return slices.ContainsFunc(waits, func(w manifest.WaitFor) bool {
		kind, _, _ := strings.Cut(strings.ToLower(w.Kind), ".")
		_, group, _ := strings.Cut(w.Name, ".")
		return kind == strings.ToLower(object.Kind) || strings.HasPrefix(kind, "customresourcedefinition") && group == object.Group()
	})
}
