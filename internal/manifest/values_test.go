package manifest_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

const inFile = "valuesFiles: [v.yaml]\n-- v.yaml --\n"

func merge(t *testing.T, text string, live map[string]any) *release.Values {
	t.Helper()
	merged, err := declared(t, text).ReadValues(fromFiles, live)
	if err != nil {
		t.Fatal(err)
	}
	return merged
}

func wantJSON[T any](t *testing.T, got T, want string) {
	t.Helper()
	if text, err := json.Marshal(got); err != nil || string(text) != want {
		t.Errorf("got %s (%v), want %s", text, err, want)
	}
}

func TestMerge(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"only comments":     {inFile + "# Nothing.", `{}`},
		"several documents": {inFile + "a: {b: 1, c: 1}\n---\n---\na: {c: 2}", `{"a":{"b":1,"c":2}}`},
		"from Notepad":      {inFile + "\uFEFFa: |\r\n  b\r\n  c\r\nd: e\r\n", `{"a":"b\nc\n","d":"e"}`},
		"anchors":           {inFile + "a: &a {b: 1}\nc: {<<: *a, d: 2}\n---\nc: {b: 3}", `{"a":{"b":1},"c":{"b":3,"d":2}}`},
		"nulls stay": {
			"values: {a: {b: null}}\nset: {c: null}\n" + inFile + "a: {b: {c: 1}}\nc: 1",
			`{"a":{"b":null},"c":null}`,
		},
		"lists replace": {"values: {a: [3]}\n" + inFile + "a: [1, 2]", `{"a":[3]}`},
		"optional": {
			"valuesFiles: [{path: a, optional: true}]\nsecretFiles: [{path: a, optional: true}]\n" +
				"valuesFrom: [{secretKeyRef: {name: a, optional: true}}]",
			`{}`,
		},

		"set types": {
			`set: {a: 1, b: 1.10, c: 007, d: true, e: "1", f: no, g: "a,b", h: "{a}", i: a\b}`,
			`{"a":1,"b":"1.10","c":"007","d":true,"e":"1","f":"no","g":"a,b","h":"{a}","i":"a\\b"}`,
		},
		"set keys":     {"set:\n  a.b\\.c/d: 1\n  e[1].f: 2", `{"a":{"b.c/d":1},"e":[null,{"f":2}]}`},
		"set an item":  {"values: {a: [x, z]}\nset:\n  a[1]: w", `{"a":["x","w"]}`},
		"set a string": {"setString: {a: 1, b: true, c: null}", `{"a":"1","b":"true","c":"null"}`},

		"a variable keeps its type": {
			inFile + `{a: "${var.count}", b: "${var.flag}", c: "${var.text}", d: "${var.count}${var.count}"}`,
			`{"a":3,"b":true,"c":"3","d":"33"}`,
		},
		"unless it is tagged": {inFile + "a: !!str ${var.count}", `{"a":"3"}`},
		"in the set maps too": {
			"set: {a: '${var.count}', b: '${var.text}'}\nsetString: {c: '${var.count}'}",
			`{"a":3,"b":"3","c":"3"}`,
		},
		"it is never structure": {inFile + "a: ${var.tricky}\n${var.tricky}: b", `{"a":"a: [b]\n- c","a: [b]\n- c":"b"}`},
		"escapes":               {inFile + "a: $${var.count} ${count}", `{"a":"${var.count} ${count}"}`},
		"the cluster's are text": {
			"valuesFrom: [{configMapKeyRef: {name: a}}]\n-- ConfigMap/a/values.yaml --\na: ${var.word}",
			`{"a":"${var.word}"}`,
		},
	} {
		t.Run(name, func(t *testing.T) { wantJSON(t, merge(t, c.text, nil).Tree, c.want) })
	}
}

func TestOnlyReuseValuesKeepsLiveValues(t *testing.T) {
	live := map[string]any{"a": map[string]any{"b": "live", "c": "live"}}
	wantJSON(t, merge(t, "set: {a.b: own}\nreuseValues: true", live).Tree, `{"a":{"b":"own","c":"live"}}`)
	wantJSON(t, merge(t, "set: {a.b: own}\nreuseValues: true", nil).Tree, `{"a":{"b":"own"}}`)
	wantJSON(t, merge(t, "set: {a.b: own}", live).Tree, `{"a":{"b":"own"}}`)
	wantJSON(t, live, `{"a":{"b":"live","c":"live"}}`)
}

