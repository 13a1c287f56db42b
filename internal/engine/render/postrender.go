package render

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/engine/target"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/values"
)

// addRewrites makes a render end with the release's patches and post-renderer.
func addRewrites(render *helm.Options, options *release.Options) error {
	program := options.PostRenderer
	if len(options.Patches) == 0 && program.Command == "" {
		return nil
	}
	kustomization, err := kustomizationOf(options.Patches)
	if err != nil {
		return err
	}
	// The program's path depends on the checkout, and what it does shows in a probe.
	render.RewriteID = target.Digest(append([]string{string(kustomization)}, program.Args...))
	render.Opaque = render.Opaque || program.Command != ""
	render.Rewrite = func(text string) (_ string, err error) {
		if len(options.Patches) > 0 && text != "" {
			if text, err = patch(text, kustomization); err != nil {
				return "", fmt.Errorf("patches: %w", err)
			}
		}
		if program.Command != "" {
			return postRender(text, program)
		}
		return text, nil
	}
	return nil
}

const renderedFile = "rendered.yaml"

func kustomizationOf(patches []release.Patch) ([]byte, error) {
	type entry struct {
		Patch  string               `json:"patch"`
		Target *release.PatchTarget `json:"target,omitempty"`
	}
	entries := make([]entry, len(patches))
	for i, p := range patches {
		entries[i] = entry{string(p.Patch), p.Target}
		if p.Path != "" {
			text, err := os.ReadFile(string(p.Path))
			if err != nil {
				return nil, err
			}
			entries[i].Patch = string(text)
		}
	}
	return json.Marshal(struct {
		Resources []string `json:"resources"`
		Patches   []entry  `json:"patches"`
	}{[]string{renderedFile}, entries})
}

func patch(text string, kustomization []byte) (string, error) {
	files := filesys.MakeFsInMemory()
	err := errors.Join(files.WriteFile(renderedFile, []byte(text)), files.WriteFile("kustomization.yaml", kustomization))
	if err != nil {
		return "", err
	}
	patched, err := values.Kustomize(files, ".")
	return string(patched), err
}

func postRender(text string, program release.PostRenderer) (string, error) {
	cmd := exec.Command(program.Command, program.Args...)
	cmd.Dir, cmd.Stdin = program.Dir, strings.NewReader(text)
	output, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%w: %s", err, bytes.TrimSpace(exit.Stderr))
	} else if err == nil && len(bytes.TrimSpace(output)) == 0 && text != "" {
		err = errors.New("it printed nothing, which would delete every object")
	}
	if err != nil {
		return "", fmt.Errorf("postRenderer %s: %w", program.Command, err)
	}
	return string(output), nil
}
