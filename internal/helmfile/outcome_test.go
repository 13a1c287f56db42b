package helmfile_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"
	helmvalues "helm.sh/helm/v3/pkg/cli/values"
	"helm.sh/helm/v3/pkg/getter"

	"github.com/kubectlrelease/kubectl-release/internal/helmfile"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// An outcome is what an apply does, in terms that both helmfile's calls and our Specs give.
type outcome struct {
	Releases map[string]wanted
	// Hooks has the folder and the arguments of each that runs.
	Hooks []string
}

type wanted struct {
	Context, Chart, Version string
	Absent                  bool
	// Flags are those of Helm's that differ from its defaults.
	Flags map[string]string
	// Values are as JSON has them, and Integers the paths of those that came from --set.
	Values   any
	Integers []string
}

const contextNamespace = "of-the-context"

// helmDefaults are Helm's flags that helmfile may pass, beside those for values.
var helmDefaults = map[string]string{
	"wait": "false", "wait-for-jobs": "false", "atomic": "false", "cleanup-on-fail": "false", "force": "false",
	"recreate-pods": "false", "create-namespace": "false", "devel": "false", "verify": "false", "enable-dns": "false",
	"disable-openapi-validation": "false", "take-ownership": "false", "skip-schema-validation": "false",
	"skip-crds": "false", "reuse-values": "false", "no-hooks": "false", "hide-notes": "false",
	"insecure-skip-tls-verify": "false", "plain-http": "false",
	"timeout": "5m0s", "history-max": "10", "description": "", "keyring": "", "labels": "",
	"post-renderer": "", "post-renderer-args": "",
}

func withoutDefaults(flags map[string]string) map[string]string {
	maps.DeleteFunc(flags, func(name, value string) bool { return helmDefaults[name] == value })
	return flags
}

// ourOutcome returns what applying the chosen releases would do.
func ourOutcome(h *helmfile.Helmfile) (outcome, error) {
	o := outcome{Releases: map[string]wanted{}}
	for _, r := range h.Releases {
		if !r.Enabled || !r.Selected {
			continue
		}
		o.addHooks(r.Spec)
		w := wanted{Context: h.Context, Absent: r.Absent}
		if r.Absent {
			timeout := time.Duration(r.Timeout).String()
			w.Flags = withoutDefaults(map[string]string{"wait": fmt.Sprint(r.Wait), "timeout": timeout})
		} else {
			values, err := r.Content.ReadValues(release.Reader{Helm: release.Helm3}, nil)
			if err != nil {
				return o, err
			}
			w.Chart, w.Version, w.Flags = chartOf(r.Chart), r.Version, flagsOf(r.Spec)
			w.setValues(values.Tree)
		}
		o.Releases[r.ID.String()] = w
	}
	slices.Sort(o.Hooks)
	return o, nil
}

func (o *outcome) addHooks(spec release.Spec) {
	due := []release.Occasion{release.Prepare, release.BeforeApply, release.AfterApply, release.Cleanup}
	if spec.Absent {
		due = []release.Occasion{release.Prepare, release.BeforeUninstall, release.AfterUninstall, release.Cleanup}
	}
	for _, command := range spec.Commands {
		hook := fmt.Sprintf("%s %q", absolute(".", command.Dir), command.Args)
		if slices.Contains(due, command.When) && (!command.Shared || !slices.Contains(o.Hooks, hook)) {
			o.Hooks = append(o.Hooks, hook)
		}
	}
}

func absolute(dir, path string) string {
	if path != "" && !filepath.IsAbs(path) {
		path, _ = filepath.Abs(filepath.Join(dir, path)) // A wrong path shows as a difference.
	}
	return path
}

func chartOf(source release.ChartSource) string {
	if source.Name != "" {
		return cmp.Or(source.RepositoryURL, source.RepositoryName) + "/" + source.Name
	}
	return cmp.Or(source.URL, absolute(".", source.Path))
}

func flagsOf(s release.Spec) map[string]string {
	var labels []string
	for _, name := range slices.Sorted(maps.Keys(s.RecordLabels)) {
		labels = append(labels, name+"="+s.RecordLabels[name])
	}
	var repository release.Repository
	if s.Chart.Remote() {
		repository = s.Chart.Repositories[0]
	}
	flags := map[string]string{}
	for name, value := range map[string]any{
		"wait": s.Wait, "wait-for-jobs": s.WaitForJobs, "atomic": s.Atomic, "cleanup-on-fail": s.CleanupOnFail,
		"force": s.ForceReplace, "recreate-pods": s.RecreatePods, "create-namespace": s.CreateNamespace,
		"devel": s.Devel, "verify": s.Verify, "enable-dns": s.EnableDNS, "no-hooks": s.NoHooks, "hide-notes": s.HideNotes,
		"disable-openapi-validation": s.DisableOpenAPIValidation, "take-ownership": s.TakeOwnership,
		"skip-schema-validation": s.SkipSchemaValidation, "skip-crds": s.CRDs == release.CRDsSkip,
		"reuse-values": s.Reuse == release.ReuseComputed, "timeout": time.Duration(s.Timeout), "history-max": s.MaxHistory,
		"description": s.Description, "keyring": absolute(".", string(s.Keyring)), "labels": strings.Join(labels, ","),
		"post-renderer": s.PostRenderer.Command, "post-renderer-args": strings.Join(s.PostRenderer.Args, " "),
		"insecure-skip-tls-verify": repository.InsecureSkipTLSVerify, "plain-http": repository.PlainHTTP,
	} {
		flags[name] = fmt.Sprint(value)
	}
	return withoutDefaults(flags)
}

