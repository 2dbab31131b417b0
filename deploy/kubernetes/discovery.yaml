# Lets anyone who reaches the API server read its issuer's public keys, as eccd must: it sends no
# credentials when it fetches them. Only a cluster that is its own issuer needs this, and it holds
# for the whole cluster, so kustomization.yaml leaves it out.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: eccd-issuer-discovery
roleRef:
  {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:service-account-issuer-discovery"}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:unauthenticated"}
