package e2e

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const leakConfigMapHead = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: faulty\n"

// declareFaulty declares a release whose chart has one template, of leakChart's form.
func (l *leakRun) declareFaulty(name, template string, options leakTree) {
	l.t.Helper()
	l.stage = "error " + name
	l.resetChains()
	l.writeChartMetadata(name, name)
	l.writeTemplate(name+"/templates/faulty.yaml", template)
	l.declareSecrets(name, options)
}

// fail runs the plugin, whose output must name the cause. Else another error may have come first.
func (l *leakRun) fail(code int, command, cause string) {
	l.t.Helper()
	got := l.run(code, command)
	l.wantReadable(command, got.stdout+got.stderr, cause)
}

func (l *leakRun) failInTemplates() {
	const message = "{{ $message := \"refused:\" }}\n6*{{ $message = CHAIN | cat $message \"and\" }}\n"
	for _, fault := range []struct{ name, template string }{
		{"fail", message + "{{ fail $message }}"},
		{"required", message + "{{ required $message .Values.absent }}"},
		// The YAML parser quotes each of these.
		{"alias", leakConfigMapHead + "data:\n  text: *{{ CHAIN }}"},
		{"tag", leakConfigMapHead + "data:\n  text: !!int {{ CHAIN | print \"x\" | quote }}"},
		{"list-as-key", leakConfigMapHead + "data:\n  ? - first\n4*    - {{ CHAIN | quote }}\n  : text"},
	} {
		l.declareFaulty(fault.name, fault.template, nil)
		l.fail(1, "plan --debug "+l.random.oneOf(leakFormats...), "faulty.yaml")
	}
}

func (l *leakRun) failSchema() {
	l.declareFaulty("schema", leakConfigMapHead, nil)
	digits := leakTree{"^motto": leakTree{"pattern": "^[0-9]+$"}}
	l.write("schema/values.schema.json", l.toJSON(leakTree{
		"patternProperties": digits,
		"properties":        leakTree{"global": leakTree{"patternProperties": digits}},
	}))
	l.fail(1, "plan --debug", "pattern")
	l.fail(1, "validate", "pattern")
}

func (l *leakRun) failOnServer() {
	const labels = "  labels:\n6*    labelNUMBER: {{ CHAIN | printf \"%s!\" | quote }}\n"
	l.declareFaulty("label", leakConfigMapHead+labels, nil)
	for _, format := range leakFormats {
		l.fail(3, "plan --debug "+format, "Invalid value")
	}
	l.wantNoLeak("plan, in the TUI", l.readInTUI("plan"))
	l.fail(1, "apply --yes --no-preflight --debug -o json", "Invalid value")
	// The failed revision keeps the server's message.
	l.run(0, "history label")
	l.run(0, "status -o json")
}

const leakPostRenderedTemplate = `
apiVersion: v1
kind: Secret
metadata: {name: faulty}
data:
4*  generatedNUMBER: {{ randAlphaNum 48 | b64enc }}
3*  encodedNUMBER: {{ CHAIN | b64enc | quote }}
---
` + leakConfigMapHead + `data:
4*  aloneNUMBER: {{ CHAIN | quote }}
`

func (l *leakRun) failInPostRenderer() {
	// The cuts fall within the generated data, so the tail lacks the Secret's kind.
	for _, echo := range []struct{ name, program string }{
		{"whole", "cat"},
		{"head", fmt.Sprint("head -c ", l.random.between(200, 400))},
		{"tail", fmt.Sprint("tail -c +", l.random.between(150, 300))},
	} {
		name := "echo-" + echo.name
		input := filepath.Join(l.dir, name+".input")
		script := `cat > "$0.last"; cat "$0.last" >> "$0"; ` + echo.program + ` "$0.last" >&2; exit 7`
		renderer := leakTree{"command": "sh", "args": []string{"-c", script, input}}
		l.declareFaulty(name, leakPostRenderedTemplate, leakTree{"postRenderer": renderer})

		got := l.release(1, "plan", "--debug")
		l.addGeneratedSecrets(input)
		l.wantNoLeak("plan --debug", got.stdout, got.stderr)
		l.wantReadable("plan --debug", got.stdout+got.stderr, "exit status 7")
	}
}

var leakGeneratedEntry = regexp.MustCompile(`(generated\d): (\S+)`)

// addGeneratedSecrets learns from a post-renderer's input what the chart has generated.
func (l *leakRun) addGeneratedSecrets(path string) {
	l.t.Helper()
	input, err := os.ReadFile(path)
	l.check(err)
	entries := leakGeneratedEntry.FindAllStringSubmatch(string(input), -1)
	if entries == nil {
		l.t.Fatalf("the post-renderer was given no generated data:\n%s", input)
	}
	for _, entry := range entries {
		text, err := base64.StdEncoding.DecodeString(strings.Trim(entry[2], `"`))
		l.check(err)
		l.oracle.addSecret(&leakSecret{name: entry[1], source: "the chart", texts: []string{string(text)}})
	}
}
