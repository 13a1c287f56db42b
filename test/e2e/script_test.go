package e2e

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"k8s.io/client-go/util/jsonpath"

	"github.com/kubectlrelease/kubectl-release/test/testcluster"
)

type commands = map[string]func(ts *testscript.TestScript, negated bool, args []string)

// runScripts runs the scripts of testdata/dir. Each has a namespace, $NS, and a
// Chart.yaml in every folder charts/NAME that lacks one. $NS in its files is
// replaced, so that cluster-wide names can be its own.
func runScripts(t *testing.T, dir string, more commands) {
	t.Helper()
	t.Parallel()
	all := commands{
		"release": runRelease, "exits": exits, "eventually": eventually, "query": query,
		"edit": edit, "settled": settled, "user": user,
	}
	maps.Copy(all, more)
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", dir),
		Cmds:                all,
		Setup:               setUpScript,
		RequireExplicitExec: true,
	})
}

func setUpScript(env *testscript.Env) error {
	namespace, vars, err := isolate(env.WorkDir)
	if err != nil {
		return err
	}
	env.Vars = append(env.Vars, vars...)
	return filepath.WalkDir(env.WorkDir, func(path string, entry os.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			metadata := filepath.Join(path, "Chart.yaml")
			if _, err := os.Stat(metadata); err == nil || filepath.Base(filepath.Dir(path)) != "charts" {
				return nil
			}
			return os.WriteFile(metadata, []byte("apiVersion: v2\nname: "+entry.Name()+"\nversion: 1.0.0\n"), 0o600)
		}
		content, err := os.ReadFile(path)
		expanded := strings.ReplaceAll(string(content), "$NS", namespace)
		return errors.Join(err, os.WriteFile(path, []byte(expanded), 0o600))
	})
}

func usage(ts *testscript.TestScript, ok bool, text string) {
	if !ok {
		ts.Fatalf("usage: %s", text)
	}
}

// release ARGS... runs the plugin, which must succeed.
func runRelease(ts *testscript.TestScript, negated bool, args []string) {
	exits(ts, negated, append([]string{"0", "release"}, args...))
}

// exits CODE PROGRAM ARGS... runs a program, which must exit with that code.
func exits(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) >= 2, "exits CODE PROGRAM ARGS...")
	program := args[1]
	code := 0
	if program == "release" {
		program = "kubectl-release"
	}
	err := ts.Exec(program, args[2:]...)
	if exit, exited := errors.AsType[*exec.ExitError](err); exited {
		code = exit.ExitCode()
		err = nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("want exit %s, got %d", args[0], code)
	}
}

// settled [ARGS...] asserts that the plan is empty.
func settled(ts *testscript.TestScript, negated bool, args []string) {
	runRelease(ts, negated, append([]string{"plan", "--detailed-exitcode"}, args...))
}

// eventually PATTERN PROGRAM ARGS... repeats a program until its output matches.
func eventually(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) >= 2, "eventually PATTERN PROGRAM ARGS...")
	pattern := regexp.MustCompile(args[0])
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		_ = ts.Exec(args[1], args[2:]...) // Only the output counts.
		if pattern.MatchString(ts.ReadFile("stdout") + ts.ReadFile("stderr")) {
			return
		}
	}
	ts.Fatalf("the output never matched %s", args[0])
}

// query JSONPATH WANT asserts on the JSON of the last standard output, which
// stays in place for further queries.
func query(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) == 2, "query JSONPATH WANT")
	var document any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &document))
	path := jsonpath.New("query").AllowMissingKeys(true)
	ts.Check(path.Parse(args[0]))
	var got strings.Builder
	ts.Check(path.Execute(&got, document))
	if got.String() != args[1] {
		ts.Fatalf("got %q, want %q", got.String(), args[1])
	}
}

// edit FILE OLD NEW replaces text that must be there. \n stands for a newline.
func edit(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) == 3, "edit FILE OLD NEW")
	content := ts.ReadFile(args[0])
	old := strings.ReplaceAll(args[1], `\n`, "\n")
	if !strings.Contains(content, old) {
		ts.Fatalf("%s does not hold %q", args[0], old)
	}
	content = strings.ReplaceAll(content, old, strings.ReplaceAll(args[2], `\n`, "\n"))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(content), 0o600))
}

// user NAME writes NAME.kubeconfig for the user $NS-NAME, who has no rights yet.
func user(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) == 1, "user NAME")
	namespace := ts.Getenv("NS")
	config, err := cluster.User(namespace + "-" + args[0])
	ts.Check(err)
	ts.Check(testcluster.WriteKubeconfig(ts.MkAbs(args[0]+".kubeconfig"), contextName, namespace, config))
}
