package manifest

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/vals"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// placeholder stands in for a value that was left out.
const placeholder = "placeholder"

// leaveOut reports a reference that cannot be read, and returns the text that stands in for it.
func (r resolver) leaveOut(v Value) string {
	switch ref := v.Reference; {
	case r.comparing:
		r.OnLeftOut(ref.describe())
		// It differs where the reference does, so that pointing it elsewhere is a change.
		digest := sha256.Sum256([]byte(ref.identity(filepath.Dir(v.At.File))))
		return fmt.Sprintf("%s-%x", placeholder, digest[:4])
	case ref.Secret != nil:
		r.OnLeftOut(fmt.Sprintf("Secret %s (%s)", ref.Secret.Name, v.At))
	default:
		r.OnLeftOut(fmt.Sprintf("the reference at %s", v.At))
	}
	return placeholder
}

// describe names what a reference reads, in the same words wherever it is written.
func (ref *Reference) describe() string {
	switch {
	case ref.Env != "":
		return "the environment variable " + ref.Env
	case ref.File != "":
		return "the file " + string(ref.File)
	case ref.Sops != "":
		return secretsIn(string(ref.Sops))
	case ref.Vals != "":
		return "the reference " + vals.Redact(ref.Vals)
	default:
		return "Secret " + ref.Secret.Name
	}
}

func secretsIn(file string) string { return "the secrets in " + file }

// identity is all that is known of the value without reading it. It is the same in a copy of dir.
func (ref *Reference) identity(dir string) string {
	switch {
	case ref.Env != "":
		return "env " + ref.Env
	case ref.File != "":
		if relative, err := filepath.Rel(dir, string(ref.File)); err == nil {
			return "file " + relative
		}
		return "file " + string(ref.File)
	case ref.Sops != "":
		return "sops " + ref.Key + " " + encrypted(string(ref.Sops), ref.Key)
	case ref.Vals != "":
		return "vals " + ref.Vals
	default:
		return fmt.Sprintf("secret %s %s %s", ref.Secret.Namespace, ref.Secret.Name, ref.Secret.Key)
	}
}

// encrypted returns what a sops file holds at a key, or if that cannot be told, all that it holds.
func encrypted(file, key string) string {
	content, _ := yamlfile.ReadFile(file) // Without it, the key alone is the identity.
	var tree map[string]any
	if path, err := diff.ParsePath(key); err == nil && key != "" && yaml.Unmarshal(content, &tree) == nil {
		value, _ := path.In(tree)
		return fmt.Sprint(value)
	}
	return string(content)
}
