# eccctl logs in by itself.
apiVersion: batch/v1
kind: Job
metadata:
  name: sign
spec:
  template:
    metadata:
      labels: {eccd-client: "true"}
    spec:
      restartPolicy: Never
      serviceAccountName: signer
      securityContext:
        {runAsNonRoot: true, runAsUser: 65532, fsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: sign
          image: eccd
          command: [/usr/bin/eccctl, sign, --key=billing-invoices, --message=hello]
          envFrom: [configMapRef: {name: eccd-login}]
          securityContext:
            {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: identity, mountPath: /var/run/secrets/eccd, readOnly: true}
      volumes:
        - name: identity
          projected:
            sources:
              # Only eccd takes this audience. The kubelet replaces the file before it expires.
              - serviceAccountToken: {audience: eccd, expirationSeconds: 600, path: token}
              - configMap: {name: eccd-ca}
