-- A score with its 95% interval. `labels` says whose: the site's, or the starter's synthetic ones.
-- test: unique metric_id
-- test: accepted_values labels: 'site', 'starter'
select
    task, model_version, stage, labels, split, system, scheme, label, metric, value, low, high, support, notes, failed,
    gold_version,
    'm' || left(md5([model_version, labels, split, system, scheme, label, metric]::text), 15) as metric_id
from raw_metrics
