package helm

import (
	"iter"
	"regexp"
	"strconv"
	"text/template"

	"github.com/BurntSushi/toml"
	helmrelease "helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/releaseutil"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// AsOtherMinorVersions returns the input as other minor versions of its Helm might render it. They differ
// in which nulls of the values they keep, in the blank lines that end a document and in TOML's numbers.
// No record says which of them wrote it, so it may lie anywhere between one that drops all nulls
// and one that keeps them.
func (in Input) AsOtherMinorVersions() (dropping, keeping Input) {
	dropping, keeping = in, in
	dropping.minor = &otherMinor{in.dialect(), true}
	keeping.minor = &otherMinor{in.dialect(), false}
	return dropping, keeping
}

// An otherMinor is a dialect that keeps all nulls or none, and trims its documents.
type otherMinor struct {
	dialect
	dropsNulls bool
}

func (v otherMinor) coalesce(c *Chart, values map[string]any) (map[string]any, error) {
	values, err := helm3{}.coalesce(c, values)
	if v.dropsNulls {
		diff.DropNulls(values)
	}
	return values, err
}

func (v otherMinor) execute(
	c *Chart, top map[string]any, lookup Lookup, functions template.FuncMap,
) (map[string]string, error) {
	functions["toToml"] = plainTOML
	return v.dialect.execute(c, top, lookup, functions)
}

var exponent = regexp.MustCompile(`\d[\d.]*e[+-]\d+`)

// plainTOML is toToml without exponents.
func plainTOML(value any) string {
	text, err := toml.Marshal(value)
	if err != nil {
		return err.Error() // As Helm's does.
	}
	return exponent.ReplaceAllStringFunc(string(text), func(written string) string {
		number, _ := strconv.ParseFloat(written, 64) // The pattern is that of a number.
		return strconv.FormatFloat(number, 'f', -1, 64)
	})
}

func (otherMinor) split(file string) iter.Seq[string] { return helm3{}.split(file) }

func (otherMinor) sort(files map[string]string) ([]*helmrelease.Hook, []releaseutil.Manifest, error) {
	return helm3{}.sort(files)
}
