package manifest

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/suggest"
)

// otherSpellings maps what other tools call our keys, in lower case and without
// separators, to our names.
var otherSpellings = map[string]string{
	"force": "forceReplace", "forceupdate": "forceReplace", "installed": "state", "releasestate": "state",
	"dependson": "needs", "require": "needs", "secrets": "secretFiles", "valuefiles": "valuesFiles",
	"historymax": "maxHistory", "disablehooks": "noHooks", "disablewebhooks": "noHooks", "skipcrds": "crds",
	"includecrds": "crds", "resetvalues": "reuseValues", "resetthenreusevalues": "reuseValues",
	"timeoutseconds": "timeout", "waittimeout": "timeout", "postrender": "postRenderer",
	"strategicmergepatches": "patches", "jsonpatches": "patches", "kustomize": "patches",
	"chartversion": "version", "chartref": "chart", "path": "chart", "repo": "repository", "chartrepourl": "repository",
	"releasename": "name", "releasenamespace": "namespace", "targetnamespace": "namespace",
	"defaultnamespace": "namespace", "kubecontext": "context",
	"releasevalues": "values", "setlist": "values", "setvalues": "set", "kvflags": "set",
	"helmdefaults": "defaults", "condition": "enabled", "serviceaccount": "impersonateServiceAccount",
	"serviceaccountname": "impersonateServiceAccount", "correctdrift": "drift", "subnotes": "renderSubchartNotes",
	"rollbackonfailure": "atomic", "waitcondition": "waitFor", "definition": "manifests", "src": "manifests",
	"hooks": "commands", "events": "when",
}

func (d *decoder) unknownKey(key *yaml.Node, known []string) {
	nearest, likely := suggest.Nearest(key.Value, known)
	switch ours := otherSpellings[suggest.Fold(key.Value)]; {
	case slices.Contains(known, ours):
		d.reject(key, "unknown key %q. Here that is %s", key.Value, ours)
	case likely:
		d.reject(key, "unknown key %q. Did you mean %s?", key.Value, nearest)
	case len(known) > 12:
		d.reject(key, "unknown key %q. The nearest is %s; a chart's own settings go under values", key.Value, nearest)
	default:
		d.reject(key, "unknown key %q. The keys here are %s", key.Value, strings.Join(known, ", "))
	}
}

// recognise returns what a file is if it is not a manifest, so that the user
// gets one error and not one for each of its keys.
func recognise(file string, root *yaml.Node, known []string) string {
	keys := keysIn(root)
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(keys, name) })
	}
	isOurs := func(key string) bool {
		_, typo := suggest.Nearest(key, []string{"releases"})
		return typo || isFreeKey(key) || key != "name" && slices.Contains(known, key)
	}
	switch {
	case has("helmDefaults", "helmfiles", "bases"),
		strings.Contains(file, "helmfile.") && !has("apiVersion", "defaults"):
		return "a helmfile; name it helmfile.yaml, and take out the keys that only a manifest has"
	case has("releases"):
		return ""
	case has("kind"):
		return "a Kubernetes object; list it under a release's manifests"
	case has("apiVersion") && has("version"):
		return "a Chart.yaml; name its folder as a release's chart"
	case len(keys) > 0 && !slices.ContainsFunc(keys, isOurs) && !slices.Equal(keys, []string{"name"}):
		return "a values file; list it under a release's valuesFiles"
	default:
		return ""
	}
}
