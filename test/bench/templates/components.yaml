{{- range $name, $component := .Values.components }}
{{- $this := dict "root" $ "name" $name }}
---
apiVersion: v1
kind: ServiceAccount
{{ include "app.metadata" $this }}
---
apiVersion: v1
kind: ConfigMap
{{ include "app.metadata" $this }}
data:
  settings.yaml: |
    {{- tpl (toYaml $component.settings) $ | nindent 4 }}
---
apiVersion: v1
kind: Service
{{ include "app.metadata" $this }}
spec:
  selector: {{- include "app.selector" $this | nindent 4 }}
  ports: [{name: http, port: 80, targetPort: http}]
---
apiVersion: apps/v1
kind: Deployment
{{ include "app.metadata" $this }}
spec:
  replicas: {{ $.Values.replicas }}
  selector:
    matchLabels: {{- include "app.selector" $this | nindent 6 }}
  template:
    metadata:
      labels: {{- include "app.selector" $this | nindent 8 }}
      annotations:
        checksum/settings: {{ toYaml $component.settings | sha256sum }}
    spec:
      serviceAccountName: {{ $.Release.Name }}-{{ $name }}
      containers:
        - name: {{ $name }}
          image: example.com/{{ $name }}:{{ $.Chart.Version }}
          ports: [{name: http, containerPort: 8080}]
          envFrom: [{secretRef: {name: {{ $.Release.Name }}-credentials}}]
          resources: {requests: {cpu: 100m, memory: 64Mi}}
          readinessProbe: {httpGet: {path: /ready, port: http}}
          volumeMounts: [{name: settings, mountPath: /etc/app}]
      volumes: [{name: settings, configMap: {name: {{ $.Release.Name }}-{{ $name }}}}]
{{- if $.Capabilities.APIVersions.Has "policy/v1/PodDisruptionBudget" }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "app.metadata" $this }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "app.selector" $this | nindent 6 }}
{{- end }}
{{- end }}
