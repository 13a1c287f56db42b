package plan

import (
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
	"github.com/kubectlrelease/kubectl-release/internal/plan/notes"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A Snapshot is a release as a record holds it, or as a manifest renders it without a cluster.
// It holds secrets.
type Snapshot struct {
	release.ID
	// Revision has no number if it is only rendered.
	release.Revision
	// Defaults are those of its chart.
	Defaults   map[string]any
	ChartNotes notes.Sources
	Sources    []release.ValueSource
	// Sensitive are the values that are declared secret, and SensitiveFields such fields of plain objects.
	Sensitive       []diff.Path
	SensitiveFields map[release.Ref][]diff.Path
	// Generated is how another render of it differs.
	Generated Differences
	// LeftOut lists the inputs that placeholders stand in for.
	LeftOut []string
	// Err is why there is no more of it than its ID. It is masked.
	Err error
}

// ValueListing returns the snapshot's own values, or those over its chart's defaults, masked.
// secrets must have learnt from its Secrets.
func (s *Snapshot) ValueListing(secrets *mask.Set, withDefaults bool) []Field {
	secrets.AddValues(s.Values, s.Sensitive)
	values, sources := s.Values, s.Sources
	if withDefaults {
		values = computed(s.Defaults, s.Values)
	}
	rules := mask.Rules{Declared: diff.SetOf(s.Sensitive, secrets.AddLanded(s.Values), secrets.Landed(values))}
	fields := ValueFields(nil, values, sources, secrets, rules)
	if !withDefaults {
		return fields
	}
	for i, field := range fields {
		if _, isSet := field.Path.In(s.Values); isSet {
			fields[i].Source = "yours"
		}
	}
	return without(fields, func(f Field) bool { return inherited(f.Path, values) })
}

// portable returns its documents without the release's namespace, which then makes no difference.
func (s *Snapshot) portable() []release.Document {
	documents := s.Documents()
	for i, document := range documents {
		if document.Namespace == s.Namespace {
			documents[i].Namespace = ""
			documents[i].Object = release.InNamespace(document.Object, "").Object
		}
	}
	return documents
}
