package render

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/bounded"
	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/engine/target"
	"github.com/kubectlrelease/kubectl-release/internal/kustomize"
	"github.com/kubectlrelease/kubectl-release/internal/program"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// addRewrites makes a render end with the release's patches and post-renderer.
func addRewrites(render *helm.Options, spec *release.Spec) error {
	renderer := spec.PostRenderer
	if len(spec.Patches) == 0 && renderer.Command == "" {
		return nil
	}
	patches, err := readPatches(spec.Patches)
	if err != nil {
		return err
	}
	render.RewriteID = rewriteID(patches, renderer)
	if spec.PatchesHooks && len(patches) > 0 {
		render.RewriteID += " with hooks"
	}
	render.Opaque = render.Opaque || renderer.Command != ""
	render.Rewrite = func(text string, hooks []*helm.HookRecord) (_ string, err error) {
		if !spec.PatchesHooks {
			hooks = nil
		}
		if len(spec.Patches) > 0 && (text != "" || len(hooks) > 0) {
			if text, err = patch(text, hooks, patches); err != nil {
				return "", fmt.Errorf("patches: %w", err)
			}
		}
		if renderer.Command != "" {
			if text, err = postRender(text, renderer); err != nil {
				return "", fmt.Errorf("%s %w", spec.OneOff.Spell(release.SetPostRenderer), err)
			}
		}
		return text, nil
	}
	return nil
}

// patch returns the patched manifest, and patches the hooks in place.
func patch(manifest string, hooks []*helm.HookRecord, patches []kustomize.Patch) (string, error) {
	texts := []string{manifest}
	for _, hook := range hooks {
		texts = append(texts, hook.Manifest)
	}
	patched, err := kustomize.Apply(texts, patches)
	if err != nil {
		return "", err
	}
	for i, hook := range hooks {
		hook.Manifest = patched[i+1]
		if !strings.Contains(hook.Manifest, release.HookAnnotation) {
			return "", fmt.Errorf("they delete the hook %s, or make it none; switch it off in the chart's values", hook.Name)
		}
	}
	return patched[0], nil
}

// readPatches returns the patches with the text of their files.
func readPatches(written []release.Patch) ([]kustomize.Patch, error) {
	patches := make([]kustomize.Patch, len(written))
	for i, p := range written {
		patches[i] = kustomize.Patch{Text: string(p.Patch), Target: p.Target, File: string(p.Path)}
		if p.Path != "" {
			text, err := yamlfile.ReadFile(string(p.Path))
			if err != nil {
				return nil, err
			}
			patches[i].Text = string(text)
		}
	}
	return patches, nil
}

// rewriteID is stored in fingerprints, so what it digests must not change. It leaves
// out the program's path, which depends on the checkout: what that does shows in a probe.
func rewriteID(patches []kustomize.Patch, renderer release.PostRenderer) string {
	kustomization, _ := json.Marshal(struct { // It holds only strings.
		Resources []string          `json:"resources"`
		Patches   []kustomize.Patch `json:"patches"`
	}{[]string{"rendered.yaml"}, patches})
	return target.Digest(append([]string{string(kustomization)}, renderer.Args...))
}

// postRender's errors begin with the program's name.
func postRender(text string, renderer release.PostRenderer) (string, error) {
	call := program.Call{Name: renderer.Command, Args: renderer.Args, Dir: renderer.Dir, Input: text, Limit: bounded.Size}
	output, err := call.Output()
	if err == nil && strings.TrimSpace(output) == "" && text != "" {
		err = fmt.Errorf("%s: it printed nothing, which would delete every object", renderer.Command)
	}
	return output, err
}
