package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

func TestReview(t *testing.T) { runScripts(t, "review", nil) }

func TestTUITracesAValueEditsItAndGoesBack(t *testing.T) {
	s := newReviewSandbox(t, "name: web, valuesFiles: [web.yaml]")
	for _, text := range []string{"first", "second"} {
		s.write("web.yaml", "text: "+text)
		s.release(0, "apply", "--yes")
	}
	s.write("web.yaml", "image: nginx\ntext: third\n")
	s.write("editor", "#!/bin/sh\necho \"text: edited at $1\" > \"$2\"\n")
	editor := filepath.Join(s.dir, "editor")
	if err := os.Chmod(editor, 0o700); err != nil {
		t.Fatal(err)
	}
	s.env = append(s.env, "EDITOR="+editor)

	tm := s.openTerminal("plan")
	tm.await("[Values 2]")
	tm.press("nt")
	tm.await("What image changes", "Pod app  create")
	tm.press(keyEscape)
	tm.await("[Values 2]")
	tm.press("nt")
	tm.await("What text changes", "ConfigMap web", "text: third")
	tm.press(keyEscape)
	tm.await("[Values 2]")

	tm.press("e")
	tm.await("[Values 1]", "+ text: edited at +2")

	tm.press(keyTab + keyTab + keyTab)
	tm.await("[History]", "superseded")
	tm.press("jj" + keyEnter)
	tm.await("rollback to 1", "- text: second", "+ text: first")
	tm.approve("1 release")
	tm.leaveWhenDone()
	s.wantText("web", "first")
}
