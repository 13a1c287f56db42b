package main

import (
	"errors"
	"os"
	"path/filepath"

	"sigs.k8s.io/yaml"
)

// A release has the keys that our manifest and helmfile's share.
type release struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Chart     string `json:"chart"`
	Version   string `json:"version,omitempty"`
	Wait      bool   `json:"wait"`

	valuesFiles []string
}

// manifests are the paths of two files that ask for the same releases.
type manifests struct{ ours, peer string }

// manifests writes releases that wait for no pod: the simulated node would decide
// how long that takes.
func (b *bench) manifests(releases ...release) (manifests, error) {
	type ourRelease struct {
		release
		Files []string `json:"valuesFiles,omitempty"`
	}
	type peerRelease struct {
		release
		Files []string `json:"values,omitempty"`
	}
	var ours []ourRelease
	var peer []peerRelease
	for _, r := range releases {
		ours = append(ours, ourRelease{r, r.valuesFiles})
		peer = append(peer, peerRelease{r, r.valuesFiles})
	}
	dir, err := os.MkdirTemp(b.dir, "manifests-")
	if err != nil {
		return manifests{}, err
	}
	m := manifests{ours: filepath.Join(dir, "release.yaml"), peer: filepath.Join(dir, "helmfile.yaml")}
	return m, errors.Join(writeReleases(m.ours, "", ours), writeReleases(m.peer, skipDeps, peer))
}

// skipDeps keeps whoever reads the helmfile from fetching subcharts, which the charts have.
const skipDeps = "helmDefaults: {skipDeps: true}\n"

func writeReleases[R any](path, preamble string, releases []R) error {
	text, err := yaml.Marshal(map[string][]R{"releases": releases})
	if err != nil {
		return err
	}
	return os.WriteFile(path, append([]byte(preamble), text...), 0o600)
}
