# A desktop needs no network of its own: its link, and with it its proxy, runs through the cluster's API.
# Without Helm, replace the release's name and apply this file to the desktops' namespace.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: "{{ .Release.Name }}-desktops"
spec:
  podSelector:
    matchLabels: { glovebox/network: none }
  policyTypes: [Ingress, Egress]
---
# glovebox tests the policy above against short-lived pods of its own. This keeps those open to each other and to a
# desktop, so that a connection can fail for the desktop's policy alone.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: "{{ .Release.Name }}-probes"
spec:
  podSelector:
    matchLabels: { glovebox/network: probe }
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchExpressions: [{ key: glovebox/network, operator: Exists }]
      ports: [{ port: 8000 }]
  egress:
    - to:
        - podSelector:
            matchExpressions: [{ key: glovebox/network, operator: Exists }]
      ports: [{ port: 8000 }]
