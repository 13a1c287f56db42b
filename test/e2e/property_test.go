package e2e

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/release"

	apiresource "k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

const (
	propertySeeds  = 3
	propertyRounds = 3
)

// TestPlansKeepTheirPromises takes generated releases through changes of chart,
// values and secret, and edits by hand. Each seed is a subtest of its own.
func TestPlansKeepTheirPromises(t *testing.T) {
	t.Parallel()
	for seed := range uint64(propertySeeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			g := &generatedRelease{
				sandbox: newSandbox(t),
				random:  rand.New(rand.NewPCG(seed, 0)),
				objects: map[string]string{},
			}
			g.write("app/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}")
			g.write("app/crds/widget.yaml", strings.ReplaceAll(widgetDefinition, "GROUP", g.group()))
			g.write("app/templates/NOTES.txt", "Log in with {{ .Values.login }}")
			g.changeChart()
			g.changeValues()
			g.applyAndCheck()
			for round := range propertyRounds {
				g.editByHand()
				// In turn: a repair, an upgrade of the values, and one of both.
				if round%3 > 0 {
					g.changeValues()
				}
				if round%3 == 2 {
					g.changeChart()
				}
				g.applyAndCheck()
			}
			if g.comparedUpdates == 0 {
				t.Error("every updated field was masked, so no value was compared")
			}
		})
	}
}

