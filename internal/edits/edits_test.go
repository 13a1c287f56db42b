package edits_test

import (
	"os"
	"strings"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/edits"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

var web = release.ID{Namespace: "shop", Name: "web"}

const inUse = "text: theirs\n"

// A step is what happens to a draft whose file has been written.
type step func(t *testing.T, d *edits.Draft, path string)

func saving(text, wantWhyNot string) step {
	return func(t *testing.T, d *edits.Draft, path string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if whyNot, err := d.Save(); err != nil || !strings.HasPrefix(whyNot, wantWhyNot) || whyNot != "" && wantWhyNot == "" {
			t.Fatalf("saving gave %q and %v, want %q", whyNot, err, wantWhyNot)
		}
	}
}

func planning(applied bool) step {
	return func(t *testing.T, d *edits.Draft, path string) {
		saving("text: mine\n", "")(t, d, path)
		d.Planned(func() bool { return applied })
	}
}

func losingTheFile(t *testing.T, d *edits.Draft, path string) {
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	if _, err := d.Save(); err == nil {
		t.Fatal("a file that is gone was read")
	}
}

func discarding(_ *testing.T, d *edits.Draft, _ string) { d.Discard() }

func TestWhatIsOpenedNext(t *testing.T) {
	const mine, overtaken = "text: mine\n", "# You had edited revision 1, which is no longer in use, to this:\n"
	edited := saving(mine, "")
	for _, c := range []struct {
		name        string
		steps       []step
		revision    int
		state       edits.State
		text, chart string
	}{
		{"never edited", nil, 1, edits.None, inUse, ""},
		{"saved", []step{edited}, 1, edits.Kept, mine, "./web"},
		{"declined", []step{planning(false)}, 1, edits.Kept, mine, "./web"},
		{"applied", []step{planning(true)}, 2, edits.Applied, inUse, "./web"},
		{"overtaken", []step{planning(false)}, 2, edits.Overtaken, inUse + "\n" + overtaken + "# " + mine, "./web"},
		{"changed back", []step{edited, saving(inUse, "The values are as")}, 1, edits.None, inUse, "./web"},
		{"emptied", []step{edited, saving(" \n", "The file is empty")}, 1, edits.None, inUse, ""},
		{"the editor failed", []step{edited, discarding}, 1, edits.None, inUse, ""},
		{"the file was lost", []step{edited, losingTheFile}, 1, edits.Kept, mine, "./web"},
	} {
		t.Run(c.name, func(t *testing.T) {
			temporary := t.TempDir()
			t.Setenv("TMPDIR", temporary)
			var store edits.Store
			for _, do := range c.steps {
				d := store.Open(web, 1, inUse, "./web")
				do(t, d, write(t, d))
			}
			if left, err := os.ReadDir(temporary); err != nil || len(left) > 0 {
				t.Errorf("it left %v: %v", left, err)
			}
			d := store.Open(web, c.revision, inUse, "")
			content, err := os.ReadFile(write(t, d))
			if err != nil {
				t.Fatal(err)
			}
			const headerLines = 2
			text := strings.SplitN(string(content), "\n", headerLines+1)[headerLines]
			if d.Earlier != c.state || text != c.text || d.Chart() != c.chart {
				t.Errorf("got state %d, %q and chart %q; want %d, %q and %q", d.Earlier, text, d.Chart(), c.state, c.text, c.chart)
			}
		})
	}
}

func write(t *testing.T, d *edits.Draft) string {
	t.Helper()
	path, err := d.Write()
	if err != nil {
		t.Fatal(err)
	}
	return path
}
