package render

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// NewReader returns what a release's source reads through. Without a lookup, there is no cluster.
func NewReader(namespace string, secrets *mask.Set, lookup helm.Lookup) release.Reader {
	reader := release.Reader{OnSecret: secrets.Add}
	if lookup != nil {
		reader.ReadKey = func(ref release.Ref, key string) (string, error) {
			return readKey(lookup, ref.Placed(true, namespace), key)
		}
	}
	return reader
}

func readKey(lookup helm.Lookup, ref release.Ref, key string) (string, error) {
	object, err := lookup(ref)
	if err != nil {
		return "", err
	}
	if object == nil {
		return "", fmt.Errorf("%s in namespace %s %w", ref, ref.Namespace, release.ErrMissing)
	}
	data, _ := object["data"].(map[string]any)
	text, found := data[key].(string)
	if !found {
		keys := strings.Join(slices.Sorted(maps.Keys(data)), ", ")
		return "", fmt.Errorf("key %s of %s %w; it has [%s]", key, ref, release.ErrMissing, keys)
	}
	if ref.Kind == "Secret" {
		decoded, err := base64.StdEncoding.DecodeString(text)
		return string(decoded), err
	}
	return text, nil
}
