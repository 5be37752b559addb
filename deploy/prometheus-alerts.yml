# Alert rules for odograph. docs/monitoring.md has the scrape settings; the job's name is odograph.
groups:
  - name: odograph
    rules:
      - alert: OdographNodeDown
        expr: up{job="odograph"} == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} cannot be scraped"}
      - alert: OdographJournalFailing
        expr: odograph_journal_failing == 1
        for: 30s
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} cannot write the journal, and refuses reports"}
      - alert: OdographJournalFilling
        expr: odograph_journal_bytes / odograph_journal_limit_bytes > 0.5
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The journal is over half full; /health names the consumer that lags"}
      - alert: OdographConsumerLagging
        expr: max by (consumer) (odograph_consumer_lag_batches) > 10000
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The consumer {{ $labels.consumer }} is over 10,000 batches behind"}
      - alert: OdographSinkFailing
        expr: max by (sink) (odograph_sink_failing) == 1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The sink {{ $labels.sink }} cannot deliver; Monitor > Servers has the cause"}
      - alert: OdographSinkSkipped
        expr: max by (sink) (odograph_sink_open_gaps) > 0
        labels: {severity: critical}
        annotations: {summary: "The sink {{ $labels.sink }} was skipped forward and lacks data"}
      - alert: OdographDatabaseDown
        expr: odograph_database_down == 1
        for: 30s
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} cannot reach the database"}
      - alert: OdographDatabasePoolFull
        expr: go_sql_in_use_connections / go_sql_max_open_connections > 0.9 and on (instance) odograph_database_down == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} uses nearly all of mysql.max_connections"}
      - alert: OdographBreakerOpen
        expr: odograph_redis_breaker_open == 1
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} has stopped using Redis"}
      - alert: OdographRedisServerDown
        expr: max by (server) (odograph_redis_up) == 0
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "Redis {{ $labels.server }} is down or has lost its master"}
      - alert: OdographRedisShardBusy
        expr: max by (server) (odograph_redis_cpu_ratio) > 0.6
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Redis {{ $labels.server }} uses over 60% of a core"}
      - alert: OdographRequestsFailing
        expr: sum(rate(odograph_http_request_duration_seconds_count{status=~"5.."}[5m])) / sum(rate(odograph_http_request_duration_seconds_count[5m])) > 0.05
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Over 5% of requests fail through the server's fault"}
      - alert: OdographReportsSetAside
        expr: sum(rate(odograph_reports_set_aside_total[10m])) / sum(rate(odograph_reports_total[10m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Over 5% of reports are set aside"}
      - alert: OdographJobFailed
        expr: sum by (task) (increase(odograph_job_runs_total{status=~"failed|timedOut|lost"}[15m])) > 0
        for: 0m
        labels: {severity: warning}
        annotations: {summary: "A run of {{ $labels.task }} failed"}
