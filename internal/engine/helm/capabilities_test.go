package helm_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
)

func TestRenderNotesTheAPIsThatItAsksAbout(t *testing.T) {
	all := []string{helm.AllAPIs}
	tests := []struct {
		template, prints string
		asks             []string
	}{
		{`{{ .Capabilities.KubeVersion.Minor }}`, "34", nil},
		{`{{ if .Capabilities.APIVersions }}some{{ end }}`, "some", nil},
		{
			`{{ .Capabilities.APIVersions.Has "z/v1" }} {{ .Capabilities.APIVersions.Has (print "example" ".com/v1") }}`,
			"false true",
			[]string{"example.com/v1", "z/v1"},
		},
		{`{{ $apis := .Capabilities.APIVersions }}{{ "a/v1" | $apis.Has }}`, "false", []string{"a/v1"}},
		{`{{ .Capabilities.Copy.APIVersions.Has "a/v1" }}`, "false", []string{"a/v1"}},
		{`{{ (deepCopy .).Capabilities.APIVersions.Has "a/v1" }}`, "false", []string{"a/v1"}},
		{`{{ (merge (dict) .).Capabilities.APIVersions.Has "a/v1" }}`, "false", []string{"a/v1"}},
		{`{{ tpl "{{ .Capabilities.APIVersions.Has .Release.Name }}" . }}`, "false", []string{"web"}},

		{`{{ .Capabilities.APIVersions }}`, "[example.com/v1]", all},
		{`{{ range .Capabilities.APIVersions }}{{ . }}{{ end }}`, "example.com/v1", all},
		{`{{ has "example.com/v1" .Capabilities.APIVersions }}`, "true", all},
		{`{{ len .Capabilities.APIVersions }} {{ index .Capabilities.APIVersions 0 }}`, "1 example.com/v1", all},
		{`{{ join "," .Capabilities.APIVersions }}`, "example.com/v1", all},
		{`{{ sortAlpha .Capabilities.APIVersions }}`, "[example.com/v1]", all},
		{`{{ toJson .Capabilities.APIVersions }}`, `["example.com/v1"]`, all},
		{`{{ printf "%v" .Capabilities | contains "example.com/v1" }}`, "true", all},
		{`{{ toYaml . | contains "example.com/v1" }}`, "true", all},
		{`{{ toYamlPretty .Capabilities | contains "example.com/v1" }}`, "true", all},
		{`{{ toToml .Capabilities | contains "example.com/v1" }}`, "true", all},
	}
	for _, tt := range tests {
		for _, version := range helmVersions {
			in := printing(tt.template)
			in.Helm = version
			out, err := helm.Render(in)
			if err != nil {
				t.Errorf("%s: %v", tt.template, err)
			} else if !strings.HasSuffix(out.Record.Manifest, "  "+tt.prints+"\n") || !slices.Equal(out.APIs, tt.asks) {
				t.Errorf("%s asks about %q and prints %q; want %q and %q",
					tt.template, out.APIs, out.Record.Manifest, tt.asks, tt.prints)
			}
		}
	}
}
