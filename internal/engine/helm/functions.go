package helm

import (
	"maps"
	"net"
	"slices"
	"text/template"
)

// functions returns the template functions that take the place of the engine's.
func (in Input) functions() template.FuncMap {
	functions := template.FuncMap{}
	switch {
	case in.draw != nil:
		functions = in.draw.functions()
		maps.Copy(functions, in.draw.keyFunctions())
	case in.keyless:
		functions = (&draw{}).keyFunctions()
	}
	if in.DNS {
		functions["getHostByName"] = lowestAddress
		if in.draw != nil && in.draw.hosts {
			functions["getHostByName"] = in.draw.token
		}
	}
	return functions
}

// lowestAddress does not pick one at random, as Helm does, so that the same world gives the same plan.
func lowestAddress(host string) (string, error) {
	addresses, err := net.LookupHost(host)
	if err != nil {
		return "", err
	}
	return slices.Min(addresses), nil
}
