# Alert rules for a Praxis coordinator that is scraped as the job "praxis". Suit the thresholds to your team.
groups:
  - name: praxis
    rules:
      - alert: PraxisUnknownEffect
        expr: praxis_holds{reason="UNKNOWN_EFFECT"} > 0
        labels:
          severity: critical
        annotations:
          summary: A step was interrupted, and may or may not have had its outside effect.
          description: Find it with "praxis inbox", and settle it with "praxis reconcile".

      - alert: PraxisLongHold
        expr: praxis_oldest_hold_age_seconds > 4 * 3600
        labels:
          severity: warning
        annotations:
          summary: A {{ $labels.reason }} hold has waited for more than four hours.
          description: '"praxis inbox" shows it, with the command that resolves it.'

      - alert: PraxisBudgetNearlySpent
        expr: praxis_highest_budget_spent_ratio >= 0.9
        labels:
          severity: warning
        annotations:
          summary: A work order has spent {{ $value | humanizePercentage }} of its {{ $labels.limit }} limit.
          description: Find it with "praxis list". "praxis limit" raises the limit before the work is held.

      - alert: PraxisStoreDown
        expr: praxis_store_up == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: The store takes no commits, and all work stands still.
          description: The coordinator's log names the cause. Work goes on by itself once that is mended.

      - alert: PraxisDown
        expr: up{job="praxis"} == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: The coordinator does not answer, or refuses the scraper's token.
          description: While it is down, no step runs and no schedule fires.
