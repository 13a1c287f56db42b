package vals_test

import (
	"os"
	"path/filepath"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/vals"
)

// standIn puts a shell script in the place of vals.
func standIn(t *testing.T, script string) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "vals"), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
}

func TestHasReference(t *testing.T) {
	for text, want := range map[string]bool{
		"ref+vault://kv/app#/token": true, "user:ref+s3://a/b+@host": true, "ref+": false, "https://example.com": false,
	} {
		if vals.HasReference(text) != want {
			t.Errorf("%s: got %t", text, !want)
		}
	}
}

func TestAnswersComeInTheOrderAsked(t *testing.T) {
	standIn(t, `test "$*" = "eval -f -" && sed -e 's|ref+echo://||g' -e 's|"map"|{a: b}|'`)
	got, err := vals.Resolve(t.TempDir(), "ref+echo://a: 'b'", "ref+echo://map", "ref+echo://007")
	if err != nil {
		t.Fatal(err)
	}
	if got[0].Value != "a: 'b'" || got[1].Kind != yaml.MappingNode || got[2].Value != "007" {
		t.Errorf("got %+v, %+v and %+v", got[0], got[1], got[2])
	}
}

func TestFailureQuotesNoAnswer(t *testing.T) {
	for script, want := range map[string]string{
		"echo 'v0: hidden'; echo sealed >&2; exit 1": "vals: exit status 1: sealed",
		"echo 'v0: [hidden'":                         "vals has not answered with YAML",
		"echo 'other: hidden'":                       "vals has no answer for ref+vault://a",
	} {
		standIn(t, script)
		if _, err := vals.Resolve(".", "ref+vault://a?token=hidden"); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
