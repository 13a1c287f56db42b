// Package helm holds what the engine needs of the Helm SDK: rendering, release
// records, and the actions that write them.
package helm

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	helmrelease "helm.sh/helm/v3/pkg/release"
	"k8s.io/apimachinery/pkg/version"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// An Input is everything that a render depends on, besides chance and the clock.
type Input struct {
	release.ID
	// Helm says whose way of rendering it gets.
	Helm release.HelmVersion
	// Chart must have been through Prepare.
	Chart      *chart.Chart
	Values     map[string]any
	SkipSchema bool
	Options
	// OneOff words the advice in errors.
	OneOff *release.OneOff

	Revision int
	Install  bool

	KubeVersion version.Info
	APIVersions []string
	Lookup      Lookup

	// Parser, if set, keeps what the render parses.
	Parser Parser

	// None of these is set in a render that may be deployed.
	keyless bool
	draw    *draw
	minor   *otherMinor
}

// A HookRecord is a hook as a record holds it.
type HookRecord = helmrelease.Hook

// Options are what a manifest adds to a chart's own render.
type Options struct {
	DNS           bool              `json:"dns,omitempty"`
	SubchartNotes bool              `json:"subchartNotes,omitempty"`
	Labels        map[string]string `json:"labels,omitempty"`
	Annotations   map[string]string `json:"annotations,omitempty"`
	// Plain holds documents that are not templates, by file name.
	Plain map[string]string `json:"plain,omitempty"`

	// Rewrite, if set, has the last word on the manifest, and may change the hooks. RewriteID
	// stands for it in the fingerprint, and Opaque says that it may depend on more than that.
	Rewrite   func(manifest string, hooks []*HookRecord) (string, error) `json:"-"`
	RewriteID string                                                     `json:"rewrite,omitempty"`
	Opaque    bool                                                       `json:"-"`
}

// Prepare drops the subcharts that the values switch off, and imports values
// from the others. It uses up the chart that was loaded.
func (in *Input) Prepare() (err error) {
	in.Chart, err = in.dialect().prepare(in.Chart, in.Values)
	return err
}

// An Output is a rendered revision.
type Output struct {
	Record *Record
	// APIs are those that the templates asked about.
	APIs []string

	files map[string]string
}

// Render returns the revision that Helm would store for the input. If a fault comes
// after the templates have run, their output is returned beside it.
func Render(in Input) (*Output, error) {
	out, err := Execute(in)
	if err != nil {
		return nil, err
	}
	out.Record.Hooks, out.Record.Manifest, err = in.join(out.files)
	return out, err
}

// Vary makes a revision of what Execute gave for a variation of the output's input.
// It may leave out the files that came out the same.
func (o *Output) Vary(in Input, varied *Output) (_ *Record, err error) {
	files, revision := maps.Clone(varied.files), *varied.Record
	if in.Rewrite == nil { // A patch may lead from one file to another.
		maps.DeleteFunc(files, func(name, text string) bool { return text == o.files[name] })
	}
	revision.Hooks, revision.Manifest, err = in.join(files)
	return &revision, err
}

// Texts returns what each template gave, the notes included.
func (o *Output) Texts() map[string]string {
	texts := maps.Clone(o.files)
	texts[notesFile] = o.Record.Info.Notes
	return texts
}

// Secrets returns those of the templates' documents that parse.
func (o *Output) Secrets() []release.Document {
	var secrets []release.Document
	for _, file := range o.files {
		for text := range cutAtSeparators(file) {
			documents, _ := parseDocument(text)
			secrets = append(secrets, slices.DeleteFunc(documents, func(d release.Document) bool {
				return !d.Is("", "Secret")
			})...)
		}
	}
	return secrets
}

// Execute runs the templates. Its output has no manifest and no hooks yet.
func Execute(in Input) (*Output, error) {
	wanted := in.Chart.Metadata.KubeVersion
	if wanted != "" && !chartutil.IsCompatibleRange(wanted, in.KubeVersion.GitVersion) {
		return nil, fmt.Errorf("chart %s needs Kubernetes %s, and the cluster runs %s",
			in.Chart.Name(), wanted, in.KubeVersion.GitVersion)
	}
	if err := in.checkSchemas(); err != nil {
		return nil, err
	}
	var files map[string]string
	dialect := in.dialect()
	apis, err := in.witness(func(capabilities any) error {
		values, err := dialect.coalesce(in.Chart, in.Values) // Anew each time, since templates may change them.
		if err != nil {
			return err
		}
		top := map[string]any{"Values": values, "Release": in.releaseObject(), "Capabilities": capabilities}
		files, err = dialect.execute(in.Chart, top, in.Lookup, in.functions())
		return err
	})
	if err != nil && in.Helm != release.Helm4 && helm4Function.MatchString(err.Error()) {
		return nil, fmt.Errorf("%w: only Helm 4 has it; %s", err, in.OneOff.HowTo(release.SetHelm4))
	}
	if err != nil {
		return nil, err
	}
	info := &helmrelease.Info{Notes: in.takeNotes(files)}
	maps.Copy(files, in.Plain)
	return &Output{APIs: apis, files: files, Record: &Record{
		Name: in.Name, Namespace: in.Namespace, Version: in.Revision, Chart: in.Chart, Config: in.Values, Info: info,
	}}, nil
}

// releaseObject is .Release.
func (in Input) releaseObject() map[string]any {
	return map[string]any{
		"Name":      in.Name,
		"Namespace": in.Namespace,
		"Revision":  in.Revision,
		"IsInstall": in.Install,
		"IsUpgrade": !in.Install,
		"Service":   "Helm",
	}
}

const notesFile = "NOTES.txt"

// takeNotes removes the notes from the files, and returns those to show.
func (in Input) takeNotes(files map[string]string) string {
	own := path.Join(in.Chart.Name(), "templates", notesFile)
	notes := []string{files[own]}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if strings.HasSuffix(name, notesFile) {
			if in.SubchartNotes && name != own {
				notes = append(notes, files[name])
			}
			delete(files, name)
		}
	}
	return strings.Join(slices.DeleteFunc(notes, func(text string) bool { return text == "" }), "\n")
}

// join sorts the files' documents into hooks and a manifest, as Helm does.
func (in Input) join(files map[string]string) (hooks []*helmrelease.Hook, manifest string, err error) {
	hooks, documents, err := in.sortDocuments(files)
	if err != nil {
		return nil, "", err
	}
	for _, hook := range hooks {
		if hook.Manifest, err = in.decorate(hook.Manifest); err != nil {
			return nil, "", fmt.Errorf("%s: %w", hook.Path, err)
		}
	}
	var joined strings.Builder
	for _, document := range documents {
		content, err := in.decorate(document.Content + "\n")
		if err != nil {
			return nil, "", fmt.Errorf("%s: %w", document.Name, err)
		}
		fmt.Fprintf(&joined, "---\n# Source: %s\n%s", document.Name, content)
	}
	manifest = joined.String()
	if in.Rewrite != nil {
		manifest, err = in.Rewrite(manifest, hooks)
	}
	return hooks, manifest, err
}
