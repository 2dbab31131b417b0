# The metrics port takes no token, so only the namespace named monitoring may reach it.
# Egress is open. A policy that closes it must leave DNS, PostgreSQL and the issuers of roles.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: eccd
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: eccd}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: api}]
    - ports: [{port: metrics}]
      from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
