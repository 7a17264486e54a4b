{{- $image := required "Set `image` to the one that you built from deploy/Containerfile." .Values.image }}
{{- $service := printf "%s.%s" .Release.Name .Release.Namespace }}
{{- $names := list .Release.Name $service (print $service ".svc") (print $service ".svc.cluster.local") }}
{{- $own := dict "isolation" "kubernetes" "home" "/state/glovebox" "kubernetes_image" $image "kubernetes_owner" .Release.Name }}
# One server, since an instance's supervisor lives in its pod. Its volume outlasts `helm uninstall`.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "glovebox.metadata" . | nindent 2 }}
spec:
  replicas: 1
  serviceName: {{ .Release.Name | quote }}
  selector:
    matchLabels:
      {{- include "glovebox.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "glovebox.selector" . | nindent 8 }}
      {{- if .Values.metrics.enabled }}
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "9464" }
      {{- end }}
    spec:
      serviceAccountName: {{ .Release.Name | quote }}
      # A service named glovebox would add variables that look like misspelt settings.
      enableServiceLinks: false
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        # Otherwise each start would open the server's private files to the group.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: server
          image: {{ $image | quote }}
          imagePullPolicy: IfNotPresent
          args:
            - mcp
            - --http=8931
            - --host=0.0.0.0
            - {{ print "--server-name=" (concat $names .Values.serverNames | join ",") | quote }}
            {{- if .Values.metrics.enabled }}
            - --metrics=9464
            {{- end }}
          env:
            - name: GLOVEBOX_TOKEN
              valueFrom:
                secretKeyRef: { name: {{ .Values.tokenSecret | default .Release.Name | quote }}, key: token }
            {{- range $key, $value := mergeOverwrite $own .Values.settings }}
            {{- $text := kindIs "slice" $value | ternary (join "," $value) (kindIs "string" $value | ternary $value (toJson $value)) }}
            - name: {{ print "GLOVEBOX_" (upper $key) | quote }}
              value: {{ replace "$" "$$" $text | quote }}
            {{- end }}
          ports:
            - { name: mcp, containerPort: 8931 }
            {{- if .Values.metrics.enabled }}
            - { name: metrics, containerPort: 9464 }
            {{- end }}
          startupProbe: { httpGet: { path: /healthz, port: mcp }, periodSeconds: 1, timeoutSeconds: 5, failureThreshold: 120 }
          readinessProbe: { httpGet: { path: /healthz, port: mcp }, timeoutSeconds: 5 }
          livenessProbe: { httpGet: { path: /healthz, port: mcp }, timeoutSeconds: 10, failureThreshold: 6 }
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: state, mountPath: /state }
            - { name: home, mountPath: /glovebox/home }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: home, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
  volumeClaimTemplates:
    - metadata: { name: state }
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.storage.className }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: { storage: {{ .Values.storage.size | quote }} }
