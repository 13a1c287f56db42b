package render

import (
	"encoding/base64"
	"maps"
	"regexp"
	"slices"
	"sync"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A Tracer learns what a render has made of secrets.
type Tracer struct {
	secrets  *mask.Set
	declared []diff.Path
	// input is the render's, and its Lookup gives the same answers again.
	input helm.Input
	// lookups are the queries that the templates made.
	lookups []release.Ref
	// redrawn is input with another draw of chance.
	redrawn helm.Input
	// Repeat runs the templates with that, once.
	Repeat func() (*helm.Output, error)
}

// NewTracer returns a tracer for the renders of an input.
func NewTracer(secrets *mask.Set, declared []diff.Path, in helm.Input, lookups []release.Ref) *Tracer {
	t := &Tracer{secrets: secrets, declared: declared, input: in, lookups: lookups, redrawn: in.Redrawn(1)}
	t.Repeat = sync.OnceValues(func() (*helm.Output, error) { return helm.Execute(t.redrawn) })
	return t
}

// readsOther reports whether the templates look up a Secret that has a stand-in.
func (t *Tracer) readsOther(other mask.StandIn) bool {
	return slices.ContainsFunc(t.lookups, func(query release.Ref) bool {
		if !query.Is("", "Secret") {
			return false
		}
		found, _ := t.input.Lookup(query) // The render reports what is wrong.
		return found != nil && !diff.Equal(found, withOtherData(found, other))
	})
}

// withStandIns returns an input with other texts in place of its secrets, if it has any.
func (t *Tracer) withStandIns(in helm.Input, other mask.StandIn) (_ helm.Input, hasSecrets bool) {
	values, hasSecrets := t.secrets.WithStandIns(t.input.Values, t.declared, other)
	if !hasSecrets && !t.readsOther(other) {
		return in, false
	}
	in.Values = values
	in.Lookup = func(query release.Ref) (map[string]any, error) {
		found, err := t.input.Lookup(query)
		if !query.Is("", "Secret") || found == nil {
			return found, err
		}
		return withOtherData(found, other), err
	}
	return in, true
}

// withOtherData returns a Secret, or a list of them, with stand-ins for its data.
func withOtherData(answer map[string]any, other mask.StandIn) map[string]any {
	return diff.Rewrite(nil, answer, func(path diff.Path, scalar any) any {
		text, _ := scalar.(string)
		payload, err := base64.StdEncoding.DecodeString(text)
		if n := len(path); n < 2 || path[n-2].Field != "data" || err != nil {
			return scalar
		}
		return base64.StdEncoding.EncodeToString([]byte(other.For(string(payload))))
	}).(map[string]any)
}

// withEach calls try with stand-ins for each group of secrets, until it accepts one.
func (t *Tracer) withEach(base helm.Input, try func(other mask.StandIn, in helm.Input) (accepted bool)) {
	for _, settings := range []bool{false, true} {
		for _, keepsForm := range []bool{false, true} {
			other := mask.StandIn{Settings: settings, KeepsForm: keepsForm}
			if in, hasSecrets := t.withStandIns(base, other); !hasSecrets || try(other, in) {
				break
			}
		}
	}
}

// HasSecrets reports whether the templates are given any.
func (t *Tracer) HasSecrets() (has bool) {
	t.withEach(t.input, func(mask.StandIn, helm.Input) bool {
		has = true
		return true
	})
	return has
}

// LearnOutput learns, and returns, the parts of an output that derive from secrets.
func (t *Tracer) LearnOutput(out *helm.Output) (derived []string) {
	t.withEach(t.redrawn, func(other mask.StandIn, in helm.Input) bool {
		varied, err := helm.Execute(in)
		if err != nil {
			return false
		}
		texts, variedTexts := out.Texts(), varied.Texts()
		for _, name := range slices.Sorted(maps.Keys(texts)) {
			derived = append(derived, t.secrets.AddDerived(other, texts[name], variedTexts[name], func() string {
				if repeated, err := t.Repeat(); err == nil {
					return repeated.Texts()[name]
				}
				return texts[name]
			})...)
		}
		return true
	})
	return derived
}

// position matches where in a template an error arose.
var position = regexp.MustCompile(`/templates/[^\s:]+:\d+(:\d+)?`)

// learnFailure learns what the error of a render may quote. out is what the
// templates gave, if the fault came after them.
func (t *Tracer) learnFailure(out *helm.Output, failure error) {
	if out != nil {
		t.LearnOutput(out)
		for _, secret := range out.Secrets() {
			t.secrets.AddEchoed(secret.Object)
		}
		return
	}
	message := failure.Error()
	unchecked := t.input
	unchecked.SkipSchema = true
	t.withEach(unchecked, func(other mask.StandIn, in helm.Input) bool {
		// Another error would differ in every word.
		_, err := helm.Execute(in)
		if err == nil || !slices.Equal(position.FindAllString(err.Error(), -1), position.FindAllString(message, -1)) {
			return false
		}
		t.secrets.AddDerived(other, message, err.Error(), func() string { return message })
		return true
	})
}

// Open reads what helm.Render has returned. It first learns the secrets that an error may quote.
func (t *Tracer) Open(out *helm.Output, err error) (*helm.Revision, error) {
	var revision *helm.Revision
	if err == nil {
		revision, err = t.input.Parser.Open(out.Record)
	}
	if err != nil {
		t.learnFailure(out, err)
		return nil, err
	}
	return revision, nil
}
