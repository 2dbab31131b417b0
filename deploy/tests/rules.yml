# For `promtool test rules`. Each alert has a replica that sets it off and one that does not.
rule_files: [../prometheus/recording.yml, ../prometheus/alerts.yml]
group_eval_order: [eccd-recording, eccd-alerts]

tests:
  - name: lanes
    interval: 1m
    input_series:
      - {series: 'eccd_lane_jobs_total{instance="a", kernel="k", lanes="8"}', values: 0+360x10}
      - {series: 'eccd_lane_jobs_total{instance="b", kernel="k", lanes="8"}', values: 0+360x10}
      - {series: 'eccd_lane_calls_total{instance="a", kernel="k", lanes="8"}', values: 0+120x10}
      - {series: 'eccd_lane_busy_seconds_total{instance="a", kernel="k", lanes="8"}', values: 0+180x10}
      - {series: 'eccd_lane_jobs_total{instance="a", kernel="k", lanes="2"}', values: 0+120x10}
      - {series: 'eccd_lane_calls_total{instance="a", kernel="k", lanes="2"}', values: 0+60x10}
      - {series: 'eccd_lane_jobs_total{instance="a", kernel="k", lanes="4"}', values: 7+0x10}
      - {series: 'eccd_lane_calls_total{instance="a", kernel="k", lanes="4"}', values: 2+0x10}
    promql_expr_test:
      - expr: lanes:eccd_lane_fill:ratio5m
        eval_time: 10m
        exp_samples:
          - {labels: 'lanes:eccd_lane_fill:ratio5m{lanes="2"}', value: 1}
          - {labels: 'lanes:eccd_lane_fill:ratio5m{lanes="8"}', value: 0.75}
      - expr: kernel_lanes:eccd_seconds_per_job:ratio5m
        eval_time: 10m
        exp_samples:
          - {labels: 'kernel_lanes:eccd_seconds_per_job:ratio5m{kernel="k", lanes="8"}', value: 0.25}

  - name: replicas that stop
    interval: 1m
    input_series:
      - {series: 'up{job="eccd", instance="a"}', values: 1 0+0x10}
      - {series: 'up{job="eccd", instance="b"}', values: 1+0x5 0+0x5}
    alert_rule_test:
      - {alertname: EccdReplicaDown, eval_time: 2m}
      - alertname: EccdReplicaDown
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: warning, job: eccd, instance: a}
            exp_annotations: {summary: a does not answer.}
      - {alertname: EccdAbsent, eval_time: 5m}
      - alertname: EccdAbsent
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: No replica answers.}

  - name: the store and the log
    interval: 1m
    input_series:
      - {series: 'eccd_store_age_seconds{instance="a"}', values: 0.1 0.2 50+60x5 0.1+0x15}
      - {series: 'eccd_store_age_seconds{instance="b"}', values: 0.1 0.2 0.1 40 0.2+0x19}
      - {series: 'eccd_log_dropped_total{instance="a"}', values: 7+0x23}
      - {series: 'eccd_log_dropped_total{instance="b"}', values: 0 0 0 5+0x20}
    alert_rule_test:
      - alertname: EccdStoreUnread
        eval_time: 3m30s
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations: {summary: "a cannot read its key store, or lacks its master key. Its log says which."}
      - {alertname: EccdStoreUnread, eval_time: 9m}
      - alertname: EccdLogDropped
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, instance: b}
            exp_annotations: {summary: "b has dropped log records, which may include audit records."}
      - {alertname: EccdLogDropped, eval_time: 20m}

  - name: one internal error is enough, for a while
    interval: 1m
    input_series:
      - {series: 'eccd_jobs_total{instance="a", code="INTERNAL"}', values: _x3 1+0x20 2+0x5}
      - {series: 'eccd_jobs_total{instance="b", code="INVALID_ARGUMENT"}', values: 0+1x30}
    alert_rule_test:
      - alertname: EccdInternalErrors
        eval_time: 5m
        exp_alerts: &internal
          - exp_labels: {severity: critical, instance: a}
            exp_annotations: {summary: Jobs on a failed by the server's fault. Read its log.}
      - {alertname: EccdInternalErrors, eval_time: 20m}
      - {alertname: EccdInternalErrors, eval_time: 26m, exp_alerts: *internal}

  - name: load and callers
    interval: 1m
    input_series:
      - {series: 'eccd_rejected_total{instance="a", reason="QUEUE_FULL"}', values: 0+100x40}
      - {series: 'eccd_rejected_total{instance="b", reason="QUEUE_FULL"}', values: 0 0 900+0x38}
      - {series: 'eccd_rejected_total{instance="a", reason="INVALID_TOKEN"}', values: 0+6x40}
      - {series: 'eccd_rejected_total{instance="b", reason="INVALID_TOKEN"}', values: 0+600x40}
      - {series: 'eccd_queue_wait_seconds_bucket{instance="a", le="0.1"}', values: 0+90x40}
      - {series: 'eccd_queue_wait_seconds_bucket{instance="a", le="1"}', values: 0+100x40}
      - {series: 'eccd_queue_wait_seconds_bucket{instance="a", le="+Inf"}', values: 0+100x40}
      - {series: 'eccd_queue_wait_seconds_bucket{instance="b", le="0.1"}', values: 0+100x40}
      - {series: 'eccd_queue_wait_seconds_bucket{instance="b", le="+Inf"}', values: 0+100x40}
      - {series: 'eccd_jobs_total{instance="a", code="OK"}', values: 0+90x40}
      - {series: 'eccd_jobs_total{instance="a", code="NOT_FOUND"}', values: 0+10x40}
      - {series: 'eccd_jobs_total{instance="b", code="OK"}', values: 0+99x40}
      - {series: 'eccd_jobs_total{instance="b", code="NOT_FOUND"}', values: 0+1x40}
      - {series: 'eccd_build_info{instance="a", backend="avx2"}', values: 1+0x40}
      - {series: 'eccd_build_info{instance="b", backend="avx512ifma"}', values: 1+0x32}
    alert_rule_test:
      - alertname: EccdOverloaded
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, reason: QUEUE_FULL}
            exp_annotations: {summary: a refuses requests with QUEUE_FULL. Add cores or replicas.}
      - alertname: EccdSlowQueue
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: Jobs on a wait more than 100 ms for a core at p99.}
      - alertname: EccdJobsFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: More than 5% of the jobs on a fail.}
      - alertname: EccdAccessRefused
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: b}
            exp_annotations: {summary: b keeps refusing access. Its audit records name the peer.}
      - alertname: EccdSlowBackend
        eval_time: 31m
        exp_alerts:
          - exp_labels: {severity: info, instance: a, backend: avx2}
            exp_annotations: {summary: "a runs avx2 beside replicas with IFMA, and will fill up first."}
      - {alertname: EccdSlowBackend, eval_time: 40m}

  - name: logins, and a team at its rate
    interval: 1m
    input_series:
      - {series: 'eccd_logins_total{instance="a", outcome="admitted"}', values: 0+1x30}
      - {series: 'eccd_logins_total{instance="a", outcome="refused"}', values: 0+5x30}
      - {series: 'eccd_logins_total{instance="b", outcome="admitted"}', values: 0+5x30}
      - {series: 'eccd_logins_total{instance="b", outcome="refused"}', values: 0 0 90+1x28}
      - {series: 'eccd_logins_total{instance="c", outcome="refused"}', values: 4+0x30}
      - {series: 'eccd_rejected_total{instance="b", reason="RATE_EXCEEDED"}', values: 0+60000x30}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertname!="EccdAbsent"})
        eval_time: 25m
        exp_samples:
          - {labels: '{alertname="EccdLoginsRefused", instance="a"}', value: 1}
    alert_rule_test:
      - alertname: EccdLoginsRefused
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: a refuses most logins. Its audit records name the role and the cause.}
