package versions

import (
	"strings"
	"testing"
)

func TestNewestStaysWithinItsReach(t *testing.T) {
	var list List
	for version := range strings.FieldsSeq("3.0.0-rc.1 v2.1.0 2.0.0 1.10.0 1.9.1 1.9.0 0.3.0 0.2.5 0.2.0 0.0.2 0.0.1") {
		list = append(list, Published{Version: version})
	}
	for _, c := range []struct {
		from                string
		devel               bool
		patch, minor, major string
	}{
		{"1.9.0", false, "1.9.1", "1.10.0", "v2.1.0"},
		{"1.9.0", true, "1.9.1", "1.10.0", "3.0.0-rc.1"},
		{"2.0.0-beta.1", false, "2.0.0", "v2.1.0", "3.0.0-rc.1"},
		{"0.2.0", false, "0.2.5", "0.2.5", "v2.1.0"},
		{"0.0.1", false, "0.0.1", "0.0.1", "v2.1.0"},
		{"2.1.0", false, "2.1.0", "2.1.0", "2.1.0"},
		{"9.0.0", true, "9.0.0", "9.0.0", "9.0.0"},
	} {
		for reach, want := range map[Step]string{Patch: c.patch, Minor: c.minor, Major: c.major} {
			if got := list.Newest(c.from, reach, c.devel); got != want {
				t.Errorf("a %s step from %s, devel %t: got %s, want %s", reach, c.from, c.devel, got, want)
			}
		}
	}
}

func TestRewriteKeepsTheForm(t *testing.T) {
	for _, c := range []struct {
		text, to, want string
		admits         bool
	}{
		{"1.2.3", "v1.5.0", "1.5.0", true},
		{"v1.2.3", "1.5.0", "v1.5.0", true},
		{"1.2.3-rc.1", "1.2.3", "1.2.3", true},
		{"1.2.3+up1", "1.3.0+up2", "1.3.0+up2", true},
		{"^1.2.3", "2.1.0", "^2.1.0", true},
		{"~1.2", "1.5.7", "~1.5", true},
		{"~> 1.2.0", "1.5.7", "~> 1.5.7", true},
		{">= v1.2.3", "1.5.0", ">= v1.5.0", true},
		{"=1.2.3", "1.5.0", "=1.5.0", true},
		{"^1", "1.5.0", "^1", true},
		{"1.x", "2.5.0", "2.x", true},
		{"1.2.*", "1.10.3", "1.10.*", true},
		{"^1.2.0-0", "1.5.0", "^1.5.0-0", true},
		{"~1.2-0", "1.5.1", "~1.5-0", true},
		{"1.x", "2.0.0-rc.1", "2.x", false},
		{"", "1.5.0", "", true},
		{"*", "1.5.0", "*", true},
		{">=1.0.0 <2.0.0", "1.5.0", ">=1.0.0 <2.0.0", true},
		{">=1.0.0 <2.0.0", "2.0.0", ">=1.0.0 <2.0.0", false},
		{"<2.0.0", "2.1.0", "<2.0.0", false},
		{"1.x || 2.x", "3.0.0", "1.x || 2.x", false},
	} {
		if got, admits := Rewrite(c.text, c.to, false); got != c.want || admits != c.admits {
			t.Errorf("%q to %s: got %q %t, want %q %t", c.text, c.to, got, admits, c.want, c.admits)
		}
	}
}
