# Alert rules for a scrape job named schedulerd. They cover what schedulerd cannot
# send itself: that it, or its database, is down. Gauges read from the database are
# the same on every node, hence `max without (instance)`.
groups:
  - name: schedulerd
    rules:
      - alert: SchedulerdDown
        expr: absent(up{job="schedulerd"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "No schedulerd node answers, so nothing runs"}

      - alert: SchedulerdNodeDown
        expr: up{job="schedulerd"} == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Node {{ $labels.instance }} does not answer"}

      - alert: SchedulerdDatabaseDown
        expr: schedulerd_database_up == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "Node {{ $labels.instance }} cannot reach its database"}

      - alert: SchedulerdSchedulesInvalid
        expr: max without (instance) (schedulerd_schedules_invalid) > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $value }} schedules are invalid and will not run"}

      - alert: SchedulerdSchedulesFailing
        expr: max without (instance) (schedulerd_schedules_failing) > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $value }} schedules have failed since they last completed"}

      - alert: SchedulerdNotFiring
        expr: max without (instance) (schedulerd_schedules_overdue) > 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "{{ $value }} schedules are past their fire time and have not been queued"}

      - alert: SchedulerdQueueBacklog
        expr: max without (instance) (schedulerd_queue_depth) > 1000
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "{{ $value }} runs are waiting"}

      - alert: SchedulerdStartsLate
        expr: histogram_quantile(0.99, sum by (job, le) (rate(schedulerd_start_lag_seconds_bucket[10m]))) > 10
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "Runs start over 10 s late; add workers or nodes"}

      # 26 hours suits daily feeds. Copy the rule with a {feed="..."} filter for others.
      - alert: SchedulerdSourceStale
        expr: time() - max without (instance) (schedulerd_source_last_success_timestamp_seconds) > 26 * 3600
        for: 15m
        labels: {severity: critical}
        annotations: {summary: "Source {{ $labels.source }} of feed {{ $labels.feed }} has not loaded for 26 hours"}
