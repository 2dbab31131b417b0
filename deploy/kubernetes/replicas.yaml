apiVersion: apps/v1
kind: Deployment
metadata:
  name: eccd
spec:
  # The autoscaler sets the number of replicas.
  selector:
    matchLabels: {app.kubernetes.io/name: eccd}
  # An old replica stays until the new one has come through a DNS cache of 30 seconds.
  minReadySeconds: 45
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app.kubernetes.io/name: eccd}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "7749"
    spec:
      automountServiceAccountToken: false
      # The service named eccd would otherwise add ECCD_* variables of its own.
      enableServiceLinks: false
      # Longer than --shutdown-delay and --shutdown-timeout together.
      terminationGracePeriodSeconds: 65
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      affinity:
        nodeAffinity:
          # Node Feature Discovery sets these labels. Any other node works, more slowly.
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              preference:
                matchExpressions:
                  - {key: feature.node.kubernetes.io/cpu-cpuid.AVX512IFMA, operator: Exists}
            - weight: 20
              preference:
                matchExpressions:
                  - {key: feature.node.kubernetes.io/cpu-cpuid.AVX2, operator: Exists}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: eccd}
      containers:
        - name: eccd
          image: eccd
          # A pod remembers nothing, so it cannot tell an emptied database from a new one.
          args: [--require-store]
          envFrom:
            - configMapRef: {name: eccd}
          env:
            - name: ECCD_DATABASE_URL
              valueFrom:
                secretKeyRef: {name: eccd, key: database-url}
          ports:
            - {name: api, containerPort: 7748}
            - {name: metrics, containerPort: 7749}
          # The ports open once the self-test has passed and the keys are loaded.
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 1
            failureThreshold: 120
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: {cpu: "2", memory: 768Mi}
            limits: {memory: 768Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: store, mountPath: /secrets/store, readOnly: true}
            - {name: tls, mountPath: /secrets/tls, readOnly: true}
      volumes:
        - name: store
          secret:
            secretName: eccd
            defaultMode: 0440
            items:
              - {key: master.key, path: master.key}
              - {key: admin.token, path: admin.token}
        - name: tls
          secret: {secretName: eccd-tls, defaultMode: 0440}
---
# One DNS record for each ready replica: for the balancer, and for clients that balance themselves.
apiVersion: v1
kind: Service
metadata:
  name: eccd-replicas
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: eccd}
  ports:
    - {name: api, port: 7748, targetPort: api, appProtocol: https}
    - {name: metrics, port: 7749, targetPort: metrics, appProtocol: http}
