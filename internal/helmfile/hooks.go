package helmfile

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// A stage says when the hooks of an event run, and which command helmfile then tells them.
type stage struct {
	event, command string
	when           release.Occasion
}

// The stages of a release that is to be installed, has installed: false, or is destroyed, in helmfile's order.
var (
	presentStages = []stage{
		{"prepare", "apply", release.Prepare},
		{"preapply", "apply", release.BeforeApply},
		{"presync", "sync", release.BeforeApply},
		{"postsync", "sync", release.AfterApply},
		{"postsync", "sync", release.AfterFailure},
		{"cleanup", "sync", release.Cleanup},
	}
	absentStages = []stage{
		{"preapply", "apply", release.BeforeUninstall},
		{"presync", "sync", release.BeforeUninstall},
		{"preuninstall", "sync", release.BeforeUninstall},
		{"postuninstall", "sync", release.AfterUninstall},
		{"postsync", "sync", release.AfterUninstall},
		{"cleanup", "sync", release.Cleanup},
	}
	destroyStages = []stage{
		{"prepare", "destroy", release.Prepare},
		{"preuninstall", "delete", release.BeforeUninstall},
		{"postuninstall", "delete", release.AfterUninstall},
	}
	// These are of a whole state's hooks.
	stateStages        = []stage{{"prepare", "apply", release.Prepare}, {"cleanup", "apply", release.Cleanup}}
	stateDestroyStages = []stage{{"prepare", "destroy", release.Prepare}, {"cleanup", "destroy", release.Cleanup}}
)

// hookData is what a hook's command and arguments are rendered with.
type hookData struct {
	Environment     environment
	Namespace       string
	Values          map[string]any
	Event           hookEvent
	HelmfileCommand string
	// Release is nil in a hook of the whole state.
	Release *hookRelease
}

type hookEvent struct {
	Name  string
	Error error
}

type hookRelease struct {
	releaseInfo
	Version   string
	Installed *bool
}

// errReleaseFailed is all that a hook learns of a failure: what it runs must be known when it is approved.
var errReleaseFailed = errors.New("the release failed")

// addSharedCommands gives releases the hooks of a whole state.
func (l *loader) addSharedCommands(s *state, releases []*Release) error {
	list := hookList{keys: s.Hooks, node: yamlfile.Child(s.root, "hooks")}
	l.checkEvents(list, stateStages)
	applying, applyErr := l.commandsOf(s, list, stateStages)
	destroying, destroyErr := l.commandsOf(s, list, stateDestroyStages)
	for _, r := range releases {
		if r.Enabled {
			r.Commands, r.Removal.Commands = around(r.Commands, applying), around(r.Removal.Commands, destroying)
		}
	}
	return cmp.Or(applyErr, destroyErr)
}

// setCommands gives a spec that has its options the release's own hooks.
func (d *definition) setCommands(spec *release.Spec) (err error) {
	of := &hookRelease{d.info(), d.Version, d.Installed}
	list := hookList{keys: d.Hooks, node: yamlfile.Child(d.node, "hooks"), of: of}
	d.checkEvents(list, absentStages, presentStages)
	stages := presentStages
	if spec.Absent {
		stages = absentStages
	}
	if spec.Commands, err = d.commandsOf(d.state, list, stages); err != nil {
		return err
	}
	spec.Removal.Commands, err = d.commandsOf(d.state, list, destroyStages)
	return err
}

// around returns a release's own commands within those of its state.
func around(own, shared []release.Command) []release.Command {
	cleanups := slices.IndexFunc(shared, func(c release.Command) bool { return c.When == release.Cleanup })
	if cleanups < 0 {
		cleanups = len(shared)
	}
	return slices.Concat(shared[:cleanups], own, shared[cleanups:])
}

// A hookList is the hooks of a release, or of a whole state.
type hookList struct {
	keys []hookKeys
	node *yaml.Node
	of   *hookRelease
}

func (l *loader) commandsOf(s *state, list hookList, stages []stage) (commands []release.Command, _ error) {
	if len(list.keys) == 0 {
		return nil, nil
	}
	shared := l.stateData(s.scope)
	data := hookData{
		Environment: shared.Environment, Values: shared.Values, Namespace: cmp.Or(l.Namespace, s.Namespace), Release: list.of,
	}
	for _, stage := range stages {
		data.HelmfileCommand, data.Event = stage.command, hookEvent{Name: stage.event}
		if stage.when == release.AfterFailure {
			data.Event.Error = errReleaseFailed
		}
		for i, hook := range list.keys {
			if !slices.Contains(hook.Events, stage.event) {
				continue
			}
			words, err := l.commandLine(hook, l.at(list.node.Content[i]), s, data)
			if err != nil {
				return nil, err
			}
			commands = append(commands, release.Command{
				When: stage.when, Program: words[0], Args: words[1:], Dir: s.dir, Quiet: !hook.ShowLogs, Shared: list.of == nil,
			})
		}
	}
	return commands, nil
}

// checkEvents warns of those that never come, which helmfile passes over.
func (l *loader) checkEvents(list hookList, stages ...[]stage) {
	var known []string
	for _, stage := range slices.Concat(stages...) {
		known = append(known, stage.event)
	}
	slices.Sort(known)
	known = slices.Compact(known)
	for i, hook := range list.keys {
		for _, event := range hook.Events {
			if !slices.Contains(known, event) {
				l.warn("event "+event, l.atKey(list.node.Content[i], "events"), "the event %s never comes; here there are %s",
					event, strings.Join(known, ", "))
			}
		}
	}
}

func (l *loader) commandLine(hook hookKeys, at yamlfile.Position, s *state, data hookData) (words []string, err error) {
	switch file, folder := hook.KubectlApply.Filename, hook.KubectlApply.Kustomize; {
	case file+folder == "" && hook.Command == "":
		return nil, at.Errorf("a hook needs a command, or kubectlApply")
	case file+folder == "":
		words = append([]string{hook.Command}, hook.Args...)
	case folder == "":
		words = []string{"kubectl", "apply", "-f", file}
	case file == "":
		words = []string{"kubectl", "apply", "-k", folder}
	default:
		return nil, at.Errorf("kubectlApply needs either filename or kustomize")
	}
	here := s.site()
	here.noExec = true
	for i := range words {
		if words[i], err = l.evaluator.renderField(words[i], at, here, data); err != nil {
			return nil, err
		}
	}
	return words, nil
}
