-- A label: Cohen's kappa between annotators, over the notes that several of them labelled.
select task, label, kappa, notes
from raw_agreement
