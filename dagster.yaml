# For `dagster dev` in a checkout. It is a copy of resources/dagster.yaml, since Git on Windows makes no links.
telemetry:
  enabled: false
nux:
  enabled: false
# A library may print what it was given, so standard output and error are not stored.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
# One run a lane: new notes, corrections, silver labels and experiments never wait for each other.
concurrency:
  runs:
    max_concurrent_runs: 4
    tag_concurrency_limits:
      - {key: chartsift/lane, value: {applyLimitPerUniqueValue: true}, limit: 1}
run_coordinator:
  module: dagster.core.run_coordinator
  class: QueuedRunCoordinator
  config:
    dequeue_interval_seconds: 1
retention:
  sensor:
    purge_after_days: {skipped: 1}
