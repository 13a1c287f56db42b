package engine

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v3/pkg/chartutil"
	"k8s.io/apimachinery/pkg/version"
	"sigs.k8s.io/yaml"

	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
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
func (o Offline) Render(r *manifest.Release) (*Rendered, error) {
	out := &Rendered{}
	if err := o.render(assembler{release: r, resolver: resolverOf(r, o.Secrets, nil)}, out); err != nil {
		return out, o.Secrets.Error(fmt.Errorf("%s: %w", r.ID(), err))
	}
	return out, nil
}

// render leaves out the inputs that parts has no cluster for.
func (o Offline) render(parts assembler, out *Rendered) error {
	r := parts.release
	leaveOut := func(what string) {
		if !slices.Contains(out.LeftOut, what) {
			out.LeftOut = append(out.LeftOut, what)
		}
	}
	kube, err := semver.NewVersion(o.KubeVersion)
	if err != nil {
		return fmt.Errorf("%q is not a version of Kubernetes", o.KubeVersion)
	}
	if r.ReuseValues {
		leaveOut("the live release's values")
	}
	parts.resolver.OnLeftOut, parts.resolver.Lenient, parts.charts, parts.secrets = leaveOut, o.Lenient, o.Charts, o.Secrets
	a, err := parts.assemble()
	if err != nil {
		return err
	}

	in := a.input
	in.Parser = helm.Parser{}
	in.Revision, in.Install, in.APIVersions = 1, true, slices.Concat(chartutil.DefaultVersionSet, o.APIVersions)
	in.KubeVersion = version.Info{GitVersion: "v" + kube.String(), Major: strconv.FormatUint(kube.Major(), 10), Minor: strconv.FormatUint(kube.Minor(), 10)}
	in.Lookup = func(query release.Ref) (map[string]any, error) {
		leaveOut(strings.TrimSpace("lookup of " + query.String()))
		return nil, nil
	}
	revision, err := helm.Render(in)
	tracer := newTracer(o.Secrets, a.merged.Sensitive, in, nil)
	if err == nil {
		_, err = parseContents(in.Parser, revision.Release)
	}
	if err != nil {
		tracer.learnFailure(revision, err)
		return err
	}
	tracer.learnOutput(revision)
	var text strings.Builder
	for _, crd := range in.Chart.CRDObjects() {
		if o.IncludeCRDs && r.CRDs != manifest.CRDsSkip {
			fmt.Fprintf(&text, "---\n# Source: %s\n%s\n", crd.Filename, strings.TrimPrefix(string(crd.File.Data), "---\n"))
		}
	}
	if !strings.HasPrefix(revision.Manifest, "---") && revision.Manifest != "" {
		text.WriteString("---\n")
	}
	text.WriteString(revision.Manifest)
	for _, hook := range revision.Hooks {
		if !r.NoHooks {
			fmt.Fprintf(&text, "---\n# Source: %s\n%s\n", hook.Path, hook.Manifest)
		}
	}
	out.Text = text.String()
	return o.mask(out, a, in.Parser)
}

// mask writes the objects anew if any holds a secret. Their comments go too,
// since those could hold one.
func (o Offline) mask(out *Rendered, a *assembly, parser helm.Parser) error {
	documents, err := parser.Parse(out.Text, "the manifest")
	if err != nil || o.Secrets.Reveal {
		return err
	}
	for _, document := range documents {
		o.Secrets.AddObject(document.Object)
	}
	o.Secrets.AddLanded(a.input.Values)

	var text strings.Builder
	for _, document := range documents {
		rules := plan.MaskRules(document.Ref, sensitiveIn(a.sensitiveFields, document.Kind, document.Name))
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
