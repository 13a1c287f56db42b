{{- $live := lookup "v1" "Secret" .Release.Namespace (print .Release.Name "-credentials") }}
apiVersion: v1
kind: Secret
{{ include "app.metadata" (dict "root" . "name" "credentials") }}
data:
  password: {{ dig "data" "password" (randAlphaNum 24 | b64enc) $live }}
