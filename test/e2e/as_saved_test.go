package e2e

import (
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"
)

const (
	savedManifest = `releases:
  - name: web
    chart: ./mes charts/café
    valuesFiles:
      - mes valeurs/été.yaml
      - mes valeurs/vide.yaml
    values:
      greeting: Grüß dich
`
	savedValues = `city: São Paulo
letter: |
  Chère Zoë,
  à bientôt
ports:
  - 80
  - 443
`
)

var placeOfValue = regexp.MustCompile(`(\.yaml):\d+`)

// planAsSaved plans with both files as save leaves them.
func (s *sandbox) planAsSaved(code int, save func(string) string) result {
	s.t.Helper()
	s.write("un dossier/release.yaml", save(savedManifest))
	s.write("un dossier/mes valeurs/été.yaml", save(savedValues))
	got := s.release(code, "plan", "-f", "un dossier", "-o", "json")
	got.stdout = placeOfValue.ReplaceAllString(got.stdout, "$1")
	return got
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("un dossier/mes charts/café/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}")
	s.write("un dossier/mes charts/café/templates/all.yaml",
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {all: {{ toJson .Values | toJson }}}}")
	s.write("un dossier/mes valeurs/vide.yaml", "# Rien pour l'instant.\r\n")
	clean := s.planAsSaved(0, func(text string) string { return text })
	if !strings.Contains(clean.stdout, `Chère Zoë,\nà bientôt\n`) {
		t.Fatalf("the clean plan lacks a value: %s", clean)
	}

	replacing := func(oldNew ...string) func(string) string { return strings.NewReplacer(oldNew...).Replace }
	crlf := replacing("\n", "\r\n")
	utf16 := func(order unicode.Endianness, bom unicode.BOMPolicy) func(string) string {
		return func(text string) string {
			encoded, err := unicode.UTF16(order, bom).NewEncoder().String(crlf(text))
			s.must(err)
			return encoded
		}
	}
	asJSON := func(text string) string {
		encoded, err := yaml.YAMLToJSON([]byte(text))
		s.must(err)
		return string(encoded)
	}
	for name, save := range map[string]func(string) string{
		"CRLF":                crlf,
		"a BOM":               func(text string) string { return "\ufeff" + text },
		"PowerShell's UTF-16": utf16(unicode.LittleEndian, unicode.UseBOM),
		"big-endian UTF-16":   utf16(unicode.BigEndian, unicode.UseBOM),
		"JSON":                asJSON,
		"JSON with tabs": func(text string) string {
			return replacing("{", "{\r\n\t", `,"`, ",\r\n\t\"")(asJSON(text))
		},
		"a leading ---":         func(text string) string { return "# A note.\n---\n" + text },
		"a BOM, and then ---":   func(text string) string { return crlf("\ufeff---\n" + text + "---\n") },
		"no last newline":       func(text string) string { return strings.TrimSuffix(text, "\n") },
		"a tab after the colon": replacing(": ", ":\t"),
	} {
		if got := s.planAsSaved(0, save); got != clean {
			t.Errorf("with %s, got %s\nwant %s", name, got, clean)
		}
	}
	for cause, save := range map[string]func(string) string{
		"release.yaml:2: not valid YAML: this line is indented with a tab": replacing("  ", "\t"),
		"release.yaml: the manifest is empty":                              func(string) string { return "# To do.\n" },

		"; save the file as UTF-8": replacing("é", "\xe9"),
		"save the file as UTF-8":   utf16(unicode.LittleEndian, unicode.IgnoreBOM),
	} {
		if got := s.planAsSaved(1, save); !strings.Contains(got.stderr, cause) {
			t.Errorf("want an error with %q, got %s", cause, got)
		}
	}
}
