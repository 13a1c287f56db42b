package manifest

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// maxNameLength is Helm's limit on a release's name.
const maxNameLength = 53

// check finds the faults that no single key shows, and completes the releases.
func (d *decoder) check(m *Manifest) {
	if m.APIVersion != "" && m.APIVersion != APIVersion {
		d.fail(m.At("apiVersion"), "apiVersion %q is not %s, the only one that this version reads", m.APIVersion, APIVersion)
	}
	if !m.has("releases") && len(d.faults) == 0 {
		d.fail(m.at, "the manifest needs a list of releases")
	}
	d.checkRepositories(m.Repositories)

	seen := map[plan.ID]yamlfile.Position{}
	for i := range m.Releases {
		r := &m.Releases[i]
		if r.keys == nil { // It was not a map, which has been reported.
			continue
		}
		r.Namespace = cmp.Or(r.Namespace, m.Defaults.Namespace)
		d.checkRelease(r)
		if r.Chart != "" {
			r.Source = d.chartSource(r, m.Repositories)
		}
		if first, repeated := seen[r.ID()]; repeated && r.Name != "" {
			d.fail(r.At("name"), "release %s is already defined on line %d; rename or remove one", r.ID(), first.Line)
		} else {
			seen[r.ID()] = r.At("name")
		}
	}
}

func (d *decoder) checkRepositories(repositories []Repository) {
	seen := map[string]yamlfile.Position{}
	for _, repo := range repositories {
		if !isURL(repo.URL) {
			d.fail(repo.At("url"), "a repository needs a url that starts with https://, http:// or oci://")
		}
		if first, repeated := seen[repo.Name]; repeated && repo.Name != "" {
			d.fail(repo.At("name"), "repository %s is already defined on line %d; rename or remove one", repo.Name, first.Line)
		}
		seen[repo.Name] = repo.At("name")
	}
}

func (d *decoder) checkRelease(r *Release) {
	switch {
	case r.Name == "":
		d.fail(r.at, "this release needs a name")
	case !validName(r.Name):
		d.fail(r.At("name"), "name %q must be at most %d lower-case letters, digits, dashes and dots", r.Name, maxNameLength)
	}
	if !validNamespace(r.Namespace) {
		d.fail(r.At("namespace"), "namespace %q must be at most 63 lower-case letters, digits and dashes", r.Namespace)
	}
	if r.Chart == "" && r.State == Present {
		d.fail(r.at, "this release needs a chart, or state: absent")
	}
}

func (d *decoder) checkFiles(m *Manifest) {
	for _, r := range m.Releases {
		if r.State == Absent {
			continue
		}
		if r.Source.Path != "" && !exists(r.Source.Path) {
			d.fail(r.At("chart"), "chart %s does not exist. Paths start at the manifest's folder; a repository's chart is repo/name", r.Source.Path)
		}
		for _, file := range r.ValuesFiles {
			if file.Path != "" && !file.Optional && !exists(file.Path) {
				d.fail(file.at, "values file %s does not exist. Paths start at the manifest's folder", file.Path)
			}
		}
		for _, entry := range slices.Concat(r.Set, r.SetString, r.SetSensitive) {
			if ref := entry.Reference; ref != nil && ref.File != "" && !ref.has("default") && !exists(ref.File) {
				d.fail(entry.At, "file %s does not exist. Paths start at the manifest's folder", ref.File)
			}
		}
	}
}

func validName(name string) bool {
	return len(name) <= maxNameLength && len(validation.IsDNS1123Subdomain(name)) == 0
}

func validNamespace(name string) bool { return len(validation.IsDNS1123Label(name)) == 0 }
