# An example of a team's pods. They log in to the role `billing` by their service account, and
# hold no secret. docs/operations.md makes the role, the key and the ConfigMap eccd-ca.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: billing
resources:
  - account.yaml
  - job.yaml
  - sidecar.yaml
  - network.yaml
# Add newName: where you pushed each. billing-api stands for a program of your own.
images:
  - name: eccd
    newTag: 0.1.0
  - name: billing-api
configMapGenerator:
  - name: eccd-login
    literals:
      - ECCCTL_SERVER=https://eccd.eccd.svc:7748
      - ECCCTL_TLS_CA=/var/run/secrets/eccd/ca.crt
      - ECCCTL_ROLE=billing
      - ECCCTL_JWT_FILE=/var/run/secrets/eccd/token