const widgetDefinition = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.GROUP}
spec:
  group: GROUP
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
`

// A generatedRelease is a release whose every part follows from a seed.
type generatedRelease struct {
	*sandbox
	random *rand.Rand
	// objects holds the template of each object, by resource/name.
	objects map[string]string
	// secrets holds each secret that was ever planted.
	secrets []string
	// comparedUpdates counts the values found as promised in existing objects.
	comparedUpdates int
}

func (g *generatedRelease) group() string { return g.namespace + ".example.com" }

func (g *generatedRelease) oneOf(choices ...string) string {
	return choices[g.random.IntN(len(choices))]
}

// someOf returns at least one of the choices, in any order.
func (g *generatedRelease) someOf(choices ...string) []string {
	g.random.Shuffle(len(choices), func(i, j int) { choices[i], choices[j] = choices[j], choices[i] })
	return choices[:1+g.random.IntN(len(choices))]
}

// expression returns a template that gives a string: fixed, from the values,
// secret, or different in each render.
func (g *generatedRelease) expression() string {
	return "{{ " + g.oneOf(
		`"fixed"`, `.Values.colour`, `.Values.colour`, `.Values.size`, `printf "one\n%s\nthree\n" .Values.colour`,
		`.Values.login`, `b64enc .Values.login`, `printf "db://admin:%s@host" .Values.login`,
		`randAlphaNum 12`, `uuidv4`, `now | unixEpoch`, `.Release.Revision`, `randAlpha 8 | sha256sum`,
	) + " | quote }}"
}

// entries fills in the format with some keys and an expression for each.
func (g *generatedRelease) entries(format string) string {
	var entries []string
	for _, key := range g.someOf("alpha", "beta", "gamma", "dotted.name") {
		entries = append(entries, fmt.Sprintf(format, key, g.expression()))
	}
	return strings.Join(entries, ", ")
}

func (g *generatedRelease) template(resource, name string) string {
	head := func(apiVersion, kind string) string {
		return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %s, labels: {colour: {{ .Values.colour }} } }\n",
			apiVersion, kind, name)
	}
	const field, item = "%s: %s ", "{name: %s, value: %s }"
	switch resource {
	case "configmap":
		return head("v1", "ConfigMap") + "data: {" + g.entries(field) + "}"
	case "secret":
		return head("v1", "Secret") + "stringData: {" + g.entries(field) + "}"
	case "service":
		ports := g.someOf(
			"{name: http, port: 80}",
			"{name: https, port: 443}",
			"{name: admin, port: 900{{ .Values.size }} }",
		)
		return head("v1", "Service") + "spec: {ports: [" + strings.Join(ports, ", ") + "]}"
	case "deployment":
		return head("apps/v1", "Deployment") + fmt.Sprintf(`spec:
  replicas: {{ .Values.size }}
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec:
      containers:
        - name: app
          image: app:{{ .Values.colour }}
          resources: {requests: {cpu: %s}}
          env: [%s]`, name, g.oneOf("0.5", "1000m", "250m"), g.entries(item))
	default:
		return head(g.group()+"/v1", "Widget") +
			"spec: {size: {{ .Values.size }}, settings: {" + g.entries(field) + "}, parts: [" + g.entries(item) + "]}"
	}
}

// changeChart keeps one object of each kind and sometimes a second, and rewrites
// about half of them.
func (g *generatedRelease) changeChart() {
	for _, resource := range []string{"configmap", "secret", "service", "deployment", "widgets." + g.group()} {
		for _, name := range []string{"main", "extra"} {
			switch object := resource + "/" + name; {
			case name == "extra" && g.random.IntN(2) == 0:
				delete(g.objects, object)
			case g.objects[object] == "" || g.random.IntN(2) == 0:
				g.objects[object] = g.template(resource, name)
			}
		}
	}
	chart := strings.Join(slices.Sorted(maps.Values(g.objects)), "\n---\n")
	g.t.Logf("chart:\n%s", chart)
	g.write("app/templates/all.yaml", chart)
}

func (g *generatedRelease) changeValues() {
	secret := fmt.Sprintf("planted%016x", g.random.Uint64())
	g.secrets = append(g.secrets, secret)
	g.env = append(g.env, "LOGIN="+secret)
	release := fmt.Sprintf(
		"name: app, wait: false, setSensitive: {login: {env: LOGIN}}, values: {colour: %s, size: %d}",
		g.oneOf("red", "green", "blue"), g.random.IntN(3))
	g.t.Log("release:", release)
	g.declare(release)
}

// handEdits holds strategic or plain merge patches, by resource.
var handEdits = map[string][]string{
	"configmap": {`{"data": {"alpha": "by hand", "beta": null}}`, `{"data": {"foreign": "by hand"}}`},
	"secret":    {`{"stringData": {"alpha": "by hand"}}`, `{"data": {"beta": null, "gamma": null}}`},
	"service":   {`{"spec": {"sessionAffinity": "ClientIP"}}`, `{"metadata": {"labels": {"colour": "grey"}}}`},
	"deployment": {
		`{"spec": {"replicas": 3}}`,
		`{"spec": {"template": {"spec": {"containers": [` +
			`{"name": "app", "image": "app:grey", "env": [{"name": "alpha", "value": "by hand"}]}]}}}}`,
	},
	"widgets": {`{"spec": {"size": 9, "settings": {"alpha": null}}}`, `{"spec": {"parts": [{"name": "foreign"}]}}`},
}

// editByHand patches or deletes a few objects. It always changes a label that the
// chart sets, so that the next plan cannot be empty.
func (g *generatedRelease) editByHand() {
	run := func(args ...string) {
		g.t.Log("kubectl", args)
		g.expect(0, "kubectl", args...)
	}
	run("label", "--overwrite", "configmap/main", "colour=grey")
	objects := g.someOf(slices.Sorted(maps.Keys(g.objects))...)
	for _, object := range objects[:min(3, len(objects))] {
		resource := object[:strings.IndexAny(object, "./")]
		strategy := "strategic"
		if resource == "widgets" {
			strategy = "merge"
		}
		if g.random.IntN(5) == 0 {
			run("delete", object)
		} else {
			run("patch", object, "--type", strategy, "--patch", g.oneOf(handEdits[resource]...))
		}
	}
}

// run runs the plugin, whose output must hold no planted secret.
func (g *generatedRelease) run(code int, args ...string) result {
	g.t.Helper()
	got := g.release(code, args...)
	for _, secret := range g.secrets {
		encoded := base64.RawStdEncoding.EncodeToString([]byte(secret))
		if strings.Contains(got.String(), secret) || strings.Contains(got.String(), encoded) {
			g.t.Fatalf("%q printed the secret %s: %s", args, secret, got)
		}
	}
	return got
}

// A promisedObject is an object of the plan, as a script reads it from the JSON.
type promisedObject struct {
	release.Ref
	Action plan.ObjectAction
	Fields []struct {
		Path                 diff.Path
		Op                   diff.Op
		To                   any
		Sensitive, Generated bool
	}
}

func (g *generatedRelease) applyAndCheck() {
	g.t.Helper()
	var promised struct {
		Releases []struct{ Objects []promisedObject }
	}
	g.decode(g.run(2, "plan", "--detailed-exitcode", "-o", "json"), &promised)
	g.run(0, "apply", "--yes", "--full", "--debug")

	var live struct{ Items []map[string]any }
	resources := "configmaps,secrets,services,deployments,widgets." + g.group()
	g.decode(g.expect(0, "kubectl", "get", "-o", "json", resources), &live)
	for _, object := range promised.Releases[0].Objects {
		if !object.IsCRD() {
			g.checkPromise(object, live.Items)
		}
	}
	g.run(0, "plan", "--detailed-exitcode")
}

func (g *generatedRelease) decode(output result, into any) {
	g.t.Helper()
	if err := json.Unmarshal([]byte(output.stdout), into); err != nil {
		g.t.Fatalf("%v: %s", err, output)
	}
}

func (g *generatedRelease) checkPromise(object promisedObject, live []map[string]any) {
	g.t.Helper()
	i := slices.IndexFunc(live, func(item map[string]any) bool {
		name, _ := diff.Fields("metadata", "name").In(item)
		return item["kind"] == object.Kind && name == object.Name
	})
	if exists := i >= 0; exists == (object.Action == plan.Delete) {
		g.t.Fatalf("the plan said %s of %s, and afterwards it exists: %t", object.Action, object.Ref, exists)
	}
	if object.Action == plan.Delete {
		return
	}
	for _, field := range object.Fields {
		got, found := field.Path.In(live[i])
		switch {
		case found == (field.Op == diff.OpRemove):
			g.t.Errorf("%s: the plan said %s of %s, and afterwards it is there: %t",
				object.Ref, field.Op, field.Path, found)
		case field.Op == diff.OpRemove, field.Sensitive, field.Generated:
		case !diff.Equal(got, field.To) && (object.Action != plan.Create || !isWithin(field.To, got)):
			g.t.Errorf("%s: the plan said that %s becomes %v, and it is %v", object.Ref, field.Path, field.To, got)
		case object.Action == plan.Update:
			g.comparedUpdates++
		}
	}
}

// isWithin compares what a new object was sent with and what the server made of
// it, which adds defaults and respells quantities.
func isWithin(sent, stored any) bool {
	within := true
	diff.Walk(nil, sent, func(path diff.Path, want any) {
		got, _ := path.In(stored)
		if path.LastField() == "cpu" {
			quantity := apiresource.MustParse(fmt.Sprint(want))
			want = quantity.String()
		}
		within = within && diff.Equal(got, want)
	})
	return within
}
