# Each cluster is one scrape job whose name starts with "numero".
# docs/runbook.md says what to do about each alert.
groups:
  - name: numero
    rules:
      # With no node to scrape, no other critical alert has a series to evaluate.
      # The second operand covers service discovery that drops stopped nodes.
      - alert: NumeroClusterDown
        expr: |
          max by (job) (up{job=~"numero.*"}) == 0
            or max by (job) (max_over_time(up{job=~"numero.*"}[1d])) * 0 unless on (job) up
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "No node of {{ $labels.job }} can be scraped."
      - alert: NumeroNoLeader
        expr: max by (job) (numero_has_leader) == 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job }} has no leader and issues no numbers."
      - alert: NumeroSealed
        expr: max by (job) (numero_sealed) == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job }} is sealed and issues no numbers."
      - alert: NumeroCallsFailing
        expr: |
          sum by (job) (rate(numero_http_requests_total{code=~"5.."}[5m]))
            / sum by (job) (rate(numero_http_requests_total[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Over 1% of the calls to {{ $labels.job }} fail."
      - alert: NumeroSequenceNearMax
        expr: max by (job, tenant, sequence) (numero_sequence_max_used_ratio) > 0.9
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.tenant }}/{{ $labels.sequence }} has used over 90% of its max."
      - alert: NumeroRangesRunningOut
        expr: |
          max by (job, tenant, sequence) (numero_range_used_ratio) >= 0.9
            or min by (job, tenant, sequence) (numero_range_remaining_days) <= 14
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.tenant }}/{{ $labels.sequence }} has used 90% of its granted ranges, or they expire within 14 days."
      - alert: NumeroNodeDown
        expr: up{job=~"numero.*"} == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer."
      - alert: NumeroMemberUnhealthy
        expr: max by (job) (numero_members{state="unhealthy"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A member of {{ $labels.job }} is down, cut off or far behind."
      - alert: NumeroLeaderFlapping
        expr: max by (job) (increase(numero_leader_changes_total[15m])) > 5
        labels: {severity: warning}
        annotations:
          summary: "The leader of {{ $labels.job }} keeps changing."
      - alert: NumeroSlowDisk
        expr: histogram_quantile(0.99, rate(numero_log_sync_duration_seconds_bucket[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Syncs on {{ $labels.instance }} take over 100 ms."
      - alert: NumeroClockSkew
        expr: max by (job, instance) (abs(numero_clock_skew_seconds)) > 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The clock of {{ $labels.instance }} is over a second from its peers'."
      - alert: NumeroTurningCallersAway
        expr: |
          sum by (job) (rate(numero_http_requests_total{code="429"}[5m])) > 0
            or sum by (job) (rate(numero_http_connections_evicted_total[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} is overloaded, or a token is at its rate limit."
      - alert: NumeroBackupStale
        expr: min by (job) (numero_backup_age_seconds / numero_backup_interval_seconds) > 2
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} has missed its scheduled backups."
      # One archive that is up to date is enough to restore from, but each should be.
      - alert: NumeroArchiveLagging
        expr: max by (job, instance) (numero_archive_lag_seconds) > 10
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "The archive of {{ $labels.instance }} lacks writes that are over 10 seconds old."
      - alert: NumeroWriteNotArchived
        expr: sum by (job) (increase(numero_archive_timeouts_total[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} acknowledged a change that no archive had, and that no skip would cover."
      - alert: NumeroArchiveUnchecked
        expr: min by (job) (numero_archive_unchecked) == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job }} started without reading its archive, and would not notice a rollback."
      - alert: NumeroCertificateExpiring
        expr: numero_tls_certificate_expiry_timestamp_seconds - time() < 7 * 86400
        labels: {severity: warning}
        annotations:
          summary: "The certificate of {{ $labels.instance }} expires within a week."
