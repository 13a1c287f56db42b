package helmfile_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// TestMain is also the programs helm and vals, through links.
func TestMain(m *testing.M) {
	switch filepath.Base(os.Args[0]) {
	case "helm":
		os.Exit(recordHelm(os.Args[1:]))
	case "vals":
		echoReferences()
	default:
		m.Run()
	}
}

// callLog is the variable that names the file in which calls of helm are recorded.
const callLog = "HELM_CALLS"

// A helmCall is what helmfile asked of Helm, with the temporary files that it named.
type helmCall struct {
	Dir   string
	Args  []string
	Files map[string]string
}

// recordHelm answers as a Helm 3 for which every release exists and differs.
func recordHelm(args []string) (code int) {
	call := helmCall{Args: args, Files: map[string]string{}}
	call.Dir, _ = os.Getwd()
	for i, arg := range args[:len(args)-1] {
		if path := args[i+1]; arg == "--values" || arg == "--set-file" {
			path = path[strings.Index(path, "=")+1:]
			content, _ := os.ReadFile(path) // Merging reports a file that is missing.
			call.Files[path] = string(content)
		}
	}
	after := func(flag string) string { return args[slices.Index(args, flag)+1] }
	switch call.verb() {
	case "version":
		fmt.Println("v3.19.0+g3d8990f")
	case "list":
		name := strings.Trim(after("--filter"), "^$")
		fmt.Printf("NAME\tNAMESPACE\tREVISION\n%s\tx\t1\t2020-01-01\tdeployed\tx-0.0.0\t0\n", name)
	case "secrets":
		content, _ := os.ReadFile(after("decrypt"))
		fmt.Print(string(content))
	case "pull":
		dir := filepath.Join(after("--destination"), "chart")
		_ = os.MkdirAll(dir, 0o700) // helmfile reports what is missing.
		_ = os.WriteFile(filepath.Join(dir, "Chart.yaml"), []byte("{apiVersion: v2, name: chart, version: 0.0.0}"), 0o600)
	case "diff":
		return 2
	}
	log, err := os.OpenFile(os.Getenv(callLog), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil || json.NewEncoder(log).Encode(call) != nil {
		return 1
	}
	return 0
}

func (c helmCall) verb() string {
	if c.Args[0] == "--kube-context" {
		return c.Args[2]
	}
	return c.Args[0]
}

// echoReferences is vals eval for the one backend that needs nothing. The word map gives one.
func echoReferences() {
	var texts map[string]string
	_ = json.NewDecoder(os.Stdin).Decode(&texts) // Without an answer, the caller fails.
	answers := map[string]any{}
	for key, text := range texts {
		answers[key] = regexp.MustCompile(`ref\+echo://([^+]*)\+?`).ReplaceAllString(text, "$1")
		if text == "ref+echo://map" {
			answers[key] = map[string]string{"key": "value"}
		}
	}
	_ = json.NewEncoder(os.Stdout).Encode(answers)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// inFolder moves the test to a folder with an archive's files, and gives it our helm and vals.
func inFolder(t testing.TB, archive *txtar.Archive) {
	t.Helper()
	dir, bin := t.TempDir(), t.TempDir()
	must(t, txtar.Write(archive, dir))
	self, err := os.Executable()
	must(t, err)
	for _, name := range []string{"helm", "vals"} {
		must(t, os.Symlink(self, filepath.Join(bin, name)))
	}
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Chdir(dir)
}
