package engine

import (
	"encoding/base64"
	"maps"
	"regexp"
	"slices"
	"sync"

	"helm.sh/helm/v3/pkg/release"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
)

// learnDeclared learns what was declared secret in a stored revision, and returns
// the paths of those values. For one that Helm wrote, the others must tell.
func learnDeclared(secrets *mask.Set, history *helm.History, r *release.Release) ([]diff.Path, error) {
	stamp, err := helm.StampOf(r)
	if err != nil {
		return nil, err
	}
	paths := stamp.Sensitive
	if stamp.Version == 0 {
		ours, err := history.LastStamped()
		if err != nil {
			return nil, err
		}
		if ours != nil {
			paths, _ = learnDeclared(secrets, history, ours) // Its stamp was read.
		}
		paths = append(paths, history.EverDeclared(r)...)
	}
	secrets.AddValues(r.Config, paths)
	secrets.AddParts(stamp.Derived.In(r))
	return paths, nil
}

// A tracer learns what a render has made of secrets.
type tracer struct {
	secrets  *mask.Set
	declared []diff.Path
	// input is the render's, and its Lookup gives the same answers again.
	input helm.Input
	// readSecrets says that the templates looked up a Secret.
	readSecrets bool
	// shifted is input at another time, and repeat runs that.
	shifted func() helm.Input
	repeat  func() (*helm.Output, error)
}

func newTracer(secrets *mask.Set, declared []diff.Path, in helm.Input, readSecrets bool) *tracer {
	t := &tracer{secrets: secrets, declared: declared, input: in, readSecrets: readSecrets, shifted: sync.OnceValue(in.Elsewhen)}
	t.repeat = sync.OnceValues(func() (*helm.Output, error) { return helm.Execute(t.shifted()) })
	return t
}

func readsSecrets(lookups []plan.Ref) bool {
	return slices.ContainsFunc(lookups, func(query plan.Ref) bool { return query.Is("", "Secret") })
}

// withStandIns returns the input with other texts in place of its secrets, if it has any.
func (t *tracer) withStandIns(other mask.StandIn) (_ helm.Input, hasSecrets bool) {
	values, hasSecrets := t.secrets.WithStandIns(t.input.Values, t.declared, other)
	if !hasSecrets && !t.readSecrets {
		return t.input, false
	}
	in := t.shifted() // It is spared the making of keys.
	in.Values = values
	in.Lookup = func(query plan.Ref) (map[string]any, error) {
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
		if n := len(path); n < 2 || path[n-2].Field != "data" || err != nil || !mask.Traceable(string(payload)) {
			return scalar
		}
		return base64.StdEncoding.EncodeToString([]byte(other(string(payload))))
	}).(map[string]any)
}

// learnOutput learns, and returns, the parts of an output that derive from secrets.
func (t *tracer) learnOutput(out *helm.Output) (derived []string) {
	for _, other := range mask.StandIns {
		in, hasSecrets := t.withStandIns(other)
		if !hasSecrets {
			return nil
		}
		varied, err := helm.Execute(in)
		if err != nil {
			continue
		}
		texts, variedTexts := out.Texts(), varied.Texts()
		for _, name := range slices.Sorted(maps.Keys(texts)) {
			derived = append(derived, t.secrets.AddDerived(texts[name], variedTexts[name], func() string {
				if repeated, err := t.repeat(); err == nil {
					return repeated.Texts()[name]
				}
				return texts[name]
			})...)
		}
		break
	}
	return derived
}

// position matches where in a template an error arose.
var position = regexp.MustCompile(`/templates/[^\s:]+:\d+(:\d+)?`)

// learnFailure learns what the error of a render may quote. out is what the
// templates gave, if the fault came after them.
func (t *tracer) learnFailure(out *helm.Output, failure error) {
	if out != nil {
		t.learnOutput(out)
		for _, secret := range out.Secrets() {
			t.secrets.AddEchoed(secret.Object)
		}
		return
	}
	message := failure.Error()
	for _, other := range mask.StandIns {
		in, hasSecrets := t.withStandIns(other)
		if !hasSecrets {
			return
		}
		// Another error would differ in every word.
		_, err := helm.Execute(in)
		if err != nil && slices.Equal(position.FindAllString(err.Error(), -1), position.FindAllString(message, -1)) {
			t.secrets.AddDerived(message, err.Error(), func() string { return message })
			return
		}
	}
}
