# Each alert is quiet at first, and then fires. Samples are a minute apart.
rule_files: [alerts.yml]
tests:
  # One reachable node keeps it quiet. Another cluster's nodes do not.
  - interval: 1m
    input_series:
      - {series: 'up{job="numero",instance="a"}', values: 0x30}
      - {series: 'up{job="numero",instance="b"}', values: 1x10 0x20}
      - {series: 'up{job="numero-eu",instance="c"}', values: 1x30}
      - {series: 'up{job="postgres",instance="d"}', values: 0x30}
    alert_rule_test:
      - {alertname: NumeroClusterDown, eval_time: 10m}
      - alertname: NumeroClusterDown
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: critical, job: numero}
            exp_annotations: {summary: "No node of numero can be scraped."}
  # Service discovery removes the targets instead.
  - interval: 1m
    input_series:
      - {series: 'up{job="numero",instance="a"}', values: 1x3 stale}
      - {series: 'up{job="numero",instance="b"}', values: 1x10 stale}
    alert_rule_test:
      - {alertname: NumeroClusterDown, eval_time: 10m}
      - alertname: NumeroClusterDown
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: critical, job: numero}
            exp_annotations: {summary: "No node of numero can be scraped."}
  # One node that is cut off is no outage.
  - interval: 1m
    input_series:
      - {series: 'numero_has_leader{job="numero",instance="a"}', values: 0x30}
      - {series: 'numero_has_leader{job="numero",instance="b"}', values: 1x10 0x20}
    alert_rule_test:
      - {alertname: NumeroNoLeader, eval_time: 10m}
      - alertname: NumeroNoLeader
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: critical, job: numero}
            exp_annotations: {summary: "numero has no leader and issues no numbers."}
  - interval: 1m
    input_series:
      - {series: 'numero_sealed{job="numero",instance="a"}', values: 0x10 1x20}
    alert_rule_test:
      - {alertname: NumeroSealed, eval_time: 10m}
      - alertname: NumeroSealed
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: critical, job: numero}
            exp_annotations: {summary: "numero is sealed and issues no numbers."}
  # Refusals that are the caller's fault do not count.
  - interval: 1m
    input_series:
      - {series: 'numero_http_requests_total{job="numero",instance="a",code="400"}', values: 0+100x30}
      - {series: 'numero_http_requests_total{job="numero",instance="a",code="503"}', values: 0x10 10+10x20}
    alert_rule_test:
      - {alertname: NumeroCallsFailing, eval_time: 10m}
      - alertname: NumeroCallsFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical, job: numero}
            exp_annotations: {summary: "Over 1% of the calls to numero fail."}
  - interval: 1m
    input_series:
      - {series: 'numero_sequence_max_used_ratio{job="numero",instance="a",tenant="default",sequence="orders"}', values: 0.8+0.01x20}
    alert_rule_test:
      - {alertname: NumeroSequenceNearMax, eval_time: 5m}
      - alertname: NumeroSequenceNearMax
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, job: numero, tenant: default, sequence: orders}
            exp_annotations: {summary: "default/orders has used over 90% of its max."}
  - interval: 1m
    input_series:
      - {series: 'numero_range_used_ratio{job="numero",instance="a",tenant="default",sequence="tax"}', values: 0.5x4 0.95x4 0.1x9}
      - {series: 'numero_range_remaining_days{job="numero",instance="a",tenant="default",sequence="tax"}', values: 60x14 14x4}
    alert_rule_test:
      - {alertname: NumeroRangesRunningOut, eval_time: 2m}
      - alertname: NumeroRangesRunningOut
        eval_time: 7m
        exp_alerts: &ranges_running_out
          - exp_labels: {severity: warning, job: numero, tenant: default, sequence: tax}
            exp_annotations: {summary: "default/tax has used 90% of its granted ranges, or they expire within 14 days."}
      - {alertname: NumeroRangesRunningOut, eval_time: 12m}
      - {alertname: NumeroRangesRunningOut, eval_time: 17m, exp_alerts: *ranges_running_out}
  # A restart is no alert.
  - interval: 1m
    input_series:
      - {series: 'up{job="numero",instance="a"}', values: 1 0 0 1 0x20}
    alert_rule_test:
      - {alertname: NumeroNodeDown, eval_time: 2m}
      - alertname: NumeroNodeDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, job: numero, instance: a}
            exp_annotations: {summary: "a does not answer."}
  - interval: 1m
    input_series:
      - {series: 'numero_members{job="numero",instance="a",state="healthy"}', values: 2x30}
      - {series: 'numero_members{job="numero",instance="a",state="unhealthy"}', values: 0x10 1x20}
    alert_rule_test:
      - {alertname: NumeroMemberUnhealthy, eval_time: 10m}
      - alertname: NumeroMemberUnhealthy
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: numero}
            exp_annotations: {summary: "A member of numero is down, cut off or far behind."}
  # A rolling restart is no alert.
  - interval: 1m
    input_series:
      - {series: 'numero_leader_changes_total{job="numero",instance="a"}', values: 0 1 2 3x10 4+1x20}
    alert_rule_test:
      - {alertname: NumeroLeaderFlapping, eval_time: 10m}
      - alertname: NumeroLeaderFlapping
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, job: numero}
            exp_annotations: {summary: "The leader of numero keeps changing."}
  - interval: 1m
    input_series:
      - {series: 'numero_log_sync_duration_seconds_bucket{job="numero",instance="a",le="0.05"}', values: 0+100x15 1500x30}
      - {series: 'numero_log_sync_duration_seconds_bucket{job="numero",instance="a",le="0.5"}', values: 0+100x45}
      - {series: 'numero_log_sync_duration_seconds_bucket{job="numero",instance="a",le="+Inf"}', values: 0+100x45}
    alert_rule_test:
      - {alertname: NumeroSlowDisk, eval_time: 15m}
      - alertname: NumeroSlowDisk
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, job: numero, instance: a}
            exp_annotations: {summary: "Syncs on a take over 100 ms."}
  - interval: 1m
    input_series:
      - {series: 'numero_clock_skew_seconds{job="numero",instance="a"}', values: 0.1x10 -3x20}
    alert_rule_test:
      - {alertname: NumeroClockSkew, eval_time: 10m}
      - alertname: NumeroClockSkew
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: numero, instance: a}
            exp_annotations: {summary: "The clock of a is over a second from its peers'."}
  # One burst is no alert.
  - interval: 1m
    input_series:
      - {series: 'numero_http_requests_total{job="numero",instance="a",code="429"}', values: 0 50x15 60+10x20}
    alert_rule_test:
      - {alertname: NumeroTurningCallersAway, eval_time: 15m}
      - alertname: NumeroTurningCallersAway
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, job: numero}
            exp_annotations: {summary: "numero is overloaded, or a token is at its rate limit."}
  # One node with a fresh backup is enough.
  - interval: 1m
    input_series:
      - {series: 'numero_backup_age_seconds{job="numero",instance="a"}', values: 9000+60x30}
      - {series: 'numero_backup_interval_seconds{job="numero",instance="a"}', values: 600x30}
      - {series: 'numero_backup_age_seconds{job="numero",instance="b"}', values: 0+60x30}
      - {series: 'numero_backup_interval_seconds{job="numero",instance="b"}', values: 600x30}
    alert_rule_test:
      - {alertname: NumeroBackupStale, eval_time: 15m}
      - alertname: NumeroBackupStale
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, job: numero}
            exp_annotations: {summary: "numero has missed its scheduled backups."}
  - interval: 1m
    input_series:
      - {series: 'numero_tls_certificate_expiry_timestamp_seconds{job="numero",instance="a"}', values: 605400x30}
    alert_rule_test:
      - {alertname: NumeroCertificateExpiring, eval_time: 5m}
      - alertname: NumeroCertificateExpiring
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, job: numero, instance: a}
            exp_annotations: {summary: "The certificate of a expires within a week."}
  - interval: 1m
    input_series:
      - {series: 'numero_archive_lag_seconds{job="numero",instance="a"}', values: 0.4x5 30 0.4x5 60+60x10}
    alert_rule_test:
      - {alertname: NumeroArchiveLagging, eval_time: 7m}
      - alertname: NumeroArchiveLagging
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, job: numero, instance: a}
            exp_annotations: {summary: "The archive of a lacks writes that are over 10 seconds old."}
  # A single write is enough.
  - interval: 1m
    input_series:
      - {series: 'numero_archive_timeouts_total{job="numero",instance="a"}', values: 0x5 1x30}
    alert_rule_test:
      - {alertname: NumeroWriteNotArchived, eval_time: 5m}
      - alertname: NumeroWriteNotArchived
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning, job: numero}
            exp_annotations: {summary: "numero acknowledged a change that no archive had, and that no skip would cover."}
      - {alertname: NumeroWriteNotArchived, eval_time: 25m}
  # One node that has checked its archive is enough.
  - interval: 1m
    input_series:
      - {series: 'numero_archive_unchecked{job="numero",instance="a"}', values: 1x10}
      - {series: 'numero_archive_unchecked{job="numero",instance="b"}', values: 0x4 1x5}
    alert_rule_test:
      - {alertname: NumeroArchiveUnchecked, eval_time: 3m}
      - alertname: NumeroArchiveUnchecked
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, job: numero}
            exp_annotations: {summary: "numero started without reading its archive, and would not notice a rollback."}
