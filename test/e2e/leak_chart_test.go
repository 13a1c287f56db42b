package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// leakMarker is public. It stands among secrets, and must stay readable.
const leakMarker = "public-marker-stays-readable"

// leakChart holds the templates by path. CHAIN stands for a new chain each time,
// and a line that starts with a count, as in 3*, is repeated with its number for NUMBER.
var leakChart = [][2]string{
	{"templates/configmap.yaml", `
apiVersion: v1
kind: ConfigMap
metadata:
  name: main
  annotations:
2*    example.com/noteNUMBER: {{ CHAIN | quote }}
data:
2*  # {{ CHAIN | replace "\n" "\n  # " }}
6*  aloneNUMBER: {{ CHAIN | quote }}
  settings.conf: |
    [server]
3*    earlyNUMBER = {{ CHAIN | indent 4 | trim }}
    ` + leakMarker + `
3*    lateNUMBER = {{ CHAIN | indent 4 | trim }} ; a remark
  random.conf: |
    instance = {{ uuidv4 }}
2*    belowNUMBER = {{ CHAIN | indent 4 | trim }}
2*    besideNUMBER = {{ randNumeric 12 }} {{ CHAIN | indent 4 | trim }}
`},
	{"templates/deployment.yaml", `
apiVersion: apps/v1
kind: Deployment
metadata: {name: main}
spec:
  replicas: 0
  selector: {matchLabels: {app: main}}
  template:
    metadata:
      labels: {app: main}
      annotations:
2*        example.com/noteNUMBER: {{ CHAIN | toJson }}
    spec:
      containers:
        - name: app
          image: app
          args:
3*            - {{ CHAIN | print "--flagNUMBER=" | quote }}
          env:
3*            - {name: SETTINGNUMBER, value: {{ CHAIN | quote }} }
`},
	{"templates/widget.yaml", `
apiVersion: {{ .Release.Namespace }}.example.com/v1
kind: Widget
metadata: {name: main}
spec:
2*  {{- CHAIN | dict "fieldNUMBER" | toJson | print "nestedNUMBER: " | nindent 2 }}
  parts:
2*    - {{ CHAIN | quote }}
`},
	{"templates/hook.yaml", `
apiVersion: v1
kind: ConfigMap
metadata:
  name: hook
  annotations: {helm.sh/hook: "pre-install,pre-upgrade,pre-rollback,pre-delete"}
data:
3*  hookedNUMBER: {{ CHAIN | quote }}
`},
	{"templates/secret.yaml", `
apiVersion: v1
kind: Secret
metadata: {name: main}
data:
2*  encodedNUMBER: {{ CHAIN | b64enc | quote }}
stringData:
2*  plainNUMBER: {{ CHAIN | quote }}
`},
	{"templates/NOTES.txt", `
4*Note NUMBER: {{ CHAIN }}
`},
	{"charts/sub/templates/configmap.yaml", `
apiVersion: v1
kind: ConfigMap
metadata: {name: sub}
data:
4*  inheritedNUMBER: {{ CHAIN | quote }}
`},
}

func (l *leakRun) writeChart() {
	l.t.Helper()
	l.resetChains()
	l.writeChartMetadata("app", "app")
	l.writeChartMetadata("app/charts/sub", "sub")
	l.write("app/crds/widget.yaml", strings.ReplaceAll(widgetDefinition, "GROUP", l.namespace+".example.com"))
	for _, file := range leakChart {
		l.writeTemplate("app/"+file[0], file[1])
	}
}

func (l *leakRun) writeChartMetadata(folder, name string) {
	l.t.Helper()
	l.write(folder+"/Chart.yaml", "{apiVersion: v2, name: "+name+", version: 1.0.0}")
	l.write(folder+"/values.yaml", "global: {}")
}

var leakRepeatedLine = regexp.MustCompile(`^(\d)\*(.*\n)`)

// writeTemplate fills in a template of leakChart's form.
func (l *leakRun) writeTemplate(path, template string) {
	l.t.Helper()
	var filled strings.Builder
	for line := range strings.Lines(template) {
		count := 1
		if match := leakRepeatedLine.FindStringSubmatch(line); match != nil {
			count = int(match[1][0] - '0')
			line = match[2]
		}
		for number := range count {
			filled.WriteString(l.fillChain(path, strings.ReplaceAll(line, "NUMBER", fmt.Sprint(number))))
		}
	}
	l.write(path, filled.String())
}

func (l *leakRun) fillChain(path, line string) string {
	l.t.Helper()
	if !strings.Contains(line, "CHAIN") {
		return line
	}
	visible := slices.DeleteFunc(slices.Clone(l.secrets), func(s *leakSecret) bool {
		return strings.Contains(path, "/charts/") && !s.global
	})
	chain, err := l.random.chain(visible[l.random.IntN(len(visible))], path+" at "+strings.TrimSpace(line))
	l.check(err)
	l.chains = append(l.chains, chain)
	l.oracle.addChain(chain)
	return strings.Replace(line, "CHAIN", chain.applyTo(chain.secret.expression()), 1)
}

// isInPlan says whether an unmasked plan shows the chain's result.
// It leaves out notes, comments and generated lines.
func (c *leakChain) isInPlan() bool {
	leftOut := []string{"NOTES.txt", " at # ", "randNumeric"}
	return !slices.ContainsFunc(leftOut, func(sign string) bool { return strings.Contains(c.place, sign) })
}
