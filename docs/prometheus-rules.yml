# Alerts for the signs in operations.md. Scrape every worker's /metrics, with one job for each deployment.
# Every worker reports the cluster's figures, so the rules take the highest of a job.
groups:
  - name: aspectstream
    rules:
      - alert: AspectstreamNoWorker
        # A job that has reported in the last day, and no longer does.
        expr: max by (job) (max_over_time(aspectstream_ready[1d])) unless max by (job) (aspectstream_ready)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No worker answers, so reviews are not being read.

      - alert: AspectstreamWorkerNotReady
        expr: aspectstream_ready == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: A worker is stalled, or waits for Kafka, Redis or the schema registry. Its /readyz and its log say which.

      - alert: AspectstreamLagGrowing
        expr: max by (job) (deriv(aspectstream_lag[10m])) > 0 and max by (job) (aspectstream_lag) > 1000
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Reviews come faster than they are read. Add workers, up to the number of partitions.

      - alert: AspectstreamDeadLettersRising
        expr: max by (job) (aspectstream_dead_letters) > max by (job) (min_over_time(aspectstream_dead_letters[1h]))
        labels: {severity: warning}
        annotations:
          summary: Records have become dead letters; a producer may have changed its format. See `aspectstream dead-letters list`.

      - alert: AspectstreamRecordsSkipped
        expr: max by (job) (aspectstream_skipped) > max by (job) (min_over_time(aspectstream_skipped[1h]))
        labels: {severity: critical}
        annotations:
          summary: Kafka removed reviews before they were read. Raise the topic's retention, and send them again.

      - alert: AspectstreamRecordsSuperseded
        expr: max by (job) (aspectstream_superseded) > max by (job) (min_over_time(aspectstream_superseded[1h]))
        labels: {severity: info}
        annotations:
          summary: Records were dropped for later revisions. Outside a backfill, key the reviews by id and check the producers' clocks.

      - alert: AspectstreamDashboardAbsent
        expr: max by (job) (aspectstream_dashboard_up) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: No dashboard role serves, so there is no page and no alert about reviews.

      - alert: AspectstreamDashboardLagGrowing
        expr: max by (job) (deriv(aspectstream_dashboard_lag[10m])) > 0 and max by (job) (aspectstream_dashboard_lag) > 1000
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The page and the alerts about reviews are falling behind the events.

      - alert: AspectstreamReviewsUnreachable
        expr: max by (job) (aspectstream_unreachable) > 0
        labels: {severity: warning}
        annotations:
          summary: The events topic has lost reviews that Kafka no longer has elsewhere. Send them again, then run `aspectstream rescore`.

      - alert: AspectstreamAspectShareFalling
        expr: max by (job) (aspectstream_aspect_share) < 0.8 * avg by (job) (avg_over_time(aspectstream_aspect_share[7d]))
        for: 1h
        labels: {severity: info}
        annotations:
          summary: A fifth fewer sentences have an aspect than in the past week. Reviews have turned to subjects that the model does not know.

      - alert: AspectstreamTrainerAbsent
        expr: max by (job) (aspectstream_trainer_up) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: No trainer is running, so the model learns nothing new.

      - alert: AspectstreamTrainingFailed
        expr: max by (job, lang) (aspectstream_last_training_timestamp_seconds{outcome="failed"})
        labels: {severity: warning}
        annotations:
          summary: The last training failed. `aspectstream status` gives the reason.

      - alert: AspectstreamTrainingsRejected
        # Three in a day, the last training among them.
        expr: >-
          max by (job, lang) (changes(aspectstream_last_training_timestamp_seconds{outcome="rejected"}[1d])) >= 2
          and max by (job, lang) (aspectstream_last_training_timestamp_seconds{outcome="rejected"})
        labels: {severity: info}
        annotations:
          summary: The gate keeps rejecting new models. `aspectstream status` gives the reason.
