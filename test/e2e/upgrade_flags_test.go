package e2e

import (
	"cmp"
	"regexp"
	"strings"
	"testing"
)

var helmFlag = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)(?: (\w+)(\[=)?)?`)

// TestUpgradeTakesHelmsFlags gives one line every flag in a Helm's help, in each spelling.
func TestUpgradeTakesHelmsFlags(t *testing.T) {
	t.Parallel()
	samples := map[string]string{
		"duration": "1m", "int": "1", "float32": "1.5", "stringToString": "a=b", "format": "table",
		"--color": "never", "--colour": "never", "--server-side": "auto",
	}
	s := newSandbox(t)
	for _, helm := range []string{"helm3", "helm4"} {
		_, help, _ := strings.Cut(s.expect(0, helm, "upgrade", "--help").stdout, "\nFlags:")
		flags := helmFlag.FindAllStringSubmatch(help, -1)
		if len(flags) < 50 {
			t.Fatalf("only %d flags were found in the help of %s", len(flags), helm)
		}
		line := []string{"upgrade"}
		for _, flag := range flags {
			short, long, kind, optional := flag[1], flag[2], flag[3], flag[4] != ""
			for _, name := range strings.Fields(short + " " + long) {
				switch {
				case long == "--help":
				case kind == "" || optional:
					line = append(line, name)
				default:
					line = append(line, name, cmp.Or(samples[long], samples[kind], "text"))
				}
			}
		}
		// The name is checked first once the line has parsed, so nothing is read or dialled.
		got := s.release(1, append(line, "No_Name", "chart")...)
		if !strings.Contains(got.stderr, `"No_Name" is not a release's name`) {
			t.Errorf("the flags of %s: %s", helm, got)
		}
	}
}
