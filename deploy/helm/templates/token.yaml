{{- if not .Values.tokenSecret }}
{{- $earlier := lookup "v1" "Secret" .Release.Namespace .Release.Name }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "glovebox.metadata" . | nindent 2 }}
data:
  # An upgrade keeps it.
  token: {{ dig "data" "token" (randAlphaNum 40 | b64enc) $earlier }}
{{- end }}
