apiVersion: v1
kind: Service
metadata:
  {{- include "glovebox.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "glovebox.selector" . | nindent 4 }}
  ports:
    - { name: mcp, port: 8931, targetPort: mcp }
{{- if and .Values.metrics.enabled .Values.metrics.podMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "glovebox.metadata" . | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "glovebox.selector" . | nindent 6 }}
  podMetricsEndpoints: [{ port: metrics }]
{{- end }}
