package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"k8s.io/apimachinery/pkg/version"
	"sigs.k8s.io/yaml"

	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// DefaultKubeVersion is what charts are told without a cluster.
const DefaultKubeVersion = "1.34.0"

// Offline renders releases without a cluster, as for a first install.
type Offline struct {
	Charts      *charts.Loader
	Secrets     *mask.Set
	KubeVersion string
	// APIVersions are served beside Kubernetes' own.
	APIVersions []string
	IncludeCRDs bool
	// Lenient puts placeholders in place of secrets that cannot be read.
	Lenient bool
}

// A Rendered release is its objects and hooks as YAML.
type Rendered struct {
	Text string
	// Masked says that secrets in Text were replaced.
	Masked bool
	// LeftOut lists the inputs that were not to be had.
	LeftOut []string
}

// Render renders one release.
func (o Offline) Render(spec release.Spec) (*Rendered, error) {
	out := &Rendered{}
	if err := o.render(o.source(spec, nil), out); err != nil {
		return out, o.Secrets.Error(fmt.Errorf("%s: %w", spec.ID, err))
	}
	return out, nil
}

func (o Offline) source(spec release.Spec, lookup helm.Lookup) Source {
	return Source{Spec: spec, Reader: NewReader(spec.Namespace, o.Secrets, lookup), Charts: o.Charts, Secrets: o.Secrets}
}

// render leaves out the inputs that the source has no cluster for.
func (o Offline) render(source Source, out *Rendered) error {
	leaveOut := noteIn(&out.LeftOut)
	a, err := o.assemble(source, leaveOut)
	if err != nil {
		return err
	}
	in := a.Input
	in.Lookup = func(query release.Ref) (map[string]any, error) {
		leaveOut(strings.TrimSpace("lookup of " + query.String()))
		return nil, nil
	}
	revision, err := o.execute(in, a.Values.Sensitive)
	if err != nil {
		return err
	}
	out.Text = o.textOf(source.Spec, in.Chart, revision.Record)
	return o.mask(out, a, in.Parser)
}

// noteIn returns a function that adds to a list what is not yet in it.
func noteIn(list *[]string) func(string) {
	return func(what string) {
		if !slices.Contains(*list, what) {
			*list = append(*list, what)
		}
	}
}

// assemble returns the input of a first install into an empty cluster.
func (o Offline) assemble(source Source, leaveOut func(what string)) (*Assembly, error) {
	kube, err := semver.NewVersion(o.KubeVersion)
	if err != nil {
		return nil, fmt.Errorf("%q is not a version of Kubernetes", o.KubeVersion)
	}
	if source.Spec.ReuseValues {
		leaveOut("the live release's values")
	}
	source.Reader.OnLeftOut, source.Reader.Lenient = leaveOut, o.Lenient
	a, err := source.Assemble()
	if err != nil {
		return nil, err
	}
	in := &a.Input
	in.Parser = helm.Parser{}
	in.Revision, in.Install = 1, true
	in.APIVersions = slices.Concat(helm.BuiltInAPIs(), o.APIVersions)
	in.KubeVersion = version.Info{
		GitVersion: "v" + kube.String(),
		Major:      fmt.Sprint(kube.Major()),
		Minor:      fmt.Sprint(kube.Minor()),
	}
	in.Lookup = helm.EmptyCluster
	return a, nil
}

// execute renders an input, and learns what it makes of secrets.
func (o Offline) execute(in helm.Input, sensitive []diff.Path) (*helm.Revision, error) {
	output, err := helm.Render(in)
	tracer := NewTracer(o.Secrets, sensitive, in, nil)
	revision, err := tracer.Open(output, err)
	if err == nil {
		tracer.LearnOutput(output)
	}
	return revision, err
}

// textOf writes a revision as helm template does.
func (o Offline) textOf(spec release.Spec, chart *helm.Chart, revision *helm.Record) string {
	var text strings.Builder
	for _, crd := range chart.CRDObjects() {
		if o.IncludeCRDs && spec.CRDs != release.CRDsSkip {
			content := strings.TrimPrefix(string(crd.File.Data), "---\n")
			fmt.Fprintf(&text, "---\n# Source: %s\n%s\n", crd.Filename, content)
		}
	}
	if !strings.HasPrefix(revision.Manifest, "---") && revision.Manifest != "" {
		text.WriteString("---\n")
	}
	text.WriteString(revision.Manifest)
	for _, hook := range revision.Hooks {
		if !spec.NoHooks {
			fmt.Fprintf(&text, "---\n# Source: %s\n%s\n", hook.Path, hook.Manifest)
		}
	}
	return text.String()
}

// mask writes the objects anew if any holds a secret. Their comments go too,
// since those could hold one.
func (o Offline) mask(out *Rendered, a *Assembly, parser helm.Parser) error {
	documents, err := parser.Parse(out.Text, "the manifest")
	if err != nil || o.Secrets.Reveal {
		return err
	}
	for _, document := range documents {
		o.Secrets.AddObject(document.Object)
	}
	o.Secrets.AddLanded(a.Input.Values)

	var text strings.Builder
	for _, document := range documents {
		rules := plan.MaskRules(document.Ref, helm.SensitiveIn(a.SensitiveFields, document.Kind, document.Name))
		masked, sensitive := o.Secrets.Change(diff.Change{Op: diff.OpAdd, To: document.Object}, rules)
		content, err := yaml.Marshal(masked.To)
		if err != nil {
			return err
		}
		fmt.Fprintf(&text, "---\n# Source: %s\n%s", document.Template, content)
		out.Masked = out.Masked || sensitive
	}
	if out.Masked || o.Secrets.Knows(out.Text) {
		out.Text = text.String()
	}
	return nil
}

// CheckChart returns an error if a release's chart cannot be loaded.
func (o Offline) CheckChart(spec release.Spec) error {
	if spec.Absent || !spec.Chart.Given() {
		return nil
	}
	if _, err := o.Charts.Load(charts.RequestFor(spec, o.source(spec, nil).Reader)); err != nil {
		return o.Secrets.Error(fmt.Errorf("%s: %w", spec.ID, err))
	}
	return nil
}
