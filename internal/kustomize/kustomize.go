// Package kustomize builds kustomizations, and applies kustomize's patches to a
// rendered manifest.
//
// A build respells, drops or refuses much that Helm would send as it is, so a
// manifest never goes through one. Each patch is applied to the objects that it
// selects, and sees only the parts of them that it names.
package kustomize

import (
	"cmp"
	"fmt"
	"sync"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// globalSchema guards kustomize's one schema, which every build sets.
var globalSchema sync.Mutex

// Build builds the kustomization in a folder.
func Build(dir string) ([]byte, error) {
	globalSchema.Lock()
	defer globalSchema.Unlock()
	built, err := build(filesys.MakeFsOnDisk(), dir)
	if err != nil {
		return nil, err
	}
	return built.AsYaml()
}

func build(files filesys.FileSystem, dir string) (resmap.ResMap, error) {
	return krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, dir)
}

// A Patch is one entry of a kustomization's patches. Its JSON is part of stored fingerprints.
type Patch struct {
	Text   string               `json:"patch"`
	Target *release.PatchTarget `json:"target,omitempty"`
	// File is where the text comes from, if it has a file of its own.
	File string `json:"-"`
}

// Apply applies the patches in order, across some manifests. A document that they do not change keeps its text.
func Apply(manifests []string, patches []Patch) (patched []string, _ error) {
	var objects []*object
	documents := make([][]document, len(manifests))
	for i, manifest := range manifests {
		documents[i] = split(manifest)
		for _, d := range documents[i] {
			objects = append(objects, d.objects...)
		}
	}
	if err := applyAll(objects, patches); err != nil {
		return nil, err
	}
	for _, own := range documents {
		patched = append(patched, join(own))
	}
	return patched, nil
}

func applyAll(objects []*object, patches []Patch) error {
	globalSchema.Lock()
	defer globalSchema.Unlock()
	for i, patch := range patches {
		if err := patch.apply(objects); err != nil {
			return fmt.Errorf("%s: %w", cmp.Or(patch.File, fmt.Sprint("entry ", i+1)), err)
		}
	}
	return followRenames(objects)
}
