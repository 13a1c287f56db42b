package helmfile

import (
	"cmp"
	"maps"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// A definition is one release of a state, with all that it inherits.
type definition struct {
	releaseKeys
	*loader
	state *state
	node  *yaml.Node
}

func (d *definition) where(key string) yamlfile.Position { return d.atKey(d.node, key) }

// releaseData is what the fields and the values files of a release are rendered with.
type releaseData struct {
	Environment environment
	Release     releaseInfo
	Values      map[string]any
	StateValues *map[string]any
	// These are set only where the command line or the state overrides those of all releases.
	KubeContext, Namespace, Chart string
}

type releaseInfo struct {
	Name, Namespace     string
	Labels              map[string]string
	Chart, ChartVersion string
	KubeContext         string
}

func (d *definition) data() *releaseData {
	s, shared := d.state, d.stateData(d.state.scope)
	return &releaseData{
		Environment: shared.Environment, Values: shared.Values, StateValues: shared.StateValues,
		KubeContext: s.KubeContext, Namespace: d.overriddenNamespace(), Chart: s.Chart,
		Release: d.info(),
	}
}

func (d *definition) info() releaseInfo {
	return releaseInfo{
		Name: d.Name, Namespace: d.releaseKeys.Namespace, Labels: d.allLabels(),
		Chart: d.Chart, ChartVersion: d.Version,
		KubeContext: cmp.Or(d.state.KubeContext, d.KubeContext, d.state.HelmDefaults.KubeContext),
	}
}

func (d *definition) overriddenNamespace() string {
	return cmp.Or(d.Settings.Namespace, d.state.Namespace)
}

// writtenLabels returns what the templates in its fields see. The common labels win over its own.
func (d *definition) writtenLabels() map[string]string {
	labels := map[string]string{}
	maps.Copy(labels, d.Labels)
	maps.Copy(labels, d.state.CommonLabels)
	return labels
}

// allLabels returns what selectors, files and hooks see.
func (d *definition) allLabels() map[string]string {
	labels := d.writtenLabels()
	labels["name"], labels["namespace"], labels["chart"] = d.Name, d.releaseKeys.Namespace, path.Base(d.Chart)
	return labels
}

// enabled reports whether the release's condition holds, if it has one.
func (d *definition) enabled() (bool, error) {
	if d.Condition == "" {
		return true, nil
	}
	owner, isSwitch := strings.CutSuffix(d.Condition, ".enabled")
	if !isSwitch {
		return false, d.where("condition").Errorf("a condition must end in .enabled, as in %s.enabled", d.Name)
	}
	found, _ := diff.Fields(strings.Split(owner, ".")...).In(d.state.values())
	fields, isMap := found.(map[string]any)
	if !isMap {
		return false, d.where("condition").Errorf("the state values have no map %s for this condition; define it", owner)
	}
	return fields["enabled"] == true, nil
}
