apiVersion: v1
kind: Namespace
metadata:
  name: billing
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
# It needs no right in the cluster, and so no token for the API server.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: signer
automountServiceAccountToken: false
