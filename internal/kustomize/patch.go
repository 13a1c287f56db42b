package kustomize

import (
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resource"

	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

var resources = provider.NewDefaultDepProvider().GetResourceFactory()

func (p Patch) apply(objects []*object) error {
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), p.Text) // It replaces what it cannot decode.
	if text = strings.TrimSpace(text); text == "" {
		return errors.New("the patch is empty")
	}
	merges, err := resources.SliceFromBytes([]byte(text))
	if err == nil {
		return p.applyMerges(objects, merges)
	}
	operations, isJSONPatch := parseOperations([]byte(text))
	switch {
	case !isJSONPatch:
		return explain(p.Text, err)
	case p.Target == nil:
		return errors.New("a JSON patch needs a target")
	}
	targets, err := selected(objects, *p.Target)
	if err != nil {
		return err
	}
	return edit(targets, func(fields tree) (tree, error) { return applyOperations(fields, operations) })
}

// explain says why a text is no patch. yamlfile knows the common slips in YAML.
func explain(text string, asMerge error) error {
	_, err := yamlfile.Parse("", []byte(text))
	if fault, located := errors.AsType[*yamlfile.Error](err); located {
		return fmt.Errorf("line %d: %s", max(fault.Line, 1), fault.Message)
	}
	return fmt.Errorf("neither a JSON patch nor a strategic merge patch: %w", asMerge)
}

func (p Patch) applyMerges(objects []*object, merges []*resource.Resource) (err error) {
	if p.Target != nil && len(merges) > 1 {
		return errors.New("a patch with a target must be one document")
	}
	for _, patch := range merges {
		var targets []*object
		if p.Target != nil {
			targets, err = selected(objects, *p.Target)
		} else {
			targets, err = named(objects, patch.OrgId())
		}
		if err != nil {
			return err
		}
		if err := edit(targets, func(fields tree) (tree, error) { return merge(fields, patch.Copy()) }); err != nil {
			return err
		}
	}
	return nil
}

func edit(targets []*object, change func(tree) (tree, error)) error {
	for _, o := range targets {
		patched, err := change(o.patched)
		if err != nil {
			id := idOf(o.patched)
			return fmt.Errorf("%s %s: %w", id.Kind, id.Name, err)
		}
		o.patched = patched
	}
	return nil
}
