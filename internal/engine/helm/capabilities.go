package helm

import (
	"maps"
	"slices"
)

// AllAPIs stands, among the APIs that a render asked about, for the whole list.
const AllAPIs = "*"

// An apiWitness stands in for .Capabilities.APIVersions, so that a new CRD puts
// in doubt only the releases that asked about it. It answers Has. It is no list,
// so any other use fails the render, or prints it and so asks about AllAPIs.
// Being a function, it also outlives a template's deepCopy.
type apiWitness func(name string) bool

func (ask apiWitness) Has(name string) bool { return ask(name) }

func (ask apiWitness) String() string {
	ask(AllAPIs)
	return ""
}

func (ask apiWitness) MarshalText() ([]byte, error) { return []byte(ask.String()), nil }

// witness calls render with a stand-in for the capabilities, and returns the APIs
// that it asked about. If the stand-in did not do, render gets Helm's own.
func (in Input) witness(render func(capabilities any) error) (apis []string, err error) {
	asked := map[string]bool{}
	own, witnessed := in.dialect().capabilities(in, func(name string) bool {
		asked[name] = true
		return slices.Contains(in.APIVersions, name)
	})
	if err := render(witnessed); err != nil || asked[AllAPIs] {
		return []string{AllAPIs}, render(own)
	}
	return slices.Sorted(maps.Keys(asked)), nil
}
