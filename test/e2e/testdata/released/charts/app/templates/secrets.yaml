apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}-random
data:
  token: {{ randAlphaNum 20 | b64enc }}
{{- if .Values.keepPassword }}
{{- $live := lookup "v1" "Secret" .Release.Namespace (print .Release.Name "-kept") }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}-kept
data:
  password: {{ dig "data" "password" (randAlphaNum 20 | b64enc) $live }}
{{- end }}
