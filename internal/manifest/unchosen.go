package manifest

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// A NoEnvironmentError is a fault of a manifest that has no meaning until an environment is chosen.
type NoEnvironmentError struct {
	// Environments are all that the manifest has.
	Environments []string
	fault        *yamlfile.Error
}

func (e *NoEnvironmentError) Error() string {
	return e.fault.Error() + "; -e is missing, and the manifest has [" + strings.Join(e.Environments, ", ") + "]"
}

func (e *NoEnvironmentError) Unwrap() error { return e.fault }

// A missingEnvironment is the state of a reading without -e, of a manifest that has environments.
type missingEnvironment struct {
	environments []string
	// lines use ${var.env}, which is empty for now.
	lines map[yamlfile.Position]bool
	// faults are those of the decoder's that choosing an environment would mend.
	faults map[*yamlfile.Error]bool
}

// newMissingEnvironment returns nil if one is chosen, or there are none.
func (d *decoder) newMissingEnvironment(m *Manifest) *missingEnvironment {
	if d.settings.Environment != "" || len(m.Environments) == 0 {
		return nil
	}
	return &missingEnvironment{
		environments: slices.Sorted(maps.Keys(m.Environments)),
		lines:        map[yamlfile.Position]bool{},
		faults:       map[*yamlfile.Error]bool{},
	}
}

// needsEnvironment returns a fault as one that choosing an environment would mend.
func (e *missingEnvironment) needsEnvironment(fault *yamlfile.Error) error {
	return &NoEnvironmentError{Environments: e.environments, fault: fault}
}

// noteEnv remembers a scalar that depends on the environment's name, if there is none yet.
func (d *decoder) noteEnv(scalar *yaml.Node) {
	if d.unchosen != nil && d.uses(scalar, "env") {
		d.unchosen.lines[d.at(scalar)] = true
	}
}

// invalid returns the fault of a name or a path, of which an empty ${var.env} may be the cause.
func (d *decoder) invalid(at yamlfile.Position, format string, args ...any) error {
	if d.unchosen != nil && d.unchosen.lines[at] {
		return d.unchosen.needsEnvironment(at.Errorf(format, args...))
	}
	return at.Errorf(format, args...)
}

// declareUnchosen makes known the variables that only environments define, so that a use says so.
func (d *decoder) declareUnchosen(roots []part) {
	if d.unchosen == nil {
		return
	}
	for _, environment := range d.unchosen.environments {
		other := newDecoder(Settings{Environment: environment}) // Its faults are for when it is chosen.
		for name := range other.writtenVars(slices.Concat(roots, other.chooseEnvironments(&Manifest{}, roots))) {
			if _, defined := d.written[name]; !defined && name != "env" {
				d.vars[name] = Variable{unchosen: d.unchosen}
			}
		}
	}
}