func TestSensitivePaths(t *testing.T) {
	merged := merge(t, `
sensitivePaths: [declared]
values: {open: a, list: [a, "x${var.word}"]}
valuesFrom: [{secretKeyRef: {name: a}, configMapKeyRef: {name: a}}]
set: {plain: {env: WORD}, marked: {env: WORD, sensitive: true}, read: {secretKeyRef: {name: a, key: values.yaml}}}
setSensitive: {a\.b: c}
-- ConfigMap/a/values.yaml --
public: a
-- Secret/a/values.yaml --
private: {deep: a}
`, nil)
	if got, want := fmt.Sprint(merged.Sensitive), `[declared list[1] private.deep marked read a\.b]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestSourcesMarkWhatHelmReadsAsSomethingElse(t *testing.T) {
	merged := merge(t, inFile+`tag: 1.10
country: no
zip: 0123
commit: 12e3
fine: [1.5, 1000000, true, "1.10", "no", 1.2.3, null, !!float 1.10]
defaultMode: 0644
`, nil)
	var got []string
	for _, source := range merged.Sources {
		if source.Written != "" {
			got = append(got, fmt.Sprint(source.Place, " ", source.Path, " ", source.Written))
		}
	}
	want := []string{"v.yaml:1 tag 1.10", "v.yaml:2 country no", "v.yaml:3 zip 0123", "v.yaml:4 commit 12e3"}
	if d := cmp.Diff(want, got); d != "" {
		t.Error(d)
	}
}

func TestMergeFaults(t *testing.T) {
	const inSecret = "valuesFrom: [{secretKeyRef: {name: a}}]\n-- Secret/a/values.yaml --\n"
	for name, c := range map[string]struct{ text, want string }{
		"a list":              {inFile + "- a", "v.yaml:1: values must be a map"},
		"not YAML":            {inFile + "a: b\n\tc: d", "v.yaml:2: not valid YAML"},
		"a template":          {inFile + "a: {{ .b }}", "v.yaml:1: a key must be plain text"},
		"infinity":            {inFile + "a: .inf", "v.yaml:1: Helm cannot store this value"},
		"an unknown variable": {inFile + "\na: ${var.cuont}", `v.yaml:2: unknown variable "cuont"`},
		"a secret key":        {inFile + "${var.word}: a", "v.yaml:1: a key cannot hold a sensitive variable"},
		"a bad set key":       {"set: {a=b: c}", `release.yaml:5: "a=b" is not a key`},
		"a set below a value": {"values: {a: 1}\nset: {a.b: c}", "release.yaml:6: cannot set a.b"},
		"a missing object":    {"valuesFrom: [{configMapKeyRef: {name: a}}]", "release.yaml:5: ConfigMap a does not exist"},
		"a broken Secret":     {inSecret + "a: *hidden", "Secret a, values.yaml:1: not valid YAML"},
		"all at once": {
			"set: {a: {env: KUBECTL_RELEASE_UNSET}}\n" + inFile + "a",
			"v.yaml:1: values must be a map of keys, as in replicaCount: 2\nrelease.yaml:5: the environment variable",
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := declared(t, c.text).ReadValues(fromFiles, nil)
			if err == nil || !strings.HasPrefix(err.Error(), c.want) || strings.Contains(err.Error(), "hidden") {
				t.Errorf("got %v, want %s and no secret", err, c.want)
			}
		})
	}
}

func TestAnUndecryptedFileLeavesAValueNamedSopsAlone(t *testing.T) {
	t.Setenv("PATH", "") // No sops.
	r := declared(t, `valuesFiles: [v.yaml]
secretFiles: [secret.yaml]
-- v.yaml --
sops: {enabled: true}
-- secret.yaml --
word: ENC[1]
sops: {mac: "ENC[2]"}
`)
	merged, err := r.ReadValues(release.Reader{Lenient: true, OnLeftOut: func(string) {}}, nil)
	want := map[string]any{"sops": map[string]any{"enabled": true}, "word": "ENC[1]"}
	if d := cmp.Diff(want, merged.Tree); err != nil || d != "" {
		t.Errorf("%v (-want +got):\n%s", err, d)
	}
}
