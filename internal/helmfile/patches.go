package helmfile

import (
	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// jsonPatchKeys are an entry of jsonPatches.
type jsonPatchKeys struct {
	Target *release.PatchTarget `yaml:"target"`
	Patch  yaml.Node            `yaml:"patch"`
	Path   string               `yaml:"path"`
}

// setPatches gives a spec its patches, in helmfile's order.
func (d *definition) setPatches(spec *release.Spec) error {
	spec.PatchesHooks = true
	if err := d.eachPatch(d.JSONPatches, func(entry *yaml.Node) error {
		keys, err := read[jsonPatchKeys](d.loader, entry)
		patch := release.Patch{Target: keys.Target}
		switch {
		case err != nil:
		case keys.Target == nil, (keys.Path == "") == keys.Patch.IsZero():
			err = d.at(entry).Errorf("a JSON patch needs a target, and either patch or path")
		case keys.Path != "":
			patch.Path = release.Path(yamlfile.FromDir(d.state.dir, keys.Path))
		default:
			patch.Patch, err = d.textOf(&keys.Patch)
		}
		spec.Patches = append(spec.Patches, patch)
		return err
	}); err != nil {
		return err
	}
	return d.eachPatch(d.StrategicMergePatches, func(patch *yaml.Node) error {
		text, err := d.textOf(patch)
		spec.Patches = append(spec.Patches, release.Patch{Patch: text})
		return err
	})
}

// eachPatch visits the entries that are written in place, and the documents of those that name a file.
func (d *definition) eachPatch(entries []yaml.Node, visit func(*yaml.Node) error) error {
	for i := range entries {
		documents := []*yaml.Node{&entries[i]}
		if entries[i].Kind == yaml.ScalarNode {
			source, found, err := d.readFile(&entries[i], false)
			documents = nil
			if found && err == nil {
				documents, err = source.parse(yamlfile.Parse)
			}
			if err != nil {
				return err
			}
			for n, document := range documents {
				documents[n] = d.adopt(source.file, document)
			}
		}
		for _, document := range documents {
			if err := visit(document); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *definition) textOf(patch *yaml.Node) (release.PatchText, error) {
	var tree any
	if err := d.decode(withTextKeys(patch), &tree); err != nil {
		return "", err
	}
	text, err := toYAML(tree)
	return release.PatchText(text), err
}
