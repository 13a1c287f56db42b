package compare

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/git"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/source"
)

// errNotInCommit says that a commit lacks the manifest or the environment.
var errNotInCommit = errors.New("the commit has no")

// inCheckout returns a source as a commit has it.
func inCheckout(s source.Source, checkout *git.Checkout) (source.Source, error) {
	named := s.Named()
	s.Files = nil
	for _, path := range named {
		copied, err := checkout.Path(path)
		if err != nil {
			return s, err
		}
		if exists(copied) {
			s.Files = append(s.Files, copied)
		}
	}
	if s.Files == nil {
		return s, fmt.Errorf("%w %s", errNotInCommit, strings.Join(named, " or "))
	}
	s.VarFiles, s.State.Files = preferCopies(s.VarFiles, checkout), preferCopies(s.State.Files, checkout)
	if s.LacksEnvironment() {
		return s, fmt.Errorf("%w environment %s", errNotInCommit, s.Environment)
	}
	return s, nil
}

// preferCopies returns the commit's version of each file that it has. Another is the same for both sides.
func preferCopies(paths []string, checkout *git.Checkout) []string {
	paths = slices.Clone(paths)
	for i, path := range paths {
		if copied, err := checkout.Path(path); err == nil && exists(copied) {
			paths[i] = copied
		}
	}
	return paths
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// committedSpec returns the spec of a commit's release. It points the release's absolute
// paths at the commit's files, since the work tree's would hide a difference.
func committedSpec(r *manifest.Release, checkout *git.Checkout) release.Spec {
	redirect := func(path *release.Path) { *path = release.Path(checkout.Redirect(string(*path))) }
	for _, layer := range r.Layers {
		for _, files := range [][]manifest.File{layer.ValuesFiles, layer.SecretFiles} {
			for i := range files {
				redirect(&files[i].Path)
			}
		}
	}
	for i := range r.Manifests {
		redirect(&r.Manifests[i].Path)
	}
	spec := r.Spec()
	for i := range spec.Patches {
		redirect(&spec.Patches[i].Path)
	}
	spec.Chart.Path = checkout.Redirect(spec.Chart.Path)
	// The dependencies that lie in the work tree may be of other versions than the commit's.
	spec.DependencyUpdate = spec.DependencyUpdate || spec.Chart.Path != ""
	return spec
}

var lineSuffix = regexp.MustCompile(`:\d+$`)

// fromWorkTree names the files that a commit's release still took from the work tree.
func (side *reading) fromWorkTree(s *plan.Snapshot, r *manifest.Release) (inputs []string) {
	paths := map[string]bool{r.Spec().PostRenderer.Command: true}
	note := func(v manifest.Value) {
		if paths[v.At.File] = true; v.Reference != nil {
			paths[string(v.Reference.File)], paths[string(v.Reference.Sops)] = true, true
		}
	}
	for _, variable := range r.Vars {
		note(variable.Value)
	}
	for _, layer := range r.Layers {
		for _, entry := range slices.Concat(layer.Set, layer.SetString, layer.SetSensitive) {
			note(entry.Value)
		}
	}
	for _, from := range s.Sources {
		paths[lineSuffix.ReplaceAllString(from.Place, "")] = true
	}
	for path := range paths {
		if side.checkout.Redirect(path) != path && !slices.Contains(side.source.VarFiles, path) {
			inputs = append(inputs, fmt.Sprintf("%s as %s has it, since that path leads into the work tree", path, side.text))
		}
	}
	return inputs
}
