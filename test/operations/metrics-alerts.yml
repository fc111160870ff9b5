# For "promtool test rules". Each alert is silent just short of its threshold, and fires past it.
rule_files:
  - ../../examples/prometheus/alerts.yml
tests:
  - interval: 1m
    input_series:
      - series: praxis_holds{reason="UNKNOWN_EFFECT"}
        values: 0 1 0
      - series: praxis_holds{reason="LIMIT"}
        values: 1 1 1
      - series: praxis_oldest_hold_age_seconds{reason="LIMIT"}
        values: 14400 14460
      - series: praxis_highest_budget_spent_ratio{limit="cost"}
        values: 0.89 0.9
      - series: praxis_store_up
        values: 1 0 0 0
      - series: up{job="praxis"}
        values: 1 0 0 0
      - series: up{job="other"}
        values: 0 0 0 0
    alert_rule_test:
      - { alertname: PraxisUnknownEffect, eval_time: 0m }
      - { alertname: PraxisUnknownEffect, eval_time: 2m }
      - alertname: PraxisUnknownEffect
        eval_time: 1m
        exp_alerts:
          - exp_labels: { reason: UNKNOWN_EFFECT, severity: critical }
            exp_annotations:
              summary: A step was interrupted, and may or may not have had its outside effect.
              description: Find it with "praxis inbox", and settle it with "praxis reconcile".
      - { alertname: PraxisLongHold, eval_time: 0m }
      - alertname: PraxisLongHold
        eval_time: 1m
        exp_alerts:
          - exp_labels: { reason: LIMIT, severity: warning }
            exp_annotations:
              summary: A LIMIT hold has waited for more than four hours.
              description: '"praxis inbox" shows it, with the command that resolves it.'
      - { alertname: PraxisBudgetNearlySpent, eval_time: 0m }
      - alertname: PraxisBudgetNearlySpent
        eval_time: 1m
        exp_alerts:
          - exp_labels: { limit: cost, severity: warning }
            exp_annotations:
              summary: A work order has spent 90% of its cost limit.
              description: Find it with "praxis list". "praxis limit" raises the limit before the work is held.
    promql_expr_test:
      - { expr: 'count by (alertname) (ALERTS{alertname=~".*Down", alertstate="firing"})', eval_time: 2m }
      - expr: count by (alertname) (ALERTS{alertname=~".*Down", alertstate="firing"})
        eval_time: 3m
        exp_samples:
          - { labels: '{alertname="PraxisStoreDown"}', value: 1 }
          - { labels: '{alertname="PraxisDown"}', value: 1 }
