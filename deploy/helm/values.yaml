# The image that you built from deploy/Containerfile and pushed. The server and its desktops both run it.
image: ""

# glovebox's settings, by their keys in config.json: docs/settings.md lists them. For example:
#   allow: example.com,*.example.com
#   tools: desktop,flows
#   kubernetes_pool: 2
settings: {}

# A Secret whose key `token` is the server's bearer token. Without one, the chart makes it.
tokenSecret: ""

# More host names under which the server is reached, such as an Ingress's.
serverNames: []

# The server's pod holds a supervisor for each desktop. docs/kubernetes.md says how to size it.
resources:
  requests: { cpu: 250m, memory: 1Gi }
  limits: { memory: 2Gi }

# The server's own volume: secrets, flows, tokens, logs, and how to attach its desktops again.
storage:
  size: 2Gi
  className: ""

metrics:
  enabled: true
  # Needs the Prometheus Operator. Without it, the pod has the usual prometheus.io annotations.
  podMonitor: false

imagePullSecrets: []
nodeSelector: {}
tolerations: []
