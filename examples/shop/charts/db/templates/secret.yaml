apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
stringData:
  POSTGRES_PASSWORD: {{ required "set password" .Values.password | quote }}
  # New at every render, and yet no reason for a plan.
  REPLICATION_TOKEN: {{ randAlphaNum 24 | quote }}
