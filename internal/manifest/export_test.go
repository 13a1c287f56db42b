package manifest

import "go.yaml.in/yaml/v3"

// Expand puts the variables into a scalar of a file.
func (v Vars) Expand(file string, scalar *yaml.Node) (_ *yaml.Node, sensitive bool, _ error) {
	return resolver{vars: v}.expand(file, scalar)
}
