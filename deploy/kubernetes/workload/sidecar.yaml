# For a program that cannot log in: it reads its token from /run/eccd/token, again as that changes.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: billing-api}
  template:
    metadata:
      labels: {app.kubernetes.io/name: billing-api, eccd-client: "true"}
    spec:
      serviceAccountName: signer
      # One user for all containers, since only its owner can read the token's file.
      securityContext:
        {runAsNonRoot: true, runAsUser: 65532, fsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
      initContainers:
        # The file is there before the program starts.
        - name: first-login
          image: eccd
          command: [/usr/bin/eccctl, login, --out=/run/eccd/token]
          envFrom: [configMapRef: {name: eccd-login}]
          securityContext: &confined
            {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts: &for-login
            - {name: identity, mountPath: /var/run/secrets/eccd, readOnly: true}
            - {name: token, mountPath: /run/eccd}
        - name: login
          # A sidecar: it runs for as long as the program.
          restartPolicy: Always
          image: eccd
          command: [/usr/bin/eccctl, login, --out=/run/eccd/token, --keep-running]
          envFrom: [configMapRef: {name: eccd-login}]
          securityContext: *confined
          volumeMounts: *for-login
      containers:
        - name: api
          image: billing-api
          securityContext: *confined
          volumeMounts:
            - {name: token, mountPath: /run/eccd, readOnly: true}
            - {name: authority, mountPath: /etc/eccd, readOnly: true}
      volumes:
        - name: token
          emptyDir: {medium: Memory, sizeLimit: 1Mi}
        - name: authority
          configMap: {name: eccd-ca}
        - name: identity
          projected:
            sources:
              - serviceAccountToken: {audience: eccd, expirationSeconds: 600, path: token}
              - configMap: {name: eccd-ca}
