package helm

import (
	"maps"
	"slices"

	"helm.sh/helm/v3/pkg/chartutil"
)

// AllAPIs stands, among the APIs that a render asked about, for the whole list.
const AllAPIs = "*"

func (in Input) capabilities() *chartutil.Capabilities {
	kube := in.KubeVersion
	return &chartutil.Capabilities{
		KubeVersion: chartutil.KubeVersion{Version: kube.GitVersion, Major: kube.Major, Minor: kube.Minor},
		APIVersions: in.APIVersions,
		HelmVersion: chartutil.DefaultCapabilities.HelmVersion,
	}
}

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

type witnessedCapabilities struct {
	*chartutil.Capabilities
	APIVersions apiWitness
}

// Copy hides Helm's, whose list would go unwitnessed.
func (c *witnessedCapabilities) Copy() *witnessedCapabilities { return c }

// witness calls render with a stand-in for the capabilities, and returns the APIs
// that it asked about. If the stand-in did not do, render gets Helm's own.
func witness(capabilities *chartutil.Capabilities, render func(capabilities any) error) (apis []string, err error) {
	asked := map[string]bool{}
	err = render(&witnessedCapabilities{capabilities, func(name string) bool {
		asked[name] = true
		return capabilities.APIVersions.Has(name)
	}})
	if err != nil || asked[AllAPIs] {
		return []string{AllAPIs}, render(capabilities)
	}
	return slices.Sorted(maps.Keys(asked)), nil
}
