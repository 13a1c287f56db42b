// Package notes finds what a chart's authors have written about the versions that an upgrade crosses.
package notes

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"go.yaml.in/yaml/v3"
)

// The limits on what is kept. docs/upgrading-charts.md states them.
const (
	maxLines = 200
	maxNotes = 200
)

// A Note is what the authors wrote about one version. It is text from a stranger.
type Note struct {
	Version string `json:"version"`
	// Changelog tells a list of changes from advice on how to upgrade.
	Changelog bool   `json:"changelog,omitempty"`
	File      string `json:"file"`
	Line      int    `json:"line,omitempty"`
	Heading   string `json:"heading"`
	Text      string `json:"text"`

	version *semver.Version
}

// Sources are what a chart has that may hold notes.
type Sources struct {
	// Chart is its name.
	Chart string
	// Files holds, by name, the texts of those for which MayHoldNotes.
	Files map[string]string
	// Changes is its annotation artifacthub.io/changes, which is about its own version.
	Changes string
}

// ChangesAnnotation is the key of Sources.Changes.
const ChangesAnnotation = "artifacthub.io/changes"

var (
	adviceFile    = regexp.MustCompile(`(?i)^(readme|(docs/)?(upgrad|migrat)[\w-]*)(\.md|\.markdown)?$`)
	changelogFile = regexp.MustCompile(
		`(?i)^((docs/)?(change_?log|changes|release[_-]?notes)(\.md)?|changelogs?/[^/]+\.md)$`)
)

// MayHoldNotes reports whether a chart's file is one in which authors write them.
func MayHoldNotes(name string) bool {
	return adviceFile.MatchString(name) || changelogFile.MatchString(name)
}

// Between returns the notes for the versions after one and up to another: first the advice and then the
// changelog, each from the oldest version on, which is the order in which to follow them.
func (s Sources) Between(fromVersion, toVersion string) []Note {
	from, fromErr := semver.NewVersion(fromVersion)
	to, toErr := semver.NewVersion(toVersion)
	if fromErr != nil || toErr != nil || !from.LessThan(to) {
		return nil
	}
	var found []Note
	for name, text := range s.Files {
		for _, part := range sectionsOf(text, s.Chart) {
			if version := part.crossed(from, to); version != nil && part.text != "" {
				found = append(found, Note{
					File: name, Line: part.line, Heading: part.heading, Text: shortened(part.text),
					Changelog: changelogFile.MatchString(name), version: version,
				})
			}
		}
	}
	if text := listChanges(s.Changes); text != "" {
		found = append(found, Note{
			File: "Chart.yaml", Heading: ChangesAnnotation, Text: shortened(text), Changelog: true, version: to,
		})
	}
	for i := range found {
		found[i].Version = found[i].version.String()
	}
	slices.SortFunc(found, compare)
	return withinLimit(found)
}

// withinLimit leaves out the oldest entries of the changelog first, and then the oldest advice.
// The first that stays of either says so.
func withinLimit(all []Note) []Note {
	changelog := slices.IndexFunc(all, func(n Note) bool { return n.Changelog })
	if changelog < 0 {
		changelog = len(all)
	}
	advice := newest(all[:changelog], maxNotes)
	return slices.Concat(advice, newest(all[changelog:], maxNotes-len(advice)))
}

func newest(all []Note, most int) []Note {
	kept := all[max(len(all)-most, 0):]
	if len(kept) > 0 && len(kept) < len(all) {
		kept[0].Text = fmt.Sprintf("[%d older ones are left out.]\n", len(all)-len(kept)) + kept[0].Text
	}
	return kept
}

func compare(a, b Note) int {
	rank := map[bool]int{false: 0, true: 1}
	return cmp.Or(rank[a.Changelog]-rank[b.Changelog], a.version.Compare(b.version),
		strings.Compare(a.File, b.File), a.Line-b.Line)
}

func shortened(text string) string {
	lines := strings.SplitN(text, "\n", maxLines+1)
	if len(lines) > maxLines {
		lines[maxLines] = "[The file has more.]"
	}
	return strings.Join(lines, "\n")
}

// listChanges returns the annotation as a list. Its entries are texts, or have a kind and a description.
func listChanges(annotation string) string {
	var entries []yaml.Node
	if yaml.Unmarshal([]byte(annotation), &entries) != nil { // Artifact Hub refuses it, and a person can still read it.
		return strings.TrimSpace(annotation)
	}
	var lines []string
	for _, entry := range entries {
		var change struct{ Kind, Description string }
		if entry.Kind == yaml.ScalarNode || entry.Decode(&change) != nil {
			change.Description = entry.Value
		}
		if change.Description != "" {
			lines = append(lines, "- "+strings.TrimPrefix(change.Kind+": ", ": ")+strings.TrimSpace(change.Description))
		}
	}
	return strings.Join(lines, "\n")
}
