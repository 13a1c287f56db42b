package pins

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/atomicfile"
	"github.com/kubectlrelease/kubectl-release/internal/source"
	"github.com/kubectlrelease/kubectl-release/internal/versions"
)

// A Draft is an edit of the files that has been proved, and not yet written.
type Draft struct {
	// Pins are those of the survey as they come to be.
	Pins []source.Pinned
	// Refused says why a wish is not granted.
	Refused map[int]error
	// Followers are the pins that change with each wish, as they are allowed to.
	Followers map[int][]int

	survey       *Survey
	replacements replacements
	// sites says where each granted wish is written.
	sites map[int]site
}

// Place returns the file and line at which a granted wish is written.
func (d *Draft) Place(wish int) string { return d.sites[wish].String() }

// Draft gives pins other texts, which differ from theirs only in the number. No pin changes that is
// neither wished to, nor allowed to follow one that is.
func (s *Survey) Draft(wishes map[int]string, mayFollow func(leader, other int) bool) (*Draft, error) {
	d := &Draft{survey: s, Pins: s.Pins, Refused: map[int]error{}, Followers: map[int][]int{}}
	wished := slices.Sorted(maps.Keys(wishes))
	t := s.trace(wished)
	var granted []int
	for _, i := range wished {
		if err := d.check(i, t, wishes, mayFollow); err != nil {
			d.Refused[i] = err
		} else {
			granted = append(granted, i)
		}
	}
	if len(granted) == 0 || d.prove(granted, t, wishes) == nil {
		return d, nil
	}
	granted = slices.DeleteFunc(granted, func(i int) bool {
		alone := Draft{survey: s}
		if err := alone.prove([]int{i}, t, wishes); err != nil {
			d.Refused[i] = fmt.Errorf("writing %s at %s would not do as meant: %w", wishes[i], t.origin[i], err)
		}
		return d.Refused[i] != nil
	})
	return d, d.prove(granted, t, wishes)
}

// check says why a wish cannot be granted.
func (d *Draft) check(i int, t trace, wishes map[int]string, mayFollow func(leader, other int) bool) error {
	s := d.survey
	at, found := t.origin[i]
	switch {
	case !found:
		return fmt.Errorf("%s is not written out in a file that can be edited; see %s, and make it %s",
			s.Pins[i].Text, s.Pins[i].At, wishes[i])
	case s.Unread != nil:
		return fmt.Errorf("there is no telling what else would change; write %s at %s yourself, or mend this: %w",
			wishes[i], at, s.Unread)
	}
	number := versions.Number(wishes[i])
	asked := func(j int) bool { return wishes[j] != "" && t.origin[j] == at && versions.Number(wishes[j]) == number }
	var strangers, followers []int
	for _, j := range t.users[at] {
		switch leads := func(k int) bool { return asked(k) && mayFollow(k, j) }; {
		case asked(j):
		case wishes[j] != "" || t.origin[j] != at || !slices.ContainsFunc(t.users[at], leads):
			strangers = append(strangers, j)
		case mayFollow(i, j):
			followers = append(followers, j)
		}
	}
	if strangers != nil {
		return &SharedError{At: at.String(), With: strangers}
	}
	d.Followers[i] = followers
	return nil
}

// A SharedError says that a version is written in one place for other pins too.
type SharedError struct {
	At   string
	With []int
}

func (e *SharedError) Error() string { return e.At + " gives other releases their version too" }

// prove makes the draft that of some wishes, if the files then give just the versions that are meant.
func (d *Draft) prove(granted []int, t trace, wishes map[int]string) error {
	s := d.survey
	edits, sites, meant := replacements{}, map[int]site{}, slices.Clone(s.Pins)
	for _, i := range granted {
		at := t.origin[i]
		edits[at], sites[i] = versions.Number(wishes[i]), at
		for _, j := range t.users[at] {
			meant[j].Text = strings.Replace(s.Pins[j].Text, at.text(), edits[at], 1)
		}
	}
	pins, err := s.reread(s.files.with(edits), s.source.Outputs)
	if err == nil {
		err = compare(pins, meant)
	}
	if err == nil {
		d.Pins, d.sites, d.replacements = pins, sites, edits
	}
	return err
}

func compare(pins, meant []source.Pinned) error {
	for i, p := range pins {
		if p.Text != meant[i].Text {
			return fmt.Errorf("%s would get version %q, not %q", p.Release.Name, p.Text, meant[i].Text)
		}
		if p.Chart != meant[i].Chart {
			return fmt.Errorf("%s would get another chart", p.Release.Name)
		}
	}
	return nil
}

// Write writes the draft together with some other edits, and reads the files again. If they do not
// give just the versions of the draft, it restores them all.
func (d *Draft) Write(others ...atomicfile.Edit) error {
	var edits []atomicfile.Edit
	for _, f := range d.survey.files.all {
		if content := d.replacements.applyTo(f); !bytes.Equal(content, f.content) {
			edits = append(edits, atomicfile.Edit{Path: f.name, Old: f.content, New: content})
		}
	}
	return atomicfile.Rewrite(append(edits, others...), func() error {
		if len(edits) == 0 {
			return nil
		}
		pins, err := d.survey.reread(d.survey.files.anew, d.survey.source.Outputs)
		if err == nil {
			err = compare(pins, d.Pins)
		}
		if err != nil {
			return fmt.Errorf("the files were restored, since the edit did not do as meant: %w", err)
		}
		return nil
	})
}
