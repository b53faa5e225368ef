rule_files: [../prometheus-rules.yaml]
tests:
  - name: two nodes report one stale source once
    interval: 1m
    input_series:
      - {series: 'up{job="schedulerd",instance="a"}', values: 1x1700}
      - {series: 'schedulerd_source_last_success_timestamp_seconds{instance="a",feed="cells",source="hw4g"}', values: 60x1700}
      - {series: 'schedulerd_source_last_success_timestamp_seconds{instance="b",feed="cells",source="hw4g"}', values: 60x1700}
    alert_rule_test:
      - {eval_time: 25h, alertname: SchedulerdSourceStale, exp_alerts: []}
      - {eval_time: 25h, alertname: SchedulerdDown, exp_alerts: []}
      - eval_time: 27h
        alertname: SchedulerdSourceStale
        exp_alerts:
          - exp_labels: {severity: critical, feed: cells, source: hw4g}
            exp_annotations: {summary: Source hw4g of feed cells has not loaded for 26 hours}
  - name: the last node goes
    interval: 1m
    input_series:
      - {series: 'up{job="schedulerd",instance="a"}', values: 0x20}
      - {series: 'up{job="schedulerd",instance="b"}', values: 1x10 0x9}
    alert_rule_test:
      - {eval_time: 9m, alertname: SchedulerdDown, exp_alerts: []}
      - eval_time: 15m
        alertname: SchedulerdDown
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No schedulerd node answers, so nothing runs"}
