package release

import "testing"

func TestAdviceNamesWhatTheUserHas(t *testing.T) {
	for name, c := range map[string]struct {
		oneOff *OneOff
		want   string
	}{
		"a manifest":                  {nil, "set noHooks: true"},
		"a command line":              {&OneOff{}, "add --no-hooks"},
		"one for a listed release":    {&OneOff{ListedIn: "release.yaml"}, "add --no-hooks"},
		"an edit":                     {&OneOff{EditOf: 1}, "use the upgrade command and add --no-hooks"},
		"an edit of a listed release": {&OneOff{EditOf: 1, ListedIn: "release.yaml"}, "set noHooks: true"},
	} {
		if got := c.oneOff.HowTo(SetNoHooks); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
