package helm

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
	"github.com/kubectlrelease/kubectl-release/internal/release"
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
	// Checks is a fingerprint of what could only have failed the render.
	Checks string `json:"checks,omitempty"`
	// Extras is one of the chart's files that few templates read, and Versions one of the
	// UIDs and resource versions of what it looked up. Older stamps have neither.
	Extras   string `json:"extras,omitempty"`
	Versions string `json:"versions,omitempty"`
	// Pinned is one of a render without chance, if the cluster's answers may change it.
	Pinned string `json:"pinned,omitempty"`
	// Helm is the one whose way of rendering it got. Older stamps mean Helm 3.
	Helm release.HelmVersion `json:"helm,omitempty"`
	// APIs and Lookups are what it asked of the cluster. Asking again tells, without
	// a render, whether Cluster still holds.
	APIs    []string      `json:"apis,omitempty"`
	Lookups []release.Ref `json:"lookups,omitempty"`
	// Revision and Install are what the templates were told.
	Revision int  `json:"revision"`
	Install  bool `json:"install,omitempty"`
	// Sensitive are the secret values, and SensitiveFields the secrets in plain
	// objects.
	Sensitive       []diff.Path      `json:"sensitive,omitempty"`
	SensitiveFields []SensitiveField `json:"sensitiveFields,omitempty"`
	// Derived is where the templates put secrets, in whatever form.
	Derived Excerpts `json:"derived,omitzero"`
	// Kept names the release's own Secrets that its chart reads with lookup.
	Kept []string `json:"kept,omitempty"`
	// Needs lets a release that is no longer listed be removed before those it needs.
	Needs []release.ID `json:"needs,omitempty"`
	// Commit is the manifest's git commit.
	Commit string `json:"commit,omitempty"`
	// OneOff says that only command lines have applied the release, and no manifest.
	OneOff bool `json:"oneOff,omitempty"`
	// Subcharts says whether the chart had any, in use or not. It is nil if that is not known.
	Subcharts *bool `json:"subcharts,omitempty"`
	Settings
}

// Settings are what commands need to know of a release without its manifest.
type Settings struct {
	Owner          string `json:"owner,omitempty"`
	Environment    string `json:"environment,omitempty"`
	KeepResources  bool   `json:"keepResources,omitempty"`
	KeepHistory    bool   `json:"keepHistory,omitempty"`
	ServiceAccount string `json:"serviceAccount,omitempty"`
}

// A SensitiveField is a field of an object that holds a secret.
type SensitiveField struct {
	Kind string    `json:"kind"`
	Name string    `json:"name"`
	Path diff.Path `json:"path"`
}

// Excerpts are parts of a revision's manifest, hooks and notes. They are kept as
// positions, since helm get metadata prints the stamp.
type Excerpts struct {
	// Length is that of the whole text, and shows if a tool has since edited it.
	Length int      `json:"length"`
	Places [][2]int `json:"places"`
}

// Manifests returns the text of a revision's objects and hooks.
func Manifests(r *Record) string {
	texts := []string{r.Manifest}
	for _, hook := range r.Hooks {
		texts = append(texts, hook.Manifest)
	}
	return strings.Join(texts, "\n")
}

func textOf(r *Record) string { return Manifests(r) + "\n" + r.Info.Notes }

// ExcerptsOf finds parts in a revision.
func ExcerptsOf(r *Record, parts []string) Excerpts {
	if len(parts) == 0 {
		return Excerpts{}
	}
	text := textOf(r)
	return Excerpts{Length: len(text), Places: mask.Locate(parts, text)}
}

// In returns the excerpts' texts.
func (e Excerpts) In(r *Record) []string {
	if len(e.Places) == 0 {
		return nil
	}
	var parts []string
	text := textOf(r)
	for _, at := range e.Places {
		if len(text) == e.Length && 0 <= at[0] && at[0] <= at[1] && at[1] <= len(text) {
			parts = append(parts, text[at[0]:at[1]])
		}
	}
	return parts
}

// StampOf returns a revision's stamp, which is empty if Helm wrote it.
func StampOf(r *Record) (Stamp, error) {
	var stamp Stamp
	text, stamped := r.Chart.Metadata.Annotations[stampAnnotation]
	if !stamped {
		return stamp, nil
	}
	if err := json.Unmarshal([]byte(text), &stamp); err != nil || stamp.Version > stampVersion {
		return stamp, fmt.Errorf("revision %d was written by a newer version of this plugin, "+
			"or its %s annotation is damaged; upgrade the plugin", r.Version, stampAnnotation)
	}
	return stamp, nil
}

// Attach stores the stamp in a rendered revision.
func (s Stamp) Attach(r *Record) error {
	s.Version = stampVersion
	text, err := json.Marshal(s)
	if err != nil {
		return err
	}
	annotate(r, stampAnnotation, string(text))
	return nil
}

// annotate sets an annotation of a record's chart. The chart is copied, because
// templates can print its annotations.
func annotate(r *Record, key, value string) {
	annotated, metadata := *r.Chart, *r.Chart.Metadata
	metadata.Annotations = map[string]string{}
	maps.Copy(metadata.Annotations, r.Chart.Metadata.Annotations)
	metadata.Annotations[key] = value
	annotated.Metadata, r.Chart = &metadata, &annotated
}

// SensitiveIn returns the paths that fields declare secret in one object.
func SensitiveIn(fields []SensitiveField, kind, name string) []diff.Path {
	var paths []diff.Path
	for _, field := range fields {
		if field.Kind == kind && field.Name == name {
			paths = append(paths, field.Path)
		}
	}
	return paths
}

// SensitiveByObject returns the paths that fields declare secret in each of some documents.
func SensitiveByObject(fields []SensitiveField, documents []release.Document) map[release.Ref][]diff.Path {
	paths := map[release.Ref][]diff.Path{}
	for _, document := range documents {
		paths[document.Ref] = SensitiveIn(fields, document.Kind, document.Name)
	}
	return paths
}
