package manifest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/sops"
	"github.com/kubectlrelease/kubectl-release/internal/vals"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// A resolver turns values and variables into what they stand for.
type resolver struct {
	release.Reader
	vars  Vars
	files yamlfile.Reader
	// comparing is that of Settings.
	comparing bool
	// secret says that whatever is resolved is used as a secret.
	secret bool
}

// text is value for what can only be a string. A Value that is not set gives "".
func (r resolver) text(v Value) (string, error) {
	if v.Scalar == nil && v.Reference == nil {
		return "", nil
	}
	scalar, _, err := r.value(v)
	if err != nil {
		return "", err
	}
	return scalar.Value, nil
}

// value returns the scalar that v stands for, and whether it is secret.
func (r resolver) value(v Value) (scalar *yaml.Node, sensitive bool, err error) {
	if v.fault != nil {
		return nil, false, v.fault
	}
	ref := v.Reference
	if ref == nil {
		return r.expand(v.At.File, v.Scalar)
	}
	sensitive = ref.Sensitive || ref.Sops != "" || ref.Secret != nil || ref.Vals != ""
	text, err := r.read(ref)
	missing := errors.Is(err, release.ErrMissing) || errors.Is(err, fs.ErrNotExist)
	switch {
	case err == nil:
	case errors.Is(err, errNoCluster) && r.OnLeftOut != nil:
		return yamlfile.String(r.leaveOut(v), v.At.Line), sensitive, nil
	case missing && (ref.has("default") || ref.Secret != nil && ref.Secret.Optional):
		text = ref.Default
	case r.Lenient && (ref.File == "" || missing && (sensitive || r.secret)): // Any other file belongs in the repository.
		return yamlfile.String(r.leaveOut(v), v.At.Line), sensitive, nil
	default:
		return nil, false, v.At.Errorf("%v", err)
	}
	if sensitive && r.OnSecret != nil {
		r.OnSecret(text)
	}
	return yamlfile.String(text, v.At.Line), sensitive, nil
}

var errNoCluster = errors.New("a secretKeyRef can only be used in values, manifests and credentials")

func (r resolver) read(ref *Reference) (string, error) {
	switch {
	case ref.Env != "":
		if value := os.Getenv(ref.Env); value != "" {
			return value, nil
		}
		return "", unsetError(ref.Env)
	case ref.File != "":
		content, err := r.files.ReadFile(string(ref.File))
		return string(content), err
	case ref.Sops != "":
		text, found, err := sops.Value(string(ref.Sops), ref.Key)
		if err == nil && !found {
			err = fmt.Errorf("key %s of %s %w", ref.Key, ref.Sops, release.ErrMissing)
		}
		return text, err
	case ref.Vals != "":
		return ref.readVals()
	case r.ReadKey == nil:
		return "", errNoCluster
	default:
		return r.readKey("Secret", *ref.Secret)
	}
}

func readVals(dir, reference string) (string, error) {
	answers, err := vals.Resolve(dir, reference)
	if err != nil {
		return "", err
	}
	return vals.Scalar(answers[0])
}

func (r resolver) readKey(kind string, ref KeyRef) (string, error) {
	return r.ReadKey(release.Ref{APIVersion: "v1", Kind: kind, Namespace: ref.Namespace, Name: ref.Name}, ref.Key)
}

type unsetError string

func (name unsetError) Error() string {
	return "the environment variable " + string(name) + " is unset or empty; set it, or give a default"
}

func (unsetError) Is(target error) bool { return target == release.ErrMissing }
