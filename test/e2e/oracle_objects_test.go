package e2e

// oracleObjects are the templates of the top chart.
const oracleObjects = `
-- app/templates/texts.yaml --
«•---•# A comment•{{/* Nothing */}}»
@texts
@separator
@texts ?
@separator
@secret
«•••...»
@separator
@texts
@separator ?
-- app/templates/nested/last.yml --
@texts ?
-- app/templates/windows.yaml --
{{- define "windows" }}
@texts
---
@texts
{{ end }}
{{- include "windows" . | replace "\n" "\r\n" }} ?
-- app/templates/workloads.yaml --
@deployment ?
@separator
@statefulSet ?
@separator
@service ?
-- app/templates/rules.yaml --
@role ?
@separator
@policy ?
-- app/templates/widgets.yaml --
@widget
@separator
@widget ?
-- app/templates/list.yaml --
apiVersion: v1
kind: List
items:
  - apiVersion: v1 ?
    kind: ConfigMap
    metadata: {name: listed}
    data:
      last: @block
  - ?
    @widget
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: listed}, imagePullSecrets: [{name: @word}]}
-- app/templates/hooks.yaml --
@hook
@separator
@hook ?
@separator
@hook ?
-- app/templates/object.json --
{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "json"}, ?
  "data": {"tpl": {{ tpl (.Values.template | default "") . | toJson }} }}
-- app/templates/first.yaml --
{{- $found := lookup "v1" "ConfigMap" .Release.Namespace "first" }}
apiVersion: v1
kind: ConfigMap
metadata: {name: first}
data: {colour: {{ dig "data" "colour" "@word" $found }} }
`

