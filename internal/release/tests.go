package release

import "slices"

// A TestRun says which of a revision's tests run, and what is shown of them.
type TestRun struct {
	// Only names the tests to run, unless it is empty. Skip wins over it.
	Only, Skip []string
	// Logs shows those of the tests that pass, too.
	Logs bool
}

// Includes reports whether the test of a name runs.
func (t TestRun) Includes(name string) bool {
	return !slices.Contains(t.Skip, name) && (len(t.Only) == 0 || slices.Contains(t.Only, name))
}
