package release

import (
	"errors"
	"maps"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// A Spec is a release as it is wanted, with every option resolved. It is carried
// whole from the source of releases to the apply, and on to the undo.
type Spec struct {
	ID
	// Absent says that the release is to be uninstalled.
	Absent bool
	// Needs lists the releases that this one needs, directly or through others.
	Needs []ID
	Options
	// Stated names the options that were set for this very release. A removal takes
	// some of the others from the release's last revision.
	Stated []string

	// Reuse is Helm's rule for the deployed values. The option reuseValues is not one of them.
	Reuse Reuse
	// RecordLabels are for the release's record. The text null removes one.
	RecordLabels map[string]string
	HideNotes    bool
	Tests        TestRun
	// PatchesHooks lets the patches reach the chart's hooks too.
	PatchesHooks bool
	// Removal is set if an uninstall has other options than an install.
	Removal *Removal

	// OneOff is set if a command line describes the release, and no manifest.
	OneOff *OneOff

	// Commands run in their order, each at its occasion.
	Commands []Command

	Chart ChartSource
	// Content may be nil if no chart is to be rendered.
	Content Content
	// Fault is why the source could not tell all of it. Such a release cannot be planned.
	Fault error
}

// Reuse is one of Helm's rules for the values of the deployed revision.
type Reuse int

// The rules of reuse.
const (
	// ReuseNothing is --reset-values.
	ReuseNothing Reuse = iota
	// ReuseIfNoneGiven is the rule without a flag.
	ReuseIfNoneGiven
	// ReuseOwn is --reset-then-reuse-values.
	ReuseOwn
	// ReuseComputed is --reuse-values, which keeps the old chart's defaults too.
	ReuseComputed
)

// Relabel returns a record's labels as they are to be.
func (s *Spec) Relabel(labels map[string]string) map[string]string {
	changed := map[string]string{}
	maps.Copy(changed, labels)
	for name, value := range s.RecordLabels {
		if changed[name] = value; value == "null" {
			delete(changed, name)
		}
	}
	return changed
}

// A Removal is how an uninstall waits, and what it runs.
type Removal struct {
	Commands []Command
	Wait     bool
	Timeout  Duration
}

// Removed returns the spec of the release's uninstall.
func (s Spec) Removed() Spec {
	s.Absent = true
	if s.Removal != nil {
		s.Wait, s.Timeout, s.Atomic, s.WaitForJobs = s.Removal.Wait, s.Removal.Timeout, false, false
		s.Commands = s.Removal.Commands
	}
	return s
}

// Content reads a release's values and plain objects. That waits until they are
// needed, since it may take secrets and a cluster.
type Content interface {
	// ReadValues gets the deployed values, which only reuseValues looks at.
	ReadValues(from Reader, deployed map[string]any) (*Values, error)
	ReadObjects(from Reader) ([]PlainObject, error)
}

// A Reader is what a source of releases may ask of a run.
type Reader struct {
	// ReadKey reads a key of a ConfigMap or Secret, which may have no namespace.
	// Without it, there is no cluster.
	ReadKey func(object Ref, key string) (string, error)
	// Helm is the one in whose way files of values are read.
	Helm HelmVersion
	// OnSecret, if set, is told each secret as it is read.
	OnSecret func(secret string)
	// OnLeftOut, if set, is told of each input that needs a cluster when there is
	// none, and a placeholder takes its place.
	OnLeftOut func(what string)
	// Lenient extends that to secrets that cannot be read.
	Lenient bool
}

// ErrMissing is what ReadKey wraps for an object or key that does not exist.
var ErrMissing = errors.New("does not exist")

// Values are what a release passes to its chart.
type Values struct {
	Tree map[string]any
	// Sources lists where keys were set, later over earlier.
	Sources []ValueSource
	// Sensitive are the paths that are declared secret.
	Sensitive []diff.Path
	// Unread names the parts of files that Helm would silently pass over.
	Unread []string
}

// A ValueSource says where the value at a path was set.
type ValueSource struct {
	Path  diff.Path
	Place string
	// Written is the value as written, if Helm reads that as something else.
	Written string
	// Evaluated says that it comes from a helmfile, whose templates have been run.
	Evaluated bool
}

// A PlainObject is an object that comes from no template.
type PlainObject struct {
	// File is the name of the file that holds it, without its folder, so that it
	// does not depend on where the command runs.
	File   string
	Fields map[string]any
	// Sensitive are the fields that hold a sensitive variable.
	Sensitive []diff.Path
}

// A Namespace is what is wanted of a namespace.
type Namespace struct {
	Labels      map[string]string `yaml:"labels" doc:"Labels to set. Others are left alone."`
	Annotations map[string]string `yaml:"annotations" doc:"Annotations to set. Others are left alone."`
}
