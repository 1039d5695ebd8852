# For `promtool test rules`: a healthy server raises nothing, and a sick one raises every alert.
rule_files:
  - ../../deploy/prometheus/alerts.yml

tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="whorl", instance="well"}', values: 1+0x150}
      - {series: 'whorl_ready{instance="well"}', values: 1+0x150}
      - {series: 'whorl_subjects{instance="well"}', values: 9+0x150}
      - {series: 'whorl_storage_writable{instance="well"}', values: 1+0x150}
      - {series: 'whorl_disk_free_bytes{instance="well"}', values: 90000000000-1000x150}
      - {series: 'whorl_calls_total{instance="well", code="OK"}', values: 0+1000x150}
      - {series: 'whorl_calls_total{instance="well", code="DATA_LOSS"}', values: 1+0x150}
      - {series: 'whorl_calls_total{instance="well", code="RESOURCE_EXHAUSTED"}', values: 0+9x150}
      - {series: 'whorl_calls_total{instance="well", code="UNAUTHENTICATED"}', values: 0+1x150}
      - {series: 'whorl_call_duration_seconds_bucket{instance="well", method="Identify", le="0.1"}', values: 0+100x150}
      - {series: 'whorl_call_duration_seconds_bucket{instance="well", method="Identify", le="+Inf"}', values: 0+100x150}
      - {series: 'whorl_last_backup_timestamp_seconds{instance="well"}', values: 0+60x150}
      - {series: 'whorl_oldest_unpurged_timestamp_seconds{instance="well"}', values: 0+0x150}
      - {series: 'whorl_faults_total{instance="well", kind="upkeep"}', values: 0+0x150}

      - {series: 'up{job="whorl", instance="sick"}', values: 0+0x150}
      - {series: 'whorl_ready{instance="sick"}', values: 0+0x150}
      - {series: 'whorl_subjects{instance="sick"}', values: 9+0x150}
      - {series: 'whorl_storage_writable{instance="sick"}', values: 0+0x150}
      - {series: 'whorl_disk_free_bytes{instance="sick"}', values: 90000000000-500000000x150}
      - {series: 'whorl_calls_total{instance="sick", code="OK"}', values: 0+1000x150}
      - {series: 'whorl_calls_total{instance="sick", code="DATA_LOSS"}', values: _x140 1+0x10}
      - {series: 'whorl_calls_total{instance="sick", code="RESOURCE_EXHAUSTED"}', values: 0+200x150}
      - {series: 'whorl_calls_total{instance="sick", code="UNAUTHENTICATED"}', values: 0+60x150}
      - {series: 'whorl_call_duration_seconds_bucket{instance="sick", method="Identify", le="1"}', values: 0+90x150}
      - {series: 'whorl_call_duration_seconds_bucket{instance="sick", method="Identify", le="5"}', values: 0+100x150}
      - {series: 'whorl_call_duration_seconds_bucket{instance="sick", method="Identify", le="+Inf"}', values: 0+100x150}
      - {series: 'whorl_last_backup_timestamp_seconds{instance="sick"}', values: 0+0x150}
      - {series: 'whorl_oldest_unpurged_timestamp_seconds{instance="sick"}', values: 60+0x150}
      - {series: 'whorl_faults_total{instance="sick", kind="upkeep"}', values: 0+1x150}
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertstate="firing"})
        eval_time: 150m
        exp_samples:
          - {labels: '{instance="sick"}', value: 11}
