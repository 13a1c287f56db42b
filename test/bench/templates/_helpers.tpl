{{- define "app.selector" -}}
app.kubernetes.io/instance: {{ .root.Release.Name }}
app.kubernetes.io/component: {{ .name }}
{{- end }}

{{- define "app.metadata" -}}
metadata:
  name: {{ .root.Release.Name }}-{{ .name }}
  labels:
    {{- include "app.selector" . | nindent 4 }}
    helm.sh/chart: {{ .root.Chart.Name }}-{{ .root.Chart.Version }}
{{- end }}
