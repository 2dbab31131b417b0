# Needs the secrets eccd and eccd-tls, and a PostgreSQL database: see docs/operations.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: eccd
resources:
  - namespace.yaml
  - init.yaml
  - replicas.yaml
  - scaling.yaml
  - balancer.yaml
  - network.yaml
  - ../haproxy
# Add newName: where you pushed the image.
images:
  - name: eccd
    newTag: 0.1.0
configMapGenerator:
  - name: eccd
    literals:
      - ECCD_MASTER_KEY_FILE=/secrets/store/master.key
      - ECCD_ADMIN_TOKEN_FILE=/secrets/store/admin.token
      - ECCD_TLS_CERT=/secrets/tls/tls.crt
      - ECCD_TLS_KEY=/secrets/tls/tls.key
      # The CPU request. There is no CPU limit, since throttling stalls every queued job.
      - ECCD_WORKERS=2
      # Time for the balancer and for DNS caches of 30 seconds to drop a replica that is stopping.
      - ECCD_SHUTDOWN_DELAY=35s
