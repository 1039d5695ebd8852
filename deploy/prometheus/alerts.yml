groups:
  - name: whorl
    rules:
      - alert: WhorlDown
        expr: up{job="whorl"} == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "whorld does not answer."}

      - alert: WhorlNotReady
        expr: whorl_ready == 0
        for: 10m
        labels: {severity: critical}
        annotations: {summary: "The gallery is still not loaded."}

      - alert: WhorlCannotWrite
        expr: whorl_storage_writable == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "Enrolments and deletions fail. Check the disk."}

      - alert: WhorlDataDamaged
        # A series is born with its first call, which increase() alone would miss.
        expr: >-
          sum by (instance) (
            increase(whorl_calls_total{code="DATA_LOSS"}[15m]) > 0
            or whorl_calls_total{code="DATA_LOSS"} > 0 unless whorl_calls_total offset 15m)
        labels: {severity: critical}
        annotations: {summary: "A call met damaged data. Run whorld check."}

      - alert: WhorlDiskFilling
        expr: whorl_disk_free_bytes < 2e9 or predict_linear(whorl_disk_free_bytes[1h], 4 * 3600) < 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "The data disk is nearly full, or will be within four hours."}

      - alert: WhorlOverloaded
        expr: >-
          sum by (instance) (rate(whorl_calls_total{code=~"RESOURCE_EXHAUSTED|DEADLINE_EXCEEDED"}[5m]))
          / sum by (instance) (rate(whorl_calls_total[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Over 5% of calls are refused or run out of time."}

      - alert: WhorlSlowSearches
        expr: >-
          histogram_quantile(0.99,
            sum by (instance, le) (rate(whorl_call_duration_seconds_bucket{method="Identify"}[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Over 1% of searches take more than a second."}

      - alert: WhorlCallersRefused
        expr: >-
          sum by (instance) (rate(whorl_calls_total{code=~"UNAUTHENTICATED|PERMISSION_DENIED"}[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Callers keep being turned away. Read the audit log."}

      - alert: WhorlBackupStale
        # A cluster is backed up by PostgreSQL's tools.
        expr: >-
          time() - whorl_last_backup_timestamp_seconds > 3600 and whorl_subjects > 0
          unless whorl_log_position
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "There has been no backup for an hour."}

      - alert: WhorlPurgeOverdue
        expr: time() - (whorl_oldest_unpurged_timestamp_seconds > 0) > 2 * 3600
        labels: {severity: warning}
        annotations: {summary: "Data that was deleted two hours ago is still on disk."}

      - alert: WhorlFault
        expr: increase(whorl_faults_total[15m]) > 0
        labels: {severity: warning}
        annotations: {summary: "A fault of kind {{ $labels.kind }}. Read the server's log."}
