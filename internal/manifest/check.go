package manifest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/program"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

var accountName = regexp.MustCompile(`^([^/:]+/)?[^/:]+$`)

// check finds the faults that no single key shows, and completes the releases.
func (d *decoder) check(m *Manifest) {
	d.checkRepositories(m.Repositories)

	seen := map[release.ID]yamlfile.Position{}
	for i := range m.Releases {
		r := &m.Releases[i]
		if r.keys == nil || !r.Enabled { // One that is not a map has been reported.
			continue
		}
		d.checkRelease(r)
		d.checkOptions(r)
		if r.Chart != "" {
			r.Source = d.chartSource(r, d.repositories(m.Repositories))
		}
		if first, repeated := seen[r.ID()]; repeated && r.Name != "" {
			d.fail(r.At("name"), "release %s is already defined at %s; rename or remove one", r.ID(), first)
		} else {
			seen[r.ID()] = r.At("name")
		}
	}
}

func (d *decoder) checkRepositories(repositories []Repository) {
	seen := map[string]yamlfile.Position{}
	for _, repo := range repositories {
		switch first, repeated := seen[repo.Name]; {
		case !repo.has("url"):
			d.fail(repo.at, "a repository needs a url")
		case repeated && repo.Name != "":
			d.fail(repo.At("name"), "repository %s is already defined at %s; rename or remove one", repo.Name, first)
		case repo.has("username") != repo.has("password"):
			d.fail(repo.at, "a repository needs both username and password, or neither")
		case repo.has("certFile") != repo.has("keyFile"):
			d.fail(repo.at, "a repository needs both certFile and keyFile, or neither")
		}
		seen[repo.Name] = repo.At("name")
	}
}

func (d *decoder) checkRelease(r *Release) {
	switch {
	case r.Name == "" && !d.failedAt(r.At("name")):
		d.add(d.invalid(r.At("name"), "this release needs a name"))
	case r.Name != "" && release.CheckName(r.Name) != nil:
		d.add(d.invalid(r.At("name"), "%v", release.CheckName(r.Name)))
	}
	if r.has("namespace") {
		d.checkNamespace(r.At("namespace"), r.Namespace)
	} else {
		d.checkNamespace(cmp.Or(d.namespaceAt, r.at), r.Namespace)
	}
	if r.State != Present || d.settings.NamesOnly || r.Chart != "" || r.has("chart") && d.failedAt(r.At("chart")) {
		return
	}
	if len(r.Manifests) == 0 {
		d.fail(r.at, "this release needs a chart, manifests, or state: absent")
	}
	layerKeys := []string{"valuesFiles", "secretFiles", "values", "valuesFrom", "set", "setString", "setSensitive"}
	for _, key := range layerKeys {
		if r.has(key) && len(r.Manifests) > 0 {
			d.fail(r.At(key), "%s needs a chart: manifests are not templates, and take only ${var.NAME}", key)
		}
	}
}

func (d *decoder) checkNamespace(at yamlfile.Position, name string) {
	if err := release.CheckNamespace(name); err != nil {
		d.add(d.invalid(at, "%v", err))
	}
}

func (d *decoder) checkOptions(r *Release) {
	for _, layer := range r.Layers {
		for _, from := range layer.ValuesFrom {
			if from.ConfigMap == nil && from.Secret == nil || from.ConfigMap.lacksName() || from.Secret.lacksName() {
				d.fail(from.at, "an item of valuesFrom needs a configMapKeyRef or a secretKeyRef, with a name")
			}
		}
	}
	if account := r.ImpersonateServiceAccount; account != "" && !accountName.MatchString(account) {
		d.fail(r.At("impersonateServiceAccount"), "impersonateServiceAccount must be name or namespace/name, not %q", account)
	}
}

func (k *KeyRef) lacksName() bool { return k != nil && k.Name == "" }

func (d *decoder) checkFiles(m *Manifest) {
	for i := range m.Releases {
		r := &m.Releases[i]
		if r.State == Absent || !r.Enabled {
			continue
		}
		require := func(at yamlfile.Position, what string, path release.Path) {
			if path != "" && !exists(path) {
				d.blame(r, d.missingFile(at, what, path))
			}
		}
		requireReferenced := func(entries Assignments, secret bool) {
			for _, entry := range entries {
				ref := entry.Reference
				if ref == nil || ref.has("default") {
					continue
				}
				require(entry.At, "file", ref.Sops)
				if d.settings.OnLeftOut == nil || !secret && !ref.Sensitive { // A plaintext secret is not committed.
					require(entry.At, "file", ref.File)
				}
			}
		}
		require(r.At("chart"), "chart", release.Path(r.Source.Path))
		require(r.At("keyring"), "keyring", r.Keyring)
		for _, objects := range r.Manifests {
			require(objects.At, "file", objects.Path)
		}
		for _, c := range r.Commands {
			require(c.At("command"), "program", release.Path(program.Call{Name: c.Command, Dir: c.dir}.Path()))
		}
		for _, patch := range r.Patches {
			require(d.patchesAt[patch.Path], "patch", patch.Path)
		}
		for _, layer := range r.Layers {
			for _, file := range slices.Concat(layer.ValuesFiles, layer.SecretFiles) {
				if !file.Optional {
					require(file.at, "values file", file.Path)
				}
			}
			requireReferenced(slices.Concat(layer.Set, layer.SetString), false)
			requireReferenced(layer.SetSensitive, true)
		}
	}
}

func (d *decoder) missingFile(at yamlfile.Position, what string, path release.Path) error {
	if strings.Contains(string(path), "http:/") || strings.Contains(string(path), "https:/") {
		return d.invalid(at, "a %s cannot be a URL; download it, and give its path", what)
	}
	return d.invalid(at, "%s %s does not exist. Paths start at the folder of the file that names them", what, path)
}
