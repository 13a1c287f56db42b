package values

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// Flags are the values of Helm's command line. They merge in the order of the fields.
type Flags struct {
	Files, SetJSON, Set, SetString, SetFile, SetLiteral []string
	// Read returns the content of a file that Files or SetFile names.
	Read func(name string) ([]byte, error)
}

// ReadValues implements release.Content. Helm's rules for deployed values come later.
func (f Flags) ReadValues(from release.Reader, _ map[string]any) (*release.Values, error) {
	m := NewMerged(release.Options{}, nil)
	return &m.Values, m.AddFlags(f, from.Helm)
}

// ReadObjects implements release.Content.
func (Flags) ReadObjects(release.Reader) ([]release.PlainObject, error) { return nil, nil }

// AddFlags merges the values of a command line over those so far.
func (m *Merged) AddFlags(f Flags, helm release.HelmVersion) error {
	for _, name := range f.Files {
		content, err := f.read(name)
		if err != nil {
			return err
		}
		shown := shownName(name)
		documents, err := Parse(shown, content, helm)
		if err := errors.Join(err, m.Add(File{Name: shown}, documents...)); err != nil {
			return err
		}
	}
	var unreadable error
	setFile := func(text string, tree map[string]any) error {
		return strvals.ParseIntoFile(text, tree, func(name []rune) (any, error) {
			content, err := f.Read(string(name))
			if err != nil && unreadable == nil {
				unreadable = setFileError(text, string(name), err)
			}
			return string(content), err
		})
	}
	for _, flag := range []setFlag{
		{"--set-json", "KEY=JSON, or one JSON object", f.SetJSON, setJSON},
		{"--set", plainGrammar, f.Set, strvals.ParseInto},
		{"--set-string", plainGrammar, f.SetString, strvals.ParseIntoString},
		{"--set-file", "KEY=FILE", f.SetFile, setFile},
		{"--set-literal", "KEY=VALUE", f.SetLiteral, strvals.ParseLiteralInto},
	} {
		if err := m.addFlag(flag); err != nil {
			return cmp.Or(unreadable, err)
		}
	}
	return nil
}

// setFileError names the key and not the file, which by a slip for --set may be a password.
func setFileError(text, file string, cause error) error {
	key, names := "one of its keys", map[string]any{}
	_ = strvals.ParseIntoFile(text, names, func(name []rune) (any, error) { return string(name), nil })
	diff.Walk(nil, names, func(path diff.Path, name any) {
		if name == file {
			key = path.String()
		}
	})
	if failed, is := errors.AsType[*fs.PathError](cause); is {
		return fmt.Errorf("cannot read what --set-file names for %s: %w", key, failed.Err)
	}
	return fmt.Errorf("cannot read what --set-file names for %s", key)
}

// read keeps the query of an address out of its error.
func (f Flags) read(name string) ([]byte, error) {
	content, err := f.Read(name)
	if _, query, has := strings.Cut(name, "?"); err != nil && has && release.IsURL(name) {
		err = errors.New(strings.ReplaceAll(err.Error(), "?"+query, ""))
	}
	return content, err
}

// shownName is a file's name in a plan. An address loses its password and its query, which may hold a token.
func shownName(name string) string {
	if address, err := url.Parse(name); err == nil && release.IsURL(name) {
		return address.Scheme + "://" + address.Host + address.Path
	}
	if name == "-" {
		return "stdin"
	}
	return name
}

const plainGrammar = `KEY=VALUE, with \ before a comma in the value`

// A setFlag is --set or one of its kin, with each text that it was given.
type setFlag struct {
	name, grammar string
	given         []string
	parse         func(text string, into map[string]any) error
}

func (m *Merged) addFlag(flag setFlag) error {
	for _, text := range flag.given {
		own := map[string]any{}
		// Helm's message may quote a part of a password.
		if flag.parse(text, own) != nil || flag.parse(text, m.Tree) != nil {
			key := cmp.Or(text[:max(strings.IndexAny(text, "=: "), 0)], "one of its keys")
			return fmt.Errorf("cannot apply %s for %s; write %s", flag.name, key, flag.grammar)
		}
		diff.Walk(nil, own, func(path diff.Path, _ any) {
			m.Sources = append(m.Sources, release.ValueSource{Path: path, Place: flag.name})
		})
	}
	return nil
}

// setJSON also takes a whole object, as Helm 4 does.
func setJSON(text string, into map[string]any) error {
	if !strings.HasPrefix(strings.TrimSpace(text), "{") {
		return strvals.ParseJSON(text, into)
	}
	var layer map[string]any
	err := json.Unmarshal([]byte(text), &layer)
	overlay(into, layer)
	return err
}
