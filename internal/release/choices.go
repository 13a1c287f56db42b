package release

import (
	"fmt"
	"strconv"
	"time"
)

// A Path is a file's path, as this process can open it.
type Path string

// PatchText is a patch as text, however it was written.
type PatchText string

// An Allowance is the code of a finding that the user accepts.
type Allowance string

// A Duration is written as 90s or 5m, or as a number of seconds.
type Duration time.Duration

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	spelled := string(text)
	if _, err := strconv.ParseFloat(spelled, 64); err == nil {
		spelled += "s"
	}
	parsed, err := time.ParseDuration(spelled)
	if err != nil || parsed <= 0 {
		return fmt.Errorf("%q is not a length of time; write 90s, 10m or 1h", text)
	}
	*d = Duration(parsed)
	return nil
}

// A HelmVersion is the major version of Helm whose way of rendering a release gets. 0 leaves it open.
type HelmVersion int

// The versions of Helm.
const (
	Helm3 HelmVersion = 3
	Helm4 HelmVersion = 4
)

// CRDPolicy says what happens to the definitions in a chart's crds folder.
type CRDPolicy string

// DriftPolicy says what happens when only the cluster has changed.
type DriftPolicy string

// ImmutablePolicy says what happens when an object cannot be changed in place.
type ImmutablePolicy string

// The policies.
const (
	CRDsCreate CRDPolicy = "create"
	CRDsUpdate CRDPolicy = "update"
	CRDsSkip   CRDPolicy = "skip"

	DriftRepair DriftPolicy = "repair"
	DriftReport DriftPolicy = "report"
	DriftIgnore DriftPolicy = "ignore"

	ImmutableBlock    ImmutablePolicy = "block"
	ImmutableRecreate ImmutablePolicy = "recreate"
)
