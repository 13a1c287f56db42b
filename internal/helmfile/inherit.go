package helmfile

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/suggest"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// inherited returns a release's keys over those of its templates, and first of the default ones.
func (l *loader) inherited(s *state, entry *yaml.Node) (*yaml.Node, error) {
	defaults := s.DefaultInherit.Content
	if s.DefaultInherit.Value != "" {
		defaults = []*yaml.Node{&s.DefaultInherit}
	}
	var names []string
	for _, name := range defaults {
		names = append(names, name.Value)
	}
	return l.inherit(s, entry, names, nil)
}

func (l *loader) inherit(s *state, entry *yaml.Node, defaults, trail []string) (*yaml.Node, error) {
	var own inheritances
	if written := yamlfile.Child(entry, "inherit"); written != nil {
		if err := l.decode(written, &own); err != nil {
			return nil, err
		}
	}
	var all []inheritance
	for _, name := range defaults {
		if !slices.ContainsFunc(own, func(i inheritance) bool { return i.Template == name }) {
			all = append(all, inheritance{Template: name})
		}
	}
	var below *yaml.Node
	for _, i := range append(all, own...) {
		at := l.atKey(entry, "inherit")
		if _, defined := s.Templates[i.Template]; !defined {
			return nil, at.Errorf("there is no template %q.%s",
				i.Template, suggest.DidYouMean(i.Template, slices.Sorted(maps.Keys(s.Templates))))
		}
		longer := append(slices.Clip(trail), i.Template)
		if slices.Contains(trail, i.Template) {
			return nil, at.Errorf("inherit forms a cycle: %s; remove one of them", strings.Join(longer, " → "))
		}
		for _, key := range i.Except {
			if _, known := fieldsOf(reflect.TypeFor[releaseKeys]())[key]; !known {
				return nil, at.Errorf("except names %q, which is no key of a release", key)
			}
		}
		template := yamlfile.Child(yamlfile.Child(s.root, "templates"), i.Template)
		if template == nil {
			continue
		}
		template, err := l.inherit(s, template, nil, longer)
		if err != nil {
			return nil, err
		}
		below = overBase.merge(below, yamlfile.Without(template, i.Except...))
	}
	if below != nil {
		l.overrideOptions(s, below, entry)
	}
	return overBase.merge(below, yamlfile.Without(entry, "inherit")), nil
}

// overrideOptions follows two surprises of helmfile's, and tells of them: false and 0 do not override an inherited
// option, and another value overwrites it in the template itself. To differ could uninstall what helmfile keeps.
func (l *loader) overrideOptions(s *state, inherited, entry *yaml.Node) {
	fields := fieldsOf(reflect.TypeFor[releaseKeys]())
	for key, shared := range yamlfile.Pairs(inherited) {
		if fields[key.Value].Type.Kind() != reflect.Pointer || yamlfile.IsNull(shared) {
			continue
		}
		switch own := yamlfile.Child(entry, key.Value); {
		case own == nil && s.overwritten[shared]:
			l.warn("overwritten "+key.Value, l.at(shared),
				"as in helmfile, this %s also holds for the releases below that inherit the same template", key.Value)
		case own == nil, own.Value == shared.Value:
		case isEmpty(own):
			l.warn("not overridden "+key.Value, l.at(own),
				"as in helmfile, %s: %s does not override what is inherited; take it out of the template", key.Value, own.Value)
		default:
			*shared, s.overwritten[shared] = *own, true
		}
	}
}