var oracleObjectRules = oracleRules{
	"@separator": {
		"---", "---", "--- ", "--- # a comment", "---\n---", "\n\n---\n\n", "---\n# Only a comment\n---",
		"---\n{{- if false }}\nkind: Never\n{{- end }}\n---", "---\n# Source: elsewhere.yaml",
	},

	"@metadata": {`namespace: {{ .Release.Namespace }} ?
creationTimestamp: null ?
labels: ?
  colour: «@word•@word•@null•""» ?
  app.kubernetes.io/managed-by: «{{ .Release.Service }}•other» ?
annotations: ?
  example.com/note: «@text•@text•@null» ?
  «helm.sh/resource-policy: keep•example.com/a: b•example.com/c: d» ?`},

	"@texts": {`apiVersion: v1
kind: ConfigMap
metadata:
  name: texts-#id
  @metadata
binaryData: {bytes: «AAEC•/w==»} ?
data:
  first: &first @text
  repeated: one ?
  <<: {merged: @word, repeated: merged} ?
  repeated: two ?
  alias: *first ?
  maybe: «@word•@null•{{ .Values.absent }}» ?
  last: @block`},

	"@secret": {`apiVersion: v1
kind: Secret
metadata:
  name: secret-#id
  @metadata
type: Opaque ?
data: ?
  both: {{ b64enc "@word" }} ?
  encoded: «{{ b64enc "@word" }}•""•@null» ?
stringData: ?
  both: @word ?
  last: @block ?`},

	// It is paused, and the StatefulSet has no replicas, since pods would only cost time.
	"@deployment": {`apiVersion: apps/v1
kind: Deployment
metadata:
  name: deployment
  @metadata
spec:
  paused: true
  replicas: «0•2•1.0•@null» ?
  strategy: «{}•{type: RollingUpdate}•{rollingUpdate: {maxSurge: «1•50%•null»}}•{type: Recreate, rollingUpdate: null}»
  @pods
status: {} ?`},

	"@statefulSet": {`apiVersion: apps/v1
kind: StatefulSet
metadata: {name: set}
spec:
  replicas: 0
  serviceName: service
  updateStrategy: «{type: OnDelete, rollingUpdate: null}•{type: RollingUpdate, rollingUpdate: {partition: 1}}» ?
  @pods`},

	"@pods": {`selector: {matchLabels: &labels {app: #id}}
template:
  metadata:
    labels: {<<: *labels, colour: @word}
    annotations: {checksum: {{ toJson .Values.list | sha256sum | quote }} } ?
  spec:
    serviceAccountName: «listed•default•""» ?
    nodeSelector: «{}•@null•{disk: @word}•{zone: a, disk: @word}» ?
    securityContext: «{}•@null•{runAsUser: 1000}•{fsGroup: 0x10, supplementalGroups: [1, «2•3»]}» ?
    tolerations: ?
      - {key: a, operator: Exists} ?
      - {key: b, value: @word} ?
    volumes: ?
      - {name: data, «emptyDir: {}•configMap: {name: first«•, defaultMode: 0440»}•emptyDir: {}, secret: null»}
      - {name: more, emptyDir: {sizeLimit: «1Gi•1024Mi•null»}} ?
    containers:
      - {name: «before•sidecar», image: sidecar:1} ?
      - name: app
        image: app:«1•2•latest»
        args: «[]•@null•[@word, @word]» ?
        resources: «{}•@null•{limits: {cpu: «0.5•1000m•1•null», memory: «1e9•1Gi»}}» ?
        readinessProbe: {«httpGet: {port: 80}•tcpSocket: {port: http}», periodSeconds: «5•null»} ?
        ports: ?
          - {containerPort: «80•81», name: http«•, protocol: TCP»} ?
          - {containerPort: 53, protocol: «TCP•UDP»} ?
        env: ?
          - {name: «A•Z», value: «@text•@null»} ?
          - {name: B, «value: @word•valueFrom: {fieldRef: {fieldPath: metadata.name}}»} ?
          - {name: C} ?
      - {name: after, image: after:1} ?`},

	"@service": {`apiVersion: v1
kind: Service
metadata:
  name: service
  @metadata
spec:
  type: ClusterIP ?
  clusterIP: «""•@null» ?
  sessionAffinity: «None•ClientIP•@null» ?
  selector: «{app: @word}•{app: a, tier: b}•{}•@null» ?
  ports:
    - {name: admin, port: «9000•9001»} ?
    - {name: http, port: 80«•, targetPort: «http•8080•null»»}
    - {name: dns, port: 53, protocol: «TCP•UDP»} ?`},

	"@role": {`apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Namespace }}-role
  namespace: {{ .Release.Namespace }} ?
  labels: {side: SIDE}
rules: ?
  - {apiGroups: [""], resources: [«pods•pods, services»], verbs: [«get•list, get»]} ?
  - {apiGroups: [apps], resources: [deployments], resourceNames: «[]•[@word]•@null», verbs: [get]} ?`},

	"@policy": {`apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: policy}
spec:
  podSelector: «{}•{matchLabels: {app: @word}}•{matchLabels: null}»
  ingress: «[]•[{}]•@null•[{from: [{podSelector: {}}], ports: [{port: «80•http»}]}]» ?
  egress: [{}] ?`},

	"@widget": {`apiVersion: SIDE.example.com/v1
kind: Widget
metadata:
  name: widget-#id
  @metadata
typed: ?
  defaulted: «@word•@null» ?
  nullable: «@word•@null» ?
  keyed: ?
    - {name: «a•z», size: «1•2»} ?
    - {name: b«•, size: 3»}
status: {phase: @word} ?
spec:
  scalar: @scalar
  @key: @scalar ?
  list: @list ?
  tree: @tree ?
  values: {{- toYaml .Values.tree | nindent 12 }} ?
  last: @block ?`},

	"@event": {
		"pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-install,pre-upgrade",
		"post-install, post-upgrade", "pre-rollback", "post-rollback", "pre-delete", "post-delete", "test", "Pre-Upgrade",
	},
	// Without before-hook-creation or hook-succeeded, a hook could run only once.
	"@deletePolicy": {
		"before-hook-creation", "before-hook-creation, hook-failed", "hook-succeeded,before-hook-creation",
	},
	"@hook": {`apiVersion: v1
kind: «ConfigMap•Secret»
metadata:
  name: {{ include "lib.name" . }}-hook-#id
  labels: {revision: "{{ .Release.Revision }}"}
  annotations:
    helm.sh/hook: «@event•@event,@event•@event,@event•@event,@event,@event•@event,«test-success•crd-install»»
    helm.sh/hook-weight: "«-5•0•1•+1•02•10•1.5•heavy»" ?
    helm.sh/hook-delete-policy: @deletePolicy ?
    helm.sh/hook-output-log-policy: hook-failed ?
    note: @block ?`},
}
