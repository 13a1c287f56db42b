apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  colour: {{ .Values.colour }}
  word: {{ .Values.word }}
  phrase: {{ .Values.phrase }}
  version: {{ .Chart.Version }}
{{- if .Values.legacy }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-legacy
{{- end }}
