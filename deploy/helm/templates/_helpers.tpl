{{- define "glovebox.selector" -}}
app.kubernetes.io/name: glovebox
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "glovebox.metadata" -}}
name: {{ .Release.Name | quote }}
labels:
  {{- include "glovebox.selector" . | nindent 2 }}
{{- end }}
