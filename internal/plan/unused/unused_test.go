package unused_test

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/unused"
)

type tree = map[string]any

func parse(t *testing.T, text string) tree {
	t.Helper()
	values := tree{}
	if err := yaml.Unmarshal([]byte("{"+text+"}"), &values); err != nil {
		t.Fatal(err)
	}
	return values
}

func over(defaults, values tree) tree {
	merged := diff.Clone(defaults)
	for name, value := range values {
		below, _ := merged[name].(tree)
		if fields, is := value.(tree); is {
			value = over(below, fields)
		}
		merged[name] = value
	}
	return merged
}

var action = regexp.MustCompile(`{{(.*?)}}`)

func actionsOf(text string) (actions []string) {
	for _, found := range action.FindAllStringSubmatch(text, -1) {
		actions = append(actions, found[1])
	}
	return actions
}

// chartOf makes a chart of one template. In it .V is .Values too, but is not read as such without a render.
func chartOf(t *testing.T, text, defaults string, renders *atomic.Int64) unused.Chart {
	t.Helper()
	parsed, below := template.Must(template.New("").Funcs(sprig.TxtFuncMap()).Parse(text)), parse(t, defaults)
	render := func(elsewhere bool) unused.Render {
		return func(values tree) (string, bool) {
			renders.Add(1)
			var out strings.Builder
			values = over(below, values)
			err := parsed.Execute(&out, tree{"Values": values, "V": values, "Elsewhere": elsewhere})
			return out.String(), err == nil
		}
	}
	return unused.Chart{
		Render: render(false), Elsewhere: render(true), Defaults: below,
		Valid: func(values tree) bool { return below["demanded"] == nil || values["demanded"] != nil },
		Text:  unused.Read([]unused.Template{{Actions: actionsOf(text)}}, nil),
	}
}

func stopped(u unused.Upgrade) (string, int) {
	keys, unchecked := u.Stopped(unused.Suspects(u.OldValues, u.NewValues, func() unused.Text { return u.New.Text }))
	return strings.Trim(fmt.Sprint(keys), "[]"), unchecked
}

func TestStopped(t *testing.T) {
	for _, c := range []struct{ name, old, new, defaults, values, newValues, want string }{
		{name: "no longer read", old: "{{.V.a}}{{.V.b}}", new: "{{.V.b}}", defaults: "a: q", values: "a: x, b: z", want: "a"},
		{name: "dead, and equal to its default", old: "{{.V.a}}", defaults: "a: x", values: "a: x", want: "a"},
		{name: "each kind", old: "{{.V}}", values: "a: true, b: 1, c: [x], d: null, e: {}", want: "a b c d"},
		{
			name: "read by a helper that nothing calls", old: "{{.Values.a}}", new: `{{define "h"}}{{.Values.a}}{{end}}`,
			values: "a: x", want: "a",
		},
		{name: "named in a comment", old: "{{.Values.a}}", new: "{{/* .Values.a */}}", values: "a: x", want: "a"},
		{name: "out of a map that went whole", old: "{{.V.m}}", new: "{{.V.m.a}}", values: "m: {a: 1, b: 2}", want: "m.b"},
		{name: "never read", values: "a: x"},
		{name: "equal to the default", old: "{{.V.a}}", new: "{{.V.a}}", defaults: "a: x", values: "a: x"},
		{name: "only tested", old: "{{.V.a}}", new: "{{if .V.a}}on{{end}}", defaults: "a: x", values: "a: x"},
		{name: "only compared", old: "{{.V.a}}", new: `{{if eq .V.a "ha"}}on{{end}}`, values: "a: single"},
		{name: "a threshold", old: "{{.V.a}}", new: "{{if gt (int .V.a) 5}}on{{end}}", values: "a: 2"},
		{name: "only demanded", old: "{{.V.a}}", new: `{{if not .V.a}}{{fail "no"}}{{end}}`, values: "a: x"},
		{name: "demanded by a schema", old: "{{.V.demanded}}", defaults: "demanded: q", values: "demanded: x"},
		{name: "read on another occasion", old: "{{.V.a}}", new: "{{if .Elsewhere}}{{.V.a}}{{end}}", values: "a: x"},
		{name: "spelt out", old: "{{.V.a}}", new: "{{if .Values.other}}{{.Values.a}}{{end}}", values: "a: x"},
		{
			name: "behind a new switch", old: "{{.V.m.a}}", new: "{{if .V.m.enabled}}{{.V.m.a}}{{end}}",
			defaults: "m: {enabled: false}", values: "m: {a: x}",
		},
		{name: "either does the job", old: "{{.V}}", new: "{{or .V.a .V.b}}", values: "a: true, b: true"},
		{name: "two changes that cancel", old: "{{.V}}", new: "{{eq .V.a .V.b}}", values: "a: true, b: true"},
		{name: "an old chart that varies", old: "{{randAlpha 20}}", values: "a: x"},
		{name: "an old chart that fails", old: `{{.V.a}}{{fail "no"}}`, values: "a: x"},
		{name: "newly set", old: "{{.V.a}}", values: "b: x", newValues: "a: x"},
		{
			name: "put out of use by the user", old: "{{if .V.k}}{{.V.a}}{{end}}", new: "{{if .V.k}}{{.V.a}}{{end}}",
			values: "a: x, k: true", newValues: "a: x, k: false",
		},
		{
			name: "left behind by the user", old: "{{if .V.k}}{{.V.a}}{{end}}", new: "{{if .V.l}}{{.V.b}}{{end}}",
			values: "a: x, k: true", newValues: "a: x, l: true", want: "a",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			var renders atomic.Int64
			u := unused.Upgrade{
				Old: chartOf(t, c.old, c.defaults, &renders), New: chartOf(t, c.new, c.defaults, &renders),
				OldValues: parse(t, c.values), NewValues: parse(t, cmp.Or(c.newValues, c.values)), MaxRenders: 100,
			}
			if got, unchecked := stopped(u); got != c.want || unchecked > 0 {
				t.Errorf("got %q and %d unchecked, want %q", got, unchecked, c.want)
			}
		})
	}
}

