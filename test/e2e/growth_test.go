package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// A dimension is something that a user can have more of.
type dimension struct {
	name string
	size int
	// prepare makes a sandbox with n of it, and returns the command to measure.
	prepare func(s *sandbox, n int) []string
}

var dimensions = []dimension{
	{"values", 1000, changing(asConfigMap(`{{ .Values.it | toJson }}`), "key%[1]d: %[2]s-%[1]d")},
	{"new values", 1000, changing(asConfigMap(`{{ .Values.it | toJson }}`), "%[2]s%[1]d: value-%[1]d")},
	{"list items", 300, changing(withEnv, "- {name: VAR_%[1]d, value: %[2]s-%[1]d}")},
	{"new list items", 300, changing(withEnv, "- {name: %[2]s_%[1]d, value: value-%[1]d}")},
	{"items without a key", 300, changing(withRules, "- {apiGroups: [g%[1]d], resources: [%[2]s], verbs: [get]}")},
	{"objects", 200, changing(configMapForEach, "key%[1]d: %[2]s")},
	{"workloads", 50, changing(workloadForEach, "key%[1]d: %[2]s")},
	{"secrets", 500, changing(asSecret, "key%[1]d: %[2]s-Passw0rd-%[1]d")},
	{"lines of a text", 2000, changing(asConfigMap(asText), "- line %[1]d is %[2]s")},
	{"revisions", 20, withRevisions},
	{"releases", 100, withReleases},
	{"helmfiles", 50, withHelmfiles(1)},
	{"helmfile nesting", 2, func(s *sandbox, n int) []string { return withHelmfiles(n)(s, 25) }},
}

// BenchmarkGrowth reports the plugin's CPU time at a size and at ten times that size.
func BenchmarkGrowth(b *testing.B) {
	for _, d := range dimensions {
		b.Run(d.name, func(b *testing.B) {
			small, large := newSandbox(b), newSandbox(b)
			smallArgs, largeArgs := d.prepare(small, d.size), d.prepare(large, 10*d.size)
			var smallTime, largeTime time.Duration
			for b.Loop() {
				smallTime += small.cpuTime(smallArgs)
				largeTime += large.cpuTime(largeArgs)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(d.size), "size")
			b.ReportMetric(float64(smallTime.Milliseconds())/float64(b.N), "ms")
			b.ReportMetric(float64(largeTime.Milliseconds())/float64(b.N), "ms-at-10x")
			b.ReportMetric(float64(largeTime)/float64(smallTime), "times")
		})
	}
}

func (s *sandbox) cpuTime(args []string) time.Duration {
	cmd := s.command("kubectl-release", args...)
	if got := s.start(cmd)(); got.code != 0 {
		s.t.Fatal(got)
	}
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

// changing installs a chart with n entries in the value "it", and then changes each.
// An entry is formatted with its number, and "old" or "new".
func changing(template, entry string) func(*sandbox, int) []string {
	return func(s *sandbox, n int) []string {
		s.write("app/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}")
		s.write("app/templates/all.yaml", template)
		s.declare("name: web, wait: false, valuesFiles: [values.yaml]")
		write := func(edition string) {
			var values strings.Builder
			for i := range n {
				fmt.Fprintf(&values, "\n  "+entry, i, edition)
			}
			s.write("values.yaml", "it:"+values.String())
		}
		write("old")
		s.release(0, "apply", "--yes")
		write("new")
		return []string{"plan", "--full"}
	}
}

func asConfigMap(data string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\ndata: " + data
}

const (
	asText   = `{text: {{ join "\n" .Values.it | toJson }}}`
	asSecret = `{apiVersion: v1, kind: Secret, metadata: {name: web}, stringData: {{ toJson .Values.it }}}`
	withEnv  = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 0
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: web, env: {{ toJson .Values.it }}}]}
`
	withRules = `
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: web}
rules: {{ toJson .Values.it }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: web}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: web}
subjects: [{kind: ServiceAccount, name: default}]
`
	configMapForEach = `
{{- range $name, $text := .Values.it }}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ $name }}}, data: {text: {{ $text }}}}
{{- end }}
`
	workloadForEach = `
{{- range $name, $tag := .Values.it }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ $name }}}
spec:
  replicas: 0
  selector: {matchLabels: {app: {{ $name }}}}
  template:
    metadata: {labels: {app: {{ $name }}}}
    spec: {containers: [{name: web, image: "web:{{ $tag }}"}]}
{{- end }}
`
)

func withRevisions(s *sandbox, n int) []string {
	s.declareConfigMaps(1, 1, "text")
	for range n {
		s.release(0, "apply", "--yes", "--redeploy")
	}
	return []string{"history", "web0"}
}

func withReleases(s *sandbox, n int) []string {
	s.declareConfigMaps(n, 1, "old")
	s.release(0, "apply", "--yes")
	s.declareConfigMaps(n, 1, "new")
	return []string{"plan", "--full"}
}

// withHelmfiles writes n chains of helmfiles, in which each has a release and names the next.
func withHelmfiles(depth int) func(*sandbox, int) []string {
	return func(s *sandbox, n int) []string {
		s.write("app/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}")
		s.write("app/templates/all.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Release.Name }}}}")
		var firsts []string
		for chain := range n {
			firsts = append(firsts, fmt.Sprintf("c%d-1.yaml", chain))
			for level := 1; level <= depth; level++ {
				text := fmt.Sprintf("releases: [{name: c%d-%d, chart: ./app}]\n", chain, level)
				if level < depth {
					text += fmt.Sprintf("helmfiles: [c%d-%d.yaml]\n", chain, level+1)
				}
				s.write(fmt.Sprintf("c%d-%d.yaml", chain, level), text)
			}
		}
		s.write("helmfile.yaml", "helmfiles: ["+strings.Join(firsts, ", ")+"]")
		return []string{"plan"}
	}
}
