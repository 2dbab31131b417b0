groups:
  - name: eccd-alerts
    rules:
      - alert: EccdAbsent
        expr: absent(up{job="eccd"} == 1)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No replica answers.
      - alert: EccdReplicaDown
        expr: up{job="eccd"} == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer."
      - alert: EccdStoreUnread
        expr: eccd_store_age_seconds > 30
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot read its key store, or lacks its master key. Its log says which."
      - alert: EccdLogDropped
        expr: increase(eccd_log_dropped_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has dropped log records, which may include audit records."
      # A series is born with its first event, which a rate does not see.
      - alert: EccdInternalErrors
        expr: |
          sum by (instance) (
            increase(eccd_jobs_total{code="INTERNAL"}[10m]) > 0
            or (eccd_jobs_total{code="INTERNAL"} unless eccd_jobs_total{code="INTERNAL"} offset 10m)
          )
        labels: {severity: critical}
        annotations:
          summary: Jobs on {{ $labels.instance }} failed by the server's fault. Read its log.
      - alert: EccdOverloaded
        expr: instance_reason:eccd_rejected:rate5m{reason=~"QUEUE_FULL|MEMORY_FULL|TOO_MANY_CONNECTIONS|TOO_MANY_STREAMS"} > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} refuses requests with {{ $labels.reason }}. Add cores or replicas."
      - alert: EccdSlowQueue
        expr: instance:eccd_queue_wait_seconds:p99_5m > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Jobs on {{ $labels.instance }} wait more than 100 ms for a core at p99.
      - alert: EccdJobsFailing
        expr: |
          sum by (instance) (instance_code:eccd_jobs:rate5m{code!="OK"})
            / sum by (instance) (instance_code:eccd_jobs:rate5m) > 0.05
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: More than 5% of the jobs on {{ $labels.instance }} fail.
      - alert: EccdAccessRefused
        expr: sum by (instance) (instance_reason:eccd_rejected:rate5m{reason=~"TOKEN_REQUIRED|INVALID_TOKEN|ORIGIN_REFUSED|HOST_REFUSED"}) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps refusing access. Its audit records name the peer."
      # Logins are rare, so count the share. When an issuer's keys are lost, calls fail only later.
      - alert: EccdLoginsRefused
        expr: |
          sum by (instance) (rate(eccd_logins_total{outcome="refused"}[10m]))
            / sum by (instance) (rate(eccd_logins_total[10m])) > 0.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} refuses most logins. Its audit records name the role and the cause."
      - alert: EccdSlowBackend
        expr: eccd_build_info{backend!="avx512ifma"} and on () eccd_build_info{backend="avx512ifma"}
        for: 30m
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.instance }} runs {{ $labels.backend }} beside replicas with IFMA, and will fill up first."
