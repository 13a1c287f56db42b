package charts

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"sync"

	"github.com/Masterminds/semver/v3"
	"go.yaml.in/yaml/v3"
)

// An index is a repository's index.yaml. Large ones run to tens of megabytes,
// which take seconds and gigabytes to parse, so only the part that describes a
// wanted chart is.
type index struct {
	sections map[string][]byte
	whole    func() (listing, error)
}

// A listing holds the versions of charts, by their names.
type listing map[string][]publication

// A publication is one version of a chart.
type publication struct {
	Version string
	Digest  string
	URLs    []string

	AppVersion          lenientString `yaml:"appVersion"`
	Created, Deprecated lenientString
}

// A lenientString is a field that is only shown, so that no form of it keeps a chart from loading.
type lenientString string

func (r *lenientString) UnmarshalYAML(node *yaml.Node) error {
	*r = lenientString(node.Value)
	return nil
}

func (r *lenientString) UnmarshalJSON(text []byte) error {
	_ = yaml.Unmarshal(text, r) // It stays empty.
	return nil
}

func newIndex(text []byte) *index {
	whole := func() (listing, error) { return parseIndex(text) }
	return &index{sections: splitEntries(text), whole: sync.OnceValues(whole)}
}

func parseIndex(text []byte) (listing, error) {
	var file struct {
		APIVersion string `yaml:"apiVersion"`
		Entries    listing
	}
	unmarshal := yaml.Unmarshal
	if json.Valid(text) {
		unmarshal = json.Unmarshal
	}
	if unmarshal(text, &file) != nil || file.APIVersion == "" {
		return nil, errors.New("its index.yaml is not an index of charts; is that the repository's address?")
	}
	return file.Entries, nil
}

var chartHeading = regexp.MustCompile(`^["']?(\w[\w.+-]*)["']?:(\s|$)`)

// splitEntries cuts the entries of an index into one YAML map for each chart. It
// returns nil unless they are laid out as Helm and its kin write them.
func splitEntries(text []byte) map[string][]byte {
	_, entries, found := bytes.Cut(text, []byte("\nentries:\n"))
	if !found {
		return nil
	}
	sections := map[string][]byte{}
	var name string
	var start, end, headingIndent int
	for line := range bytes.Lines(entries) {
		content := bytes.TrimLeft(line, " ")
		switch indent := len(line) - len(content); {
		case len(bytes.TrimSpace(content)) == 0, content[0] == '#':
		case name != "" && (indent > headingIndent || indent == headingIndent && content[0] == '-'):
		case name != "" && indent == 0:
			return sections
		case indent == 0, !chartHeading.Match(content):
			return nil
		default:
			name = string(chartHeading.FindSubmatch(content)[1])
			start = end
			headingIndent = indent
		}
		if end += len(line); name != "" {
			sections[name] = entries[start:end]
		}
	}
	return sections
}

// names lists the charts, for an index that versions has read.
func (x *index) names() []string {
	if x.sections != nil {
		return slices.Sorted(maps.Keys(x.sections))
	}
	all, _ := x.whole()
	return slices.Sorted(maps.Keys(all))
}

// versions returns the valid versions of a chart, newest first.
func (x *index) versions(name string) ([]publication, error) {
	var listed listing
	// A section can lean on an anchor in another.
	if x.sections == nil || yaml.Unmarshal(x.sections[name], &listed) != nil {
		var err error
		if listed, err = x.whole(); err != nil {
			return nil, err
		}
	}
	var valid []publication
	parsed := map[string]*semver.Version{}
	for _, p := range listed[name] {
		if version, err := semver.NewVersion(p.Version); err == nil {
			valid = append(valid, p)
			parsed[p.Version] = version
		}
	}
	slices.SortStableFunc(valid, func(a, b publication) int { return parsed[b.Version].Compare(parsed[a.Version]) })
	return valid, nil
}
