package e2e

// An oracleFlaw is text for the end of a file, for which Helm may refuse a version.
// The test does not know whether it will: we must do as Helm does.
type oracleFlaw struct{ name, file, text string }

const (
	flawedTemplate = "app/templates/flawed.yaml"
	flawedTwice    = "one object twice"
	flawedValues   = "third.yaml"
	flawedMap      = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: flawed}\n"
	flawedList     = "{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, "
	flawedService  = "apiVersion: v1\nkind: Service\nmetadata: {name: flawed}\n"
)

var oracleFlaws = []oracleFlaw{
	{"a required value", flawedTemplate, `{{ required "it is needed" .Values.absent }}`},
	{"a function of Helm 4", flawedTemplate, "# {{ mustToYaml 1 }}"},
	{"a field of nothing", flawedTemplate, "{{ .Values.absent.field }}"},
	{"failing notes", "app/charts/db/templates/NOTES.txt", `{{ fail "no notes" }}`},
	{"broken YAML", flawedTemplate, flawedMap + "data: ["},
	{"text that is no object", flawedTemplate, "only words"},
	{"an object without a kind", flawedTemplate, "apiVersion: v1\nmetadata: {name: flawed}"},
	{"a separator that touches its document", flawedTemplate, "# A comment\n---" + flawedMap},
	{"a document on its separator's line", flawedTemplate, "--- {apiVersion: v1, kind: Secret, metadata: {name: a}}"},
	{"the end of no document", flawedTemplate, "...\n---\n" + flawedMap},
	{"an unknown kind", flawedTemplate, "{apiVersion: absent.example.com/v1, kind: Absent, metadata: {name: a}}"},
	{"an unknown field", flawedTemplate, flawedMap + "dta: {a: b}"},
	{"a number for a string", flawedTemplate, flawedMap + "data: {a: 1}"},
	{"a number for a label", flawedTemplate, "{apiVersion: v1, kind: Secret, metadata: {name: a, labels: {a: 1}}}"},
	{"a port out of range", flawedTemplate, flawedService + "spec: {ports: [{port: 99999}]}"},
	{flawedTwice, flawedTemplate, flawedMap + "---\n" + flawedMap},
	{"an empty list", flawedTemplate, "{apiVersion: v1, kind: List, items: []}"},
	{"a null in a list's item", flawedTemplate, flawedList + "data: {a: null} }]}"},
	{"an unknown field in a list's item", flawedTemplate, flawedList + "dta: {a: b} }]}"},
	{"a list of null", flawedTemplate, "{apiVersion: v1, kind: List, items: null}"},
	{"a list of lists", flawedTemplate, "{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: List, items: []}]}"},
	{"values against the schema", "app/values.schema.json", `{"required": ["absent"]}`},
	{"values against a subchart's schema", "app/charts/db/values.schema.json", `{"required": ["absent"]}`},
	{"a missing dependency", "app/Chart.yaml", "  - {name: absent, version: 1.0.0}"},
	{"a repeated dependency", "app/Chart.yaml", "  - {name: lib, version: 1.0.0}"},
	{"an old cluster", "app/Chart.yaml", "kubeVersion: '>=9.0.0'"},
	{"an unknown key of the chart", "app/Chart.yaml", "colour: red"},
	{"a repeated default", "app/values.yaml", "late: again"},
	{"a repeated value", flawedValues, "tree: {a: 1}\ntree: {b: 2}"},
	{"a scalar for a subchart", flawedValues, "db: 1"},
	{"null for a subchart", flawedValues, "db: null"},
	{"null for the globals", flawedValues, "global: null"},
	{"a scalar for the globals", flawedValues, "global: 1"},
	{"an infinite value", flawedValues, "scalar: .inf"},
	{"null for a key", flawedValues, "~: 1"},
	{"an unknown tag", flawedValues, "scalar: !custom 1"},
	{"an unknown anchor", flawedValues, "scalar: *absent"},
	{"a list for the values", flawedValues, "- a"},
	{"null for the values", flawedValues, "null"},
}

// flawed returns a version's files with a flaw. Successive seeds take the flaws in turn.
func (v oracleVersion) flawed() (name string, files map[string]string) {
	flaw := oracleFlaws[v.seed%uint64(len(oracleFlaws))]
	files = v.files()
	files[flaw.file] += flaw.text + "\n"
	return flaw.name, files
}