func (w *wanted) setValues(tree map[string]any) {
	diff.Walk(nil, tree, func(path diff.Path, scalar any) {
		if _, is := scalar.(int64); is {
			w.Integers = append(w.Integers, path.String())
		}
	})
	slices.Sort(w.Integers)
	text, _ := json.Marshal(tree) // What Helm takes, it stores as JSON.
	_ = json.Unmarshal(text, &w.Values)
}

// theirOutcome returns what helmfile's calls come to, with the order of its releases.
func theirOutcome(t *testing.T, calls []helmCall) (o outcome, order []string) {
	t.Helper()
	o.Releases = map[string]wanted{}
	repositories, pulled := map[string]string{}, map[string]string{}
	for _, call := range calls {
		switch after := func(word string) []string { return call.Args[slices.Index(call.Args, word)+1:] }; call.verb() {
		case "note":
			o.Hooks = append(o.Hooks, fmt.Sprintf("%s %q", call.Dir, call.Args))
		case "repo":
			if added := after("repo"); added[0] == "add" {
				repositories[added[1]] = strings.TrimSuffix(added[2], "/")
			}
		case "pull":
			pulled[filepath.Join(after("--destination")[0], "chart")] = after("pull")[0]
		case "upgrade", "delete", "uninstall":
			id, w := parseCall(t, call)
			if repository, name, _ := strings.Cut(w.Chart, "/"); repositories[repository] != "" {
				w.Chart = repositories[repository] + "/" + name
			}
			w.Chart = cmp.Or(pulled[w.Chart], w.Chart)
			o.Releases[id], order = w, append(order, id)
		}
	}
	slices.Sort(o.Hooks)
	return o, order
}

// parseCall reads an upgrade or an uninstall as Helm does.
func parseCall(t *testing.T, call helmCall) (id string, w wanted) {
	t.Helper()
	flags, values := pflag.NewFlagSet("", pflag.ContinueOnError), helmvalues.Options{}
	w.Flags = map[string]string{}
	for name, value := range helmDefaults {
		flags.Func(name, "", func(given string) error {
			if name == "post-renderer-args" {
				given = strings.TrimSpace(w.Flags[name] + " " + given)
			}
			w.Flags[name] = given
			return nil
		})
		if value == "false" {
			flags.Lookup(name).NoOptDefVal = "true"
		}
	}
	for _, usual := range []string{"install", "reset-values", "force-conflicts", "debug"} {
		flags.Bool(usual, false, "")
	}
	namespace := flags.String("namespace", contextNamespace, "")
	flags.StringVar(&w.Context, "kube-context", "", "")
	flags.StringVar(&w.Version, "version", "", "")
	flags.StringArrayVar(&values.ValueFiles, "values", nil, "")
	flags.StringArrayVar(&values.Values, "set", nil, "")
	flags.StringArrayVar(&values.StringValues, "set-string", nil, "")
	flags.StringArrayVar(&values.FileValues, "set-file", nil, "")
	must(t, flags.Parse(call.Args))

	w.normalise(call.Dir)
	id = *namespace + "/" + flags.Arg(1)
	if w.Absent = call.verb() != "upgrade"; w.Absent {
		return id, w
	}
	if w.Chart = flags.Arg(2); exists(absolute(call.Dir, w.Chart)) && !strings.Contains(w.Chart, "/.cache/") {
		w.Chart, w.Version = absolute(call.Dir, w.Chart), ""
		delete(w.Flags, "insecure-skip-tls-verify")
	}
	tree, err := restoreFiles(t, call, values).MergeValues(getter.Providers{})
	must(t, err)
	w.setValues(tree)
	return id, w
}

// normalise spells the flags as flagsOf does, and drops those that Helm would ignore.
func (w *wanted) normalise(dir string) {
	if timeout, err := time.ParseDuration(w.Flags["timeout"]); err == nil {
		w.Flags["timeout"] = timeout.String()
	}
	if w.Flags["wait"] == "" && w.Flags["atomic"] == "" {
		delete(w.Flags, "wait-for-jobs")
	}
	if w.Version != "" {
		delete(w.Flags, "devel")
	}
	w.Flags["labels"] = strings.Join(slices.Sorted(strings.SplitSeq(w.Flags["labels"], ",")), ",")
	w.Flags["keyring"] = absolute(dir, w.Flags["keyring"])
	if strings.Contains(w.Flags["post-renderer"], "/") {
		w.Flags["post-renderer"] = absolute(dir, w.Flags["post-renderer"])
	}
	withoutDefaults(w.Flags)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// restoreFiles writes the files of a call again, which helmfile has removed.
func restoreFiles(t *testing.T, call helmCall, values helmvalues.Options) *helmvalues.Options {
	t.Helper()
	dir := t.TempDir()
	for n, args := range [][]string{values.ValueFiles, values.FileValues} {
		for i, arg := range args {
			start := strings.Index(arg, "=") + 1
			path := filepath.Join(dir, fmt.Sprint(n, "-", i))
			must(t, os.WriteFile(path, []byte(call.Files[arg[start:]]), 0o600))
			args[i] = arg[:start] + path
		}
	}
	return &values
}
