package yamlfile_test

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// outline writes each scalar with its line, as in {a@1:b@1}.
func outline(node *yaml.Node) string {
	if node.Kind != yaml.MappingNode {
		return fmt.Sprintf("%s@%d", node.Value, node.Line)
	}
	var pairs []string
	for key, value := range yamlfile.Pairs(node) {
		pairs = append(pairs, key.Value+":"+outline(value))
	}
	return "{" + strings.Join(pairs, " ") + "}"
}

func TestParse(t *testing.T) {
	tests := []struct{ name, text, want string }{
		{"only comments", "# a\n", ""},
		{"several documents", "a: 1\n---\n---\nb: 2\n", "{a:1@1}{b:2@4}"},
		{"a BOM and CRLF", "\ufeffa: 1\r\nb: 1.10\r\n", "{a:1@1 b:1.10@2}"},
		{"an alias", "a: &x 1\nb: *x", "{a:1@1 b:1@1}"},
		{"own keys win a merge", "<<: {a: 1, b: 1}\na: 2", "{a:2@2 b:1@1}"},
		{"the first source wins a merge", "<<: [{a: 1}, {a: 2, b: 2}]", "{a:1@1 b:2@1}"},
		{"a quoted merge key", "'<<': 1", "{<<:1@1}"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			documents, err := yamlfile.Parse("f.yaml", []byte(tt.text))
			var got strings.Builder
			for _, document := range documents {
				got.WriteString(outline(document))
			}
			if err != nil || got.String() != tt.want {
				t.Errorf("got %q, %v; want %q", got.String(), err, tt.want)
			}
		})
	}
}

func TestParseExplainsMistakes(t *testing.T) {
	multiplying := "a0: &a0 [x, x]\n"
	for i := range 25 {
		multiplying += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	tests := []struct{ name, text, want string }{
		{"syntax", "a: 1\nb: c: d", "f.yaml:2: not valid YAML"},
		{"an unknown anchor", "a: 1\nb: *S3cret", "f.yaml:2: not valid YAML: a value that begins with * names an unknown"},
		{"an indented start", "# a\n a: 1\nb: 2", "f.yaml:2: not valid YAML: the first key is indented"},
		{"a tab", "a:\n\tb: 1", "f.yaml:2: not valid YAML: this line is indented with a tab"},
		{"a no-break space after a colon", "a:\n  b:\u00a01", "f.yaml:2: a no-break space"},
		{"no-break spaces that indent", "a:\n\u00a0\u00a0b: 1", "f.yaml:2: a no-break space"},
		{"Latin-1", "a: caf\xe9\n", "save the file as UTF-8"},
		{"a template", "a: 1\nb: {{ .Values.b }}", "f.yaml:2: a key must be plain text"},
		{"a merged scalar", "<<: 1", "f.yaml:1: << needs a map"},
		{"an alias in itself", "a: &x [*x]", "does an alias refer to itself?"},
		{"multiplying aliases", multiplying, "limit of 2000000 entries"},
		{"aliases of a long text", "a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 5000) + "]",
			"with its aliases expanded, the file is larger than the limit of 32 MiB"},
		{"size", strings.Repeat("#", 16<<20+1), "f.yaml: the file is larger than the limit of 16 MiB"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			data, err := yamlfile.ReadAll("f.yaml", strings.NewReader(tt.text))
			if err == nil {
				_, err = yamlfile.Parse("f.yaml", data)
			}
			if fault, ok := errors.AsType[*yamlfile.Error](err); !ok || !strings.Contains(fault.Error(), tt.want) {
				t.Errorf("got %v, want %q", err, tt.want)
			}
		})
	}
}

func TestReadTellsAMissingFileFromAFolder(t *testing.T) {
	dir := t.TempDir()
	if _, err := yamlfile.Read(filepath.Join(dir, "missing")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: got %v", err)
	}
	if _, err := yamlfile.Read(dir); err == nil || err.Error() != dir+": is a directory" {
		t.Errorf("a folder: got %v", err)
	}
}
