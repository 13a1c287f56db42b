package edits

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/values"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

const (
	freshHeader = "# The values of %s, revision %d, secrets included.\n" +
		"# Save and close to see the plan. An empty file cancels.\n"
	keptHeader = "# Your edit of %s, revision %d, which has not been applied.\n" +
		"# Save and close to see the plan. An empty file drops the edit.\n"
	overtakenNote = "\n# You had edited revision %d, which is no longer in use, to this:\n"
)

// A Draft is the values of one revision on their way through an editor.
type Draft struct {
	// Earlier is the state that the release's last edit was in when the draft was opened.
	Earlier State

	store *Store
	id    release.ID
	edit
	// header heads the file, and unchanged is the text that leaves nothing to plan.
	header, unchanged string
	path              string
}

// Open returns the draft of the revision in use, whose values are given as YAML. The chart is
// "" for the one that was last named, if any.
func (s *Store) Open(id release.ID, revision int, inUse, chart string) *Draft {
	last := s.recall(id)
	d := &Draft{
		Earlier: last.state(revision), store: s, id: id, header: fmt.Sprintf(freshHeader, id, revision), unchanged: inUse,
		edit: edit{text: inUse, chart: cmp.Or(chart, last.chart), of: revision},
	}
	switch d.Earlier {
	case Kept:
		d.header, d.text = fmt.Sprintf(keptHeader, id, revision), last.text
	case Overtaken:
		d.text += fmt.Sprintf(overtakenNote, last.of)
		for line := range strings.Lines(last.text) {
			d.text += "# " + line
		}
		d.unchanged = d.text
	}
	return d
}

// Chart returns the chart that the user named, or "" for the deployed one.
func (d *Draft) Chart() string { return d.chart }

// Write makes the file, which only the user can read.
func (d *Draft) Write() (_ string, err error) {
	d.path, err = d.store.writeFile(d.id.Name+".yaml", d.header+d.text)
	return d.path, err
}

// Discard removes the file, and drops the edit.
func (d *Draft) Discard() {
	d.store.RemoveFile()
	d.store.remember(d.id, edit{})
}

// Save reads the file and removes it. It returns why there is nothing to plan, or "".
// If the file cannot be read, the earlier edit stays.
func (d *Draft) Save() (whyNot string, _ error) {
	saved, err := yamlfile.ReadFile(d.path)
	d.store.RemoveFile()
	if err != nil {
		return "", err
	}
	if len(bytes.TrimSpace(saved)) == 0 {
		d.Discard()
		return "The file is empty, so nothing is planned. For no values at all, leave {} in it.", nil
	}
	text, headed := strings.CutPrefix(string(saved), d.header)
	if d.text = text; !headed { // The lines of an error are those that the user saw.
		d.header = ""
	}
	if d.text == d.unchanged {
		d.store.remember(d.id, edit{chart: d.chart})
		return "The values are as they were.", nil
	}
	d.store.remember(d.id, d.edit)
	return "", nil
}

// Planned ties the edit to a run, which will tell whether it has been applied.
func (d *Draft) Planned(applied func() bool) {
	d.applied = applied
	d.store.remember(d.id, d.edit)
}

// Upgrade returns a release with just the draft's values, and its deployed chart. listedIn
// names the manifest that the spec may be from.
func (d *Draft) Upgrade(spec release.Spec, listedIn string) release.Spec {
	spec.OneOff, spec.Reuse = &release.OneOff{EditOf: d.of}, release.ReuseNothing
	if spec.Content != nil {
		spec.OneOff.ListedIn = listedIn
	}
	text := []byte(d.header + d.text)
	spec.Content = values.Flags{Files: []string{"edited values"}, Read: func(string) ([]byte, error) { return text, nil }}
	spec.Version, spec.Devel, spec.Verify, spec.Helm = "", false, false, 0
	spec.Chart.Deployed = true
	return spec
}
