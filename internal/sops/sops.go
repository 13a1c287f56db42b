// Package sops decrypts files with the user's own sops program, and so with
// whatever keys that program can reach.
package sops

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/program"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// Documents returns the decrypted documents of a file. They never touch the disk.
func Documents(path string) ([]*yaml.Node, error) {
	plain, err := decrypt(path, "--output-type=yaml")
	if err != nil {
		return nil, err
	}
	return yamlfile.Parse(path, []byte(plain))
}

// Value returns the scalar at a key of a file, or without a key the whole file.
func Value(path, key string) (value string, found bool, err error) {
	if key == "" {
		plain, err := decrypt(path)
		return plain, true, err
	}
	steps, err := diff.ParsePath(key)
	if err != nil {
		return "", false, err
	}
	documents, err := Documents(path)
	if err != nil || len(documents) == 0 {
		return "", false, err
	}
	node := documents[0]
	for _, step := range steps {
		node = child(node, step)
		if node == nil {
			return "", false, nil
		}
	}
	if node.Kind != yaml.ScalarNode {
		return "", false, fmt.Errorf("key %s of %s is not a single value; use secretFiles for more", key, path)
	}
	return node.Value, true, nil
}

func child(node *yaml.Node, step diff.Step) *yaml.Node {
	if node.Kind == yaml.SequenceNode && step.IsItem && step.Index >= 0 && step.Index < len(node.Content) {
		return node.Content[step.Index]
	}
	if node.Kind == yaml.MappingNode && !step.IsItem {
		for key, value := range yamlfile.Pairs(node) {
			if key.Value == step.Field {
				return value
			}
		}
	}
	return nil
}

func decrypt(path string, flags ...string) (string, error) {
	if _, err := os.Stat(path); err != nil {
		return "", err
	}
	absolute, err := filepath.Abs(path) // A name that starts with a dash is no flag.
	if err != nil {
		return "", err
	}
	args := slices.Concat([]string{"--decrypt"}, flags, []string{absolute})
	plain, err := program.Call{Name: "sops", Args: args}.Output()
	if failure, ok := errors.AsType[program.Failure](err); ok {
		return "", fmt.Errorf("sops cannot decrypt %s: %s", path, failure.Message)
	}
	if errors.Is(err, program.ErrNotFound) {
		return "", fmt.Errorf("%s needs the sops program, which is not on PATH", path)
	}
	if err != nil {
		return "", fmt.Errorf("cannot decrypt %s: %w", path, err)
	}
	return plain, nil
}
