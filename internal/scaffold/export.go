package scaffold

import (
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/engine"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// An Export is a manifest of installed releases.
type Export struct {
	Manifest []byte
	// Files holds the values files, by their paths in the manifest.
	Files map[string][]byte
	// Gaps says what the user must still do.
	Gaps []string

	variables map[string]bool
}

// A Locator returns the repository that has a chart, or "" for none.
type Locator func(chart, version string) (repository, url string)

// NewExport describes the releases, with their values in place or in files.
// context is the kubeconfig's for their cluster, if it has one.
func NewExport(context string, releases []*engine.LiveRelease, locate Locator, valuesFiles bool) (*Export, error) {
	e := &Export{Files: map[string][]byte{}, variables: map[string]bool{}}
	d := document{APIVersion: manifest.APIVersion, Context: manifest.Escape(context)}
	for _, live := range releases {
		if !live.HasChart {
			e.gap(live, "it is made of plain objects, and is left out; list their files under manifests")
			continue
		}
		r := release{
			Name: live.Name, Namespace: live.Namespace, Chart: "./charts/" + live.Chart, Version: live.Version,
			Helm:          int(live.Helm),
			KeepResources: live.KeepResources, KeepHistory: live.KeepHistory, ServiceAccount: live.ServiceAccount,
		}
		if name, url := locate(live.Chart, live.Version); name == "" {
			e.gap(live, "chart %s %s is in none of Helm's repositories; put it in %s beside the manifest, "+
				"or correct its chart",
				live.Chart, live.Version, r.Chart)
		} else {
			r.Chart = name + "/" + live.Chart
			if !slices.Contains(d.Repositories, repository{name, url}) {
				d.Repositories = append(d.Repositories, repository{name, url})
			}
		}
		if live.Owner != "" {
			e.gap(live, "it belongs to the manifest %s; applying another takes it over", live.Owner)
		}
		r.Values = e.separate(live, &r)
		if valuesFiles && len(r.Values) > 0 {
			file := path.Join("values", live.Namespace, live.Name+".yaml")
			content, err := yamlfile.Marshal(r.Values)
			if err != nil {
				return nil, err
			}
			e.Files[file] = content
			r.ValuesFiles, r.Values = []string{file}, nil
		}
		d.Releases = append(d.Releases, r)
	}
	var err error
	e.Manifest, err = yamlfile.Marshal(d)
	return e, err
}

func (e *Export) gap(live *engine.LiveRelease, format string, args ...any) {
	e.Gaps = append(e.Gaps, live.String()+": "+fmt.Sprintf(format, args...))
}

// moved marks a value that a set map gives instead.
type moved struct{}

// separate moves into r's set maps what a values file must not or cannot hold,
// and returns the other values.
func (e *Export) separate(live *engine.LiveRelease, r *release) map[string]any {
	r.Set, r.SetSensitive = map[string]int64{}, map[string]reference{}
	var variables []string
	for _, secret := range live.Secret {
		variable := e.variable(live, secret)
		r.SetSensitive[setKey(secret)] = reference(variable)
		variables = append(variables, variable)
		value, _ := secret.In(live.Values)
		if _, isString := value.(string); !isString {
			e.gap(live, "%s is not a string, and its variable will be; that plans as one change", secret)
		}
	}
	if len(variables) > 0 {
		e.gap(live, "set %s; helm get values %s -n %s has their values",
			strings.Join(variables, ", "), live.Name, live.Namespace)
	}

	secrets := diff.SetOf(live.Secret)
	values := diff.Rewrite(nil, live.Values, func(at diff.Path, scalar any) any {
		if secrets.Contains(at) {
			return moved{}
		}
		switch value := scalar.(type) {
		case string:
			return manifest.Escape(value)
		case float64:
			if value != math.Trunc(value) || math.Abs(value) >= 1<<53 {
				break
			}
			// From a file Helm prints 1000000 as 1e+06, and from --set it does not.
			if math.Abs(value) >= 1e6 && !strings.Contains(live.Manifest, fmt.Sprint(value)) {
				r.Set[setKey(at)] = int64(value)
			}
			return int64(value)
		}
		return scalar
	})
	return asWritten(values).(map[string]any)
}

// asWritten drops the moved fields and the maps that this empties, and keeps keys
// from being read as variables. A list keeps its length.
func asWritten(tree any) any {
	switch tree := tree.(type) {
	case moved:
		return ""
	case []any:
		for i := range tree {
			tree[i] = asWritten(tree[i])
		}
	case map[string]any:
		kept := map[string]any{}
		for key, child := range tree {
			written := asWritten(child)
			before, _ := child.(map[string]any)
			after, _ := written.(map[string]any)
			if child != (moved{}) && (len(before) == 0 || len(after) > 0) {
				kept[manifest.Escape(key)] = written
			}
		}
		return kept
	}
	return tree
}

var keyEscaper = strings.NewReplacer(`\`, `\\`, `.`, `\.`, `[`, `\[`, `,`, `\,`, `=`, `\=`)

// setKey spells a path in Helm's grammar.
func setKey(at diff.Path) string {
	var key strings.Builder
	for _, step := range at {
		if step.IsItem {
			key.WriteString("[" + strconv.Itoa(step.Index) + "]")
		} else {
			key.WriteString("." + keyEscaper.Replace(step.Field))
		}
	}
	return key.String()[1:]
}

// variable returns a name that no other secret of the export has.
func (e *Export) variable(live *engine.LiveRelease, at diff.Path) string {
	spell := func(text string) string {
		name := strings.ToUpper(strings.Trim(notInName.ReplaceAllString(strings.ToLower(text), "_"), "_"))
		if name[0] <= '9' {
			name = "_" + name
		}
		return name
	}
	name := spell(live.Name + " " + setKey(at))
	if e.variables[name] {
		name = spell(live.String() + " " + setKey(at))
	}
	for base, n := name, 2; e.variables[name]; n++ {
		name = base + "_" + strconv.Itoa(n)
	}
	e.variables[name] = true
	return name
}
