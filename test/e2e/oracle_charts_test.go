package e2e

// oracleCharts make app the parent of lib, web and db, which is the parent of disk.
// Each side puts its namespace in the place of SIDE, so that cluster-wide names are its own.
const oracleCharts = `
-- app/Chart.yaml --
apiVersion: v2
name: app
version: «1.0.0•1.1.0•2.0.0-rc.1+build.5»
appVersion: «"1.10"•1.10•v2•2020-01-01» ?
kubeVersion: ">=1.20.0-0" ?
annotations: {colour: @word} ?
keywords: [@word] ?
dependencies:
  - {name: lib, version: 1.0.0}
  - name: db
    version: «1.x•"*"•^1.0.0»
    condition: «db.enabled•absent.enabled,db.enabled•global.disks» ?
    tags: [back] ?
    @imports
  - name: db ?
    alias: cache
    version: 1.x
    condition: cache.enabled ?
    tags: [«front•front, back»] ?
    @imports
  - name: web ?
    version: 1.0.0
    tags: [front] ?
    @imports
-- app/charts/db/Chart.yaml --
apiVersion: v2
name: db
version: «1.0.0•1.2.0»
dependencies: ?
  - name: disk
    version: 1.0.0
    alias: volume ?
    condition: «disk.enabled•global.disks•volume.enabled, disk.enabled» ?
    tags: [back] ?
    @imports
-- app/charts/db/charts/disk/Chart.yaml --
{apiVersion: «v1•v2», name: disk, version: 1.0.0}
-- app/charts/web/Chart.yaml --
{apiVersion: v2, name: web, version: 1.0.0, appVersion: @word}
-- app/charts/lib/Chart.yaml --
{apiVersion: v2, name: lib, version: 1.0.0, type: library}
-- app/charts/lib/templates/_lib.tpl --
{{ define "lib.name" }}{{ .Template.BasePath | replace "/charts/" "-" | trimSuffix "/templates" }}{{ end }}
{{ define "overridden" }}lib{{ end }}
-- app/charts/lib/templates/unused.yaml --
{apiVersion: v1, kind: ConfigMap, metadata: {name: from-a-library}} ?
-- app/.helmignore --
«*.bak•files/b*•README.md» ?
-- app/crds/widget.yaml --
«•---•# A comment»
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.SIDE.example.com
  labels: {side: SIDE}
  annotations: {untouched: "{{ @word }}"} ?
spec:
  group: SIDE.example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}} ?
      schema:
        openAPIV3Schema:
          type: object
          x-kubernetes-preserve-unknown-fields: true
          properties:
            typed:
              type: object
              properties:
                defaulted: {type: string, default: plain}
                nullable: {type: string, nullable: true}
                keyed:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items: {type: object, required: [name], properties: {name: {type: string}, size: {type: integer}}}
--- ?
-- app/charts/web/crds/gadget.json --
{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", ?
  "metadata": {"name": "gadgets.SIDE.example.com", "labels": {"side": "SIDE"}},
  "spec": {"group": "SIDE.example.com", "scope": "Cluster", "names": {"kind": "Gadget", "plural": "gadgets"},
  "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {"type": "object"}}}]}}
`

// oracleEveryChart is in each chart but the library. It shows all that a template can see.
const oracleEveryChart = `
-- templates/values.yaml --
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "lib.name" . }}-values
data:
  types: {{ printf "%T %v" .Values.scalar .Values.scalar | quote }} ?
  function: {{ @function | quote }} ?
  values: «|•|+•|-»
    {{- «toYaml•toYaml•toYamlPretty•toPrettyJson» .Values | nindent 4 }}
-- templates/context.yaml --
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "lib.name" . }}-context
data:
  chart: {{ «toJson .Chart•.Chart.AppVersion•list .Chart.Name .Chart.Version .Chart.IsRoot» | quote }}
  release: {{ «toJson .Release•.Release.Revision•.Release.IsUpgrade•.Release.Service» | quote }} ?
  template: {{ toJson .Template | quote }} ?
  kubernetes: {{ .Capabilities.KubeVersion«•.Version•.Minor•.GitVersion• | toJson» | quote }} ?
  helm: {{ semverCompare ">=4.0.0-0" .Capabilities.HelmVersion.Version | quote }} ?
  builtin: {{ .Capabilities.APIVersions.Has "«apps/v1•apps/v1/Deployment•v1/Pod•batch/v1beta1»" | quote }} ?
  custom: {{ .Capabilities.APIVersions.Has "SIDE.example.com/«v1•v1/Widget•v2»" | quote }} ?
  subcharts: "{{ range $name, $sub := .Subcharts }}{{ $name }}={{ $sub.Chart.«Name•Version» }} {{ end }}" ?
  below: {{ with .Subcharts.db }}{{ toJson .Values.tree | quote }}{{ else }}none{{ end }} ?
  overridden: {{ include "overridden" . }} ?
  file: {{ .Files.«Get•Lines•GetBytes» "«files/a.txt•files/b.bak•README.md•values.yaml•absent»" | quote }} ?
  tpl: {{ tpl (.Files.Get "files/a.txt") . | quote }} ?
  files: "{{ range $name, $_ := .Files«•.Glob "**.txt"» }}{{ $name }} {{ end }}" ?
  {{- with .Files.Glob "files/*" }}{{ .AsConfig | nindent 2 }}{{ end }} ?
-- templates/_helpers.tpl --
{{ define "overridden" }}@word{{ end }} ?
-- templates/hook.yaml --
@hook
-- templates/NOTES.txt --
{{ .Chart.Name }}: revision {{ .Release.Revision }} is in {{ .Release.Namespace }}.«•  » ?
{{ toYaml (pick .Values "tree") }} ?
 ?
-- files/a.txt --
@word {{ .Chart.Name }} ?
é, and a last line ?
-- files/b.bak --
@word ?
-- README.md --
@word ?
`

// oracleFunctions holds, for each Helm, calls that the other lacks or may answer differently.
var oracleFunctions = map[int][]string{
	3: oracleSharedFunctions,
	4: append([]string{"mustToYaml .Values.tree", `mustToToml (pick .Values "base")`}, oracleSharedFunctions...),
}

var oracleSharedFunctions = []string{
	`toToml (pick .Values "base" "merged")`, `fromToml "a = 1" | toJson`, "mustToJson .Values.list",
	`toYaml .Values | fromYaml | keys | sortAlpha`, `toYaml .Values.list | fromYamlArray | toJson`,
	`fromYaml "a: [" | toJson`, `hasKey .Values "scalar"`, ".Values.absent",
}
