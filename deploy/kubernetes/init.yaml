# Makes the key store, once: kubectl -n eccd create job eccd-init --from=cronjob/eccd-init
# It is suspended for good, so that applying these files again never makes a second store.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: eccd-init
spec:
  suspend: true
  schedule: "@yearly"
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          enableServiceLinks: false
          securityContext:
            {runAsNonRoot: true, runAsUser: 65532, fsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
          containers:
            - name: init
              image: eccd
              args: [init]
              envFrom: [configMapRef: {name: eccd}]
              env:
                - {name: ECCD_DATABASE_URL, valueFrom: {secretKeyRef: {name: eccd, key: database-url}}}
              securityContext:
                {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
              volumeMounts:
                - {name: store, mountPath: /secrets/store, readOnly: true}
                - {name: tls, mountPath: /secrets/tls, readOnly: true}
          volumes:
            - {name: store, secret: {secretName: eccd, defaultMode: 0440}}
            - {name: tls, secret: {secretName: eccd-tls, defaultMode: 0440}}
