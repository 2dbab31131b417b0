# The pods with this label reach eccd and the cluster's DNS. Allow whatever else they need beside it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-eccd
spec:
  podSelector:
    matchLabels: {eccd-client: "true"}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 7748}]
      to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: eccd}
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
      to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: kube-system}
