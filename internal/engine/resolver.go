package engine

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// resolverOf returns what resolves a release's variables and references. Without a
// lookup, there is no cluster.
func resolverOf(r *manifest.Release, secrets *mask.Set, lookup helm.Lookup) manifest.Resolver {
	resolver := manifest.Resolver{Vars: r.Vars, OnSecret: secrets.Add}
	if lookup != nil {
		resolver.ReadKey = keyReader(r.Namespace, lookup)
	}
	return resolver
}

// keyReader reads keys of ConfigMaps and Secrets through a Lookup.
func keyReader(namespace string, lookup helm.Lookup) func(kind string, ref manifest.KeyRef) (string, error) {
	return func(kind string, ref manifest.KeyRef) (string, error) {
		query := release.Ref{APIVersion: "v1", Kind: kind, Namespace: cmp.Or(ref.Namespace, namespace), Name: ref.Name}
		object, err := lookup(query)
		if err != nil {
			return "", err
		}
		if object == nil {
			return "", fmt.Errorf("%s in namespace %s %w", query, query.Namespace, manifest.ErrMissing)
		}
		data, _ := object["data"].(map[string]any)
		text, found := data[ref.Key].(string)
		if !found {
			return "", fmt.Errorf("key %s of %s %w; it has [%s]", ref.Key, query, manifest.ErrMissing, strings.Join(slices.Sorted(maps.Keys(data)), ", "))
		}
		if kind == "Secret" {
			decoded, err := base64.StdEncoding.DecodeString(text)
			return string(decoded), err
		}
		return text, nil
	}
}
