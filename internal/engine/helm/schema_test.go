package helm_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
)

func TestSchemasFollowTheirReferences(t *testing.T) {
	const port = `{"definitions": {"port": {"type": "integer"}}}`
	routes := http.NewServeMux()
	routes.HandleFunc("/port.json", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, port) })
	routes.HandleFunc("/endless.json", func(w http.ResponseWriter, _ *http.Request) {
		for err := error(nil); err == nil; {
			_, err = io.WriteString(w, strings.Repeat(" ", 1<<20))
		}
	})
	server := httptest.NewServer(routes)
	defer server.Close()

	const wrongType, wayOn = "at '/port': got string, want integer", "skipSchemaValidation"
	for ref, want := range map[string][]string{
		server.URL + "/port.json#/definitions/port": {wrongType},
		"schemas/port.json#/definitions/port":       {wrongType},
		"./schemas/indirect.json":                   {wrongType},
		"urn:example:port":                          nil,
		server.URL + "/absent.json":                 {"404 Not Found", wayOn},
		server.URL + "/endless.json":                {"limit of 32 MiB", wayOn},
		"file:///etc/passwd":                        {"the chart has no such file", wayOn},
	} {
		sub := chartOf("sub", map[string]string{
			"schemas/port.json":     port,
			"schemas/indirect.json": `{"$ref": "port.json#/definitions/port"}`,
		})
		sub.Schema = []byte(`{"properties": {"port": {"$ref": "` + ref + `"}}}`)
		in := printing("text")
		in.Chart.AddDependency(sub)
		in.Values["sub"] = tree{"port": "http"}
		_, err := helm.Render(in)
		if (err == nil) != (want == nil) {
			t.Fatalf("%s: got %v, want %q", ref, err, want)
		}
		for _, words := range want {
			if !strings.Contains(err.Error(), words) {
				t.Errorf("%s: got %v, want %q", ref, err, words)
			}
		}
	}
}

func TestASchemasErrorDoesNotRespellANumber(t *testing.T) {
	for _, rule := range []string{`"maximum": 5`, `"exclusiveMinimum": 1e9`, `"multipleOf": 7e3`} {
		for _, pin := range []int64{735198, 73519846} {
			in := printing("text")
			in.Chart.Schema, in.Values["pin"] = []byte(`{"properties": {"pin": {`+rule+`}}}`), pin
			_, err := helm.Render(in)
			if err == nil || !strings.Contains(err.Error(), "'/pin'") || strings.Contains(err.Error(), "198") {
				t.Errorf("%s: got %v", rule, err)
			}
		}
	}
}
