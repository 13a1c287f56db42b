package helmfile_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/spf13/pflag"

	"github.com/kubectlrelease/kubectl-release/internal/helmfile"
	"github.com/kubectlrelease/kubectl-release/test/testcluster"
)

// Each archive has a helmfile, and above it the command lines to try. Their words are variables and
// helmfile's own flags. Both tools must refuse a line that begins with !, and neither any other.
func TestHelmfileIsTheOracle(t *testing.T) {
	program, err := testcluster.Find(t.Context(), testcluster.Helmfile)
	must(t, err)
	paths, err := filepath.Glob("testdata/*.txtar")
	must(t, err)
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		must(t, err)
		for line := range strings.Lines(string(archive.Comment)) {
			line, refused := strings.CutPrefix(line, "! ")
			if before, after, isRun := strings.Cut(line, "helmfile"); isRun && !strings.HasPrefix(line, "#") {
				t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
					t.Log(line)
					inFolder(t, archive)
					for variable := range strings.FieldsSeq(before) {
						name, value, _ := strings.Cut(variable, "=")
						t.Setenv(name, value)
					}
					compare(t, program, strings.Fields(after), refused)
				})
			}
		}
	}
}

func compare(t *testing.T, program string, args []string, refused bool) {
	t.Helper()
	calls, output, theirErr := applyWithHelmfile(t, program, args)
	var got outcome
	h, ourErr := load(t, args...)
	if ourErr == nil {
		got, ourErr = ourOutcome(h)
	}
	if (theirErr != nil) != refused || (ourErr != nil) != refused {
		t.Fatalf("ours: %v\nhelmfile: %v\n%s", ourErr, theirErr, output)
	}
	if refused {
		return
	}
	want, order := theirOutcome(t, calls)
	if d := cmp.Diff(want, got, cmpopts.EquateEmpty()); d != "" || len(order) == 0 {
		t.Errorf("of %d releases (-helmfile +ours):\n%s", len(order), d)
	}
	for _, r := range h.Releases {
		for _, need := range r.Needs {
			if at := slices.Index(order, r.ID.String()); at >= 0 && !r.Absent && at < slices.Index(order, need.String()) {
				t.Errorf("%s needs %s, which helmfile applies after it", r.ID, need)
			}
		}
	}
}

// load reads the helmfile of the test's folder, given helmfile's flags.
func load(t testing.TB, args ...string) (*helmfile.Helmfile, error) {
	t.Helper()
	s := helmfile.Settings{DefaultNamespace: func(string) string { return contextNamespace }}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	file := flags.StringP("file", "f", helmfile.Default("."), "")
	flags.StringVarP(&s.Environment, "environment", "e", "", "")
	flags.StringVarP(&s.Namespace, "namespace", "n", "", "")
	flags.StringArrayVarP(&s.Selectors, "selector", "l", nil, "")
	flags.StringArrayVar(&s.StateSet, "state-values-set", nil, "")
	flags.StringArrayVar(&s.StateSetString, "state-values-set-string", nil, "")
	flags.StringArrayVar(&s.StateFiles, "state-values-file", nil, "")
	must(t, flags.Parse(args))
	return helmfile.Load([]string{*file}, s)
}

func applyWithHelmfile(t *testing.T, program string, args []string) (calls []helmCall, output []byte, err error) {
	t.Helper()
	home := t.TempDir()
	for name, version := range map[string]string{"secrets": "4.6.5", "diff": "3.12.5"} {
		manifest := txtar.File{Name: name + "/plugin.yaml", Data: []byte("{name: " + name + ", version: " + version + "}")}
		must(t, txtar.Write(&txtar.Archive{Files: []txtar.File{manifest}}, filepath.Join(home, "plugins")))
	}
	log := filepath.Join(home, "calls")
	cmd := exec.CommandContext(t.Context(), program, append(args, "--sequential-helmfiles", "apply", "--concurrency=1")...)
	cmd.Env = append(os.Environ(), callLog+"="+log, "HOME="+home, "XDG_CACHE_HOME=", "HELM_PLUGINS="+home+"/plugins",
		"HELMFILE_UPGRADE_NOTICE_DISABLED=true")
	output, err = cmd.CombinedOutput()
	logged, _ := os.ReadFile(log) // A refusal may come before any call.
	for line := range bytes.Lines(logged) {
		var call helmCall
		must(t, json.Unmarshal(line, &call))
		calls = append(calls, call)
	}
	return calls, output, err
}
