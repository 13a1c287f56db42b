package bump

import (
	"cmp"
	"fmt"

	"github.com/kubectlrelease/kubectl-release/internal/versions"
)

// A Target says how far a bump goes.
type Target struct {
	Reach versions.Step
	// Version, if set, is the one to go to, whether newer or not.
	Version string
}

// A move is what is to become of one pin.
type move struct {
	want
	pin      int
	from, to string
	// text is what the files are to say.
	text  string
	notes []string
	// locked says that the lock file is to hold the version.
	locked bool
}

func (m *move) rewrites() bool { return m.text != m.Text }

// active reports whether anything is to be written for it.
func (m *move) active() bool { return m.err == nil && (m.rewrites() || m.locked) }

func (m *move) note(format string, args ...any) {
	m.notes = append(m.notes, fmt.Sprintf(format, args...))
}

// decide chooses the version and its text, or says why there is none.
func (m *move) decide(target Target, hasLock bool) error {
	if m.text = m.Text; m.err != nil {
		return m.err
	}
	if m.unlisted != "" {
		return fmt.Errorf("its chart is %s, which has no other versions; see %s", m.unlisted, m.NamedAt)
	}
	if err := m.choose(target); err != nil {
		return err
	}
	if m.to == m.from && (m.held != "" || target.Version == "") {
		if m.Text == "" && m.held == "" && !m.request.Newest {
			m.note("it has no version, and so keeps the deployed one; plan --latest takes the newest")
		}
		return nil
	}
	devel := m.request.Devel
	text, admits := versions.Rewrite(m.Text, m.to, devel)
	_, fixed := m.request.Fixed()
	switch {
	case fixed:
		return fmt.Errorf("the address of its chart names a tag or a digest; see %s, and make it that of %s", m.At, m.to)
	case !admits:
		return fmt.Errorf("%s does not admit %s, and is no range that can be moved there; edit it at %s",
			cmp.Or(m.Text, "having no version"), m.to, m.At)
	case m.request.URL != "" && versions.IsExact(text) && text != m.to:
		return fmt.Errorf("the registry's tag is %s, not %s; edit it at %s", m.to, text, m.At)
	case m.HeldBy != "" && text == m.Text:
		return fmt.Errorf("%s holds it at %s; run helmfile deps to move it", m.HeldBy, m.from)
	case m.HeldBy != "" && hasLock:
		m.note("%s still holds %s; run helmfile deps, and then the lock command", m.HeldBy, m.from)
	case m.HeldBy != "":
		m.note("%s still holds %s; run helmfile deps", m.HeldBy, m.from)
	case hasLock:
		m.locked = true
	case text == m.Text && target.Version != "":
		return fmt.Errorf("only a lock can hold %s at %s; run the lock command first, or edit %s",
			cmp.Or(m.Text, "a release with no version"), m.to, m.At)
	case text == m.Text && m.request.Newest:
		m.from = m.to
	case text == m.Text:
		m.note("%s admits %s already; plan --latest takes the newest within it", cmp.Or(m.Text, "having no version"), m.to)
	default:
		if newest := m.catalog.Versions.Within(text, devel)[0].Version; newest != m.to {
			m.note("%s admits %s too, which a plan may take; a lock would hold it", text, newest)
		}
	}
	m.text = text
	return nil
}

// choose sets from and to. A range that nothing holds may stand at any version in it, so it starts
// from the lowest: no step is then greater than was asked for.
func (m *move) choose(target Target) error {
	published, admitted := m.catalog.Versions, m.admitted()
	if m.from = m.held; m.from == "" && len(admitted) > 0 {
		m.from = admitted[len(admitted)-1].Version
		if m.Text == "" {
			m.from = admitted[0].Version
		}
	}
	switch {
	case target.Version != "":
		if m.to = published.Find(target.Version); m.to == "" {
			return fmt.Errorf("chart %s has no version %s; the newest is %s",
				m.request.ChartName(), target.Version, published[0].Version)
		}
	case m.from == "":
		return m.noMatch()
	default:
		m.to = published.Newest(m.from, target.Reach, m.request.Devel)
		if newest := published.Newest(m.from, versions.Major, m.request.Devel); newest != m.to {
			m.note("%s is a %s step away", newest, versions.Between(m.from, newest))
		}
	}
	if m.catalog.Deprecated {
		m.note("the chart is deprecated")
	}
	return nil
}