func TestStoppedCountsItsRenders(t *testing.T) {
	many := tree{}
	for i := range 200 {
		many[fmt.Sprint("k", i)] = i%2 == 0
	}
	values := tree{"m": many}
	for _, c := range []struct {
		name, old, new string
		renders        int64
		unchecked      bool
	}{
		{"a map that still goes whole", "{{.V.m}}", "{{.V.m}}", 1, false},
		{"a map that never counted", "", "", 3, false},
		{"more than the budget reaches", "{{.V.m}}", "", 40, true},
	} {
		var renders atomic.Int64
		got, unchecked := stopped(unused.Upgrade{
			Old: chartOf(t, c.old, "", &renders), New: chartOf(t, c.new, "", &renders),
			OldValues: values, NewValues: values, MaxRenders: 40,
		})
		if found := len(strings.Fields(got)); renders.Load() != c.renders ||
			c.unchecked && (found == 0 || found+unchecked != len(many)) || !c.unchecked && found+unchecked > 0 {
			t.Errorf("%s: %d renders, %d found, %d unchecked", c.name, renders.Load(), found, unchecked)
		}
	}
}

func TestAll(t *testing.T) {
	for _, c := range []struct{ name, text, defaults, values, want string }{
		{"unread", "{{.V.m.a}}", "", "m: {a: x, b: z}, c: [1]", "[{c [] false} {m.b [] false}]"},
		{"equal to the default", "{{.V.a}}{{.V.m}}{{.V.l}}", "a: x, m: {}, l: []", "a: x, m: {}, l: []", "[]"},
		{"a null that removes a default", "{{.V.a}}", "a: x", "a: null", "[]"},
		{
			"behind one of two switches", "{{if .Values.m.enabled}}{{.Values.m.a}}{{end}}",
			"m: {enabled: false, create: false}", "m: {a: x}", "[{m.a [m.enabled] true}]",
		},
		{"overridden", "{{.Values.a | default .Values.b}}", "", "a: x, b: z", "[{b [] true}]"},
		{"one of two must stay", "{{or .V.a .V.b}}", "", "a: true, b: true", "[{a [] false}]"},
	} {
		got, err := unused.All(chartOf(t, c.text, c.defaults, new(atomic.Int64)), parse(t, c.values))
		if err != nil || fmt.Sprint(got) != c.want {
			t.Errorf("%s: got %v, %v, want %s", c.name, got, err, c.want)
		}
	}
	if got, err := unused.All(chartOf(t, "{{randAlpha 20}}", "", new(atomic.Int64)), tree{"a": "x"}); err == nil {
		t.Errorf("a chart that varies: got %v", got)
	}
}

func TestTextNames(t *testing.T) {
	text := unused.Read([]unused.Template{
		{Actions: actionsOf(`{{include "used" .}}{{if $.Values.a.b}}{{end}}`)},
		{Actions: actionsOf(`{{define "used"}}{{if 1}}{{end}}{{.Values.c}}{{end}}{{define "not"}}{{.Values.d}}{{end}}`)},
		{Scope: diff.Fields("sub"), Actions: actionsOf("{{.Values.e}}{{.Values.global.f}}")},
	}, []diff.Path{diff.Fields("tags", "g")})
	for key, want := range map[string]bool{
		"a": true, "a.b": true, "a.b.c": false, "c": true, "d": false, "e": false, "sub.e": true, "global.f": true,
		"tags.g": true,
	} {
		if got := text.Names(diff.Fields(strings.Split(key, ".")...)); got != want {
			t.Errorf("%s: got %v", key, got)
		}
	}
}

func TestSuccessor(t *testing.T) {
	for _, c := range []struct{ name, key, old, new, want string }{
		{"nested", "logLevel", "logLevel: info", "logLevel: info, log: {level: warn}", "log.level"},
		{"moved", "port", "port: 1", "service: {port: 0}", "service.port"},
		{"renamed, with its default", "a.size", "a: {size: 8Gi}", "a: {capacity: 8Gi, class: fast}", "a.capacity"},
		{"respelt", "replicas", "replicas: 1", "replicaCount: 1, shards: 1", "replicaCount"},
		{"a map with the same keys", "server", "server: {a: 1, b: 2}", "controller: {a: 1, b: 3}", "controller"},
		{"the default decides", "port", "port: 80", "web: {port: 80}, admin: {port: 81}", "web.port"},
		{"a switch that moved", "tls.enabled", "tls: {enabled: true}", "web: {tls: {enabled: true}}", "web.tls.enabled"},
		{"another switch", "web.enabled", "web: {enabled: true}", "web: {tls: {enabled: true}}", ""},
		{"two that are as likely", "port", "port: 80", "web: {port: 80}, admin: {port: 80}", ""},
		{"there before", "port", "port: 80, web: {port: 80}", "web: {port: 80}", ""},
		{"another kind", "port", "port: 80", "web: {port: http}", ""},
		{"a default that tells nothing", "a", "a: true", "b: true", ""},
	} {
		got := unused.Successor(diff.Fields(strings.Split(c.key, ".")...), parse(t, c.old), parse(t, c.new))
		if got.String() != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
