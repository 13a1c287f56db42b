package helm

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"helm.sh/helm/v3/pkg/chart"

	"github.com/kubectlrelease/kubectl-release/internal/bounded"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// The limits on a schema that is fetched. docs/helm.md states them.
const (
	maxSchemaSize = 32 << 20
	schemaTimeout = 15 * time.Second
)

// checkSchemas validates the values as Helm does. Helm's own function cannot
// serve, since it follows no $ref out of values.schema.json.
func (in Input) checkSchemas() error {
	hasSchema := func(c *Chart) bool { return c.Schema != nil }
	if in.SkipSchema || !slices.ContainsFunc(withDependencies(in.Chart), hasSchema) {
		return nil
	}
	values, err := in.dialect().coalesce(in.Chart, in.Values)
	if err != nil {
		return err
	}
	if err := in.violations(in.Chart, values); err != nil {
		return fmt.Errorf("values don't meet the specifications of the schema(s) in the following chart(s):\n%w", err)
	}
	return nil
}

func (in Input) violations(c *Chart, values map[string]any) error {
	var errs []error
	if c.Schema != nil {
		if err := in.validate(c, values); err != nil {
			errs = append(errs, fmt.Errorf("%s:\n%w", c.Name(), err))
		}
	}
	for _, subchart := range sortedDependencies(c) {
		if own, given := values[subchart.Name()].(map[string]any); given {
			errs = append(errs, in.violations(subchart, own))
		}
	}
	return errors.Join(errs...)
}

const schemaRoot = "file:///values.schema.json"

func compileSchema(c *Chart) (*jsonschema.Schema, error) {
	files := slices.Concat(c.Files, []*chart.File{{Name: "values.schema.json", Data: c.Schema}})
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(schemaLoader(files))
	return compiler.Compile(schemaRoot)
}

func (in Input) validate(c *Chart, values map[string]any) error {
	schema, err := compileSchema(c)
	if err != nil {
		return fmt.Errorf("its schema cannot be used: %w\nTo go on without it, %s", err,
			in.OneOff.HowTo(release.SetSkipSchema))
	}
	if err := schema.Validate(values); err != nil {
		message := strings.TrimPrefix(err.Error(), "jsonschema validation failed with '"+schemaRoot+"#'\n")
		return errors.New(respeltNumber.ReplaceAllString(message, "$1: want"))
	}
	return nil
}

// respeltNumber matches a value that is quoted as 735,198 or 7.35×10⁰⁷, and would not be masked if it is a secret.
var respeltNumber = regexp.MustCompile(`([mM]inimum|[mM]aximum|multipleOf): got .+?, want`)

// A schemaLoader finds a $ref among a chart's files, or on the web. It reads nothing from this machine.
type schemaLoader []*chart.File

func (files schemaLoader) Load(ref string) (any, error) {
	address, err := url.Parse(ref)
	if err != nil {
		return nil, err
	}
	switch address.Scheme {
	case "http", "https":
		return fetchSchema(ref)
	case "urn": // As with Helm, it allows anything.
		return true, nil
	}
	for _, file := range files {
		if address.Scheme == "file" && address.Path == "/"+file.Name {
			return jsonschema.UnmarshalJSON(bytes.NewReader(file.Data))
		}
	}
	return nil, errors.New("the chart has no such file")
}

func fetchSchema(address string) (any, error) {
	response, err := (&http.Client{Timeout: schemaTimeout}).Get(address)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answers %s", response.Status)
	}
	content, err := bounded.ReadAll(response.Body, maxSchemaSize)
	if err != nil {
		return nil, err
	}
	return jsonschema.UnmarshalJSON(bytes.NewReader(content))
}
