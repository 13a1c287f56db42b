package manifest

// A choice is a string that must be one of a few.
type choice interface{ choices() []string }

// State says whether a release should exist.
type State string

// The states of a release.
const (
	Present State = "present"
	Absent  State = "absent"
)

func (State) choices() []string { return []string{string(Present), string(Absent)} }

// CRDPolicy says what happens to the definitions in a chart's crds folder.
type CRDPolicy string

// The policies for a chart's crds folder.
const (
	CRDsCreate CRDPolicy = "create"
	CRDsUpdate CRDPolicy = "update"
	CRDsSkip   CRDPolicy = "skip"
)

func (CRDPolicy) choices() []string {
	return []string{string(CRDsCreate), string(CRDsUpdate), string(CRDsSkip)}
}

// DriftPolicy says what happens when only the cluster has changed.
type DriftPolicy string

// The policies for drift.
const (
	DriftRepair DriftPolicy = "repair"
	DriftReport DriftPolicy = "report"
	DriftIgnore DriftPolicy = "ignore"
)

func (DriftPolicy) choices() []string {
	return []string{string(DriftRepair), string(DriftReport), string(DriftIgnore)}
}

// ImmutablePolicy says what happens when an object cannot be changed in place.
type ImmutablePolicy string

// The policies for immutable fields.
const (
	ImmutableBlock    ImmutablePolicy = "block"
	ImmutableRecreate ImmutablePolicy = "recreate"
)

func (ImmutablePolicy) choices() []string {
	return []string{string(ImmutableBlock), string(ImmutableRecreate)}
}
