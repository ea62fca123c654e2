description: >-
  The comparisons of "Combining Token Classification With Large Language Model Revision for Age-Friendly 4M Entity
  Recognition From Nursing Home Text Messages".
task: four_ms
starter: false  # the paper trains on its own gold alone
pool: 2500
measures: [ent_type, strict]
models:
  tagger: emilyalsentzer/Bio_ClinicalBERT
  writer: Qwen/Qwen2.5-14B-Instruct
  teacher: Qwen/Qwen2.5-14B-Instruct
  device: cuda
  four_bit: true
  long_prompts: true
settings:
  reviser: {mode: json}
  training:
    first:
      {rate: 1e-5, epochs: 20, min_steps: 0, batch_texts: 2, keep: best_recall,
       swap: 0, word_dropout: 0, dropout: 0.1, outside_weight: 1, new_head_factor: 1}
    silver:
      {rate: 2e-5, epochs: 5, batch_texts: 2, keep: best_recall,
       swap: 0, word_dropout: 0, dropout: 0.1, outside_weight: 1, new_head_factor: 1}

variants:
  tagger:
    description: The tagger alone
    settings: {reviser: {mode: off}}
  zero_shot:
    description: The language model alone, untuned
    stage: starter
    settings: {generative: {max_spans: 12}}
  fine_tuned:
    description: The language model alone, tuned on the gold
    like: zero_shot
    stage: gold
  revised:
    description: The tagger, then the language model
    repeats: 5
  no_extra_spans:
    description: The reviser may not propose spans of its own
    settings: {reviser: {extra_spans: false}}
  no_message_filter:
    description: Messages without a candidate go to the reviser too
    settings: {reviser: {message_filter: false}}
  reviser:
    description: Another model revises
    grid:
      models.reviser: [google/gemma-2-9b-it, mistralai/Mistral-Nemo-Instruct-2407, microsoft/phi-4]
  routed:
    description: Each label goes to the reviser that is best at it on validation data
    models:  # all are loaded at once; put them on a server if they do not fit
      reviser: [Qwen/Qwen2.5-14B-Instruct, google/gemma-2-9b-it, mistralai/Mistral-Nemo-Instruct-2407, microsoft/phi-4]
  tagger_silver:
    description: The tagger alone, trained on silver labels and then on the gold
    like: tagger
    stage: silver
  revised_silver:
    description: That tagger, then the language model
    stage: silver

comparisons:
  extractors:
    tagger: [zero_shot, fine_tuned, revised]
    revised: [zero_shot, fine_tuned]
  ablations:
    revised: [no_extra_spans, no_message_filter]
  revisers:
    revised: [reviser, routed]
  silver:
    tagger: [tagger_silver]
    revised: [revised_silver]

small:
  sample: {train: 60, validation: 24, test: 6, characters: 280}
  pool: 60
  models:
    tagger: sentence-transformers/all-MiniLM-L6-v2
    writer: HuggingFaceTB/SmolLM2-135M-Instruct
    teacher: google/flan-t5-small
    device: cpu
    four_bit: false
    long_prompts: false
  settings:
    silver: {adjudicator: 0.5, skeptic: 0.5}  # so little gold seldom calibrates a judge to more
    training:
      first: {rate: 5e-4, epochs: 10, batch_texts: 4, keep: last, dropout: 0}
      silver: {rate: 5e-4, epochs: 2, batch_texts: 4, keep: last, dropout: 0}
  variants:
    zero_shot: {settings: {generative: {max_spans: 3, rate: 1e-3, epochs: 1, batch: 2}}}
    revised: {repeats: 2}
    reviser: {grid: {models.reviser: [HuggingFaceTB/SmolLM2-360M-Instruct]}}
    routed:
      settings: {reviser: {mode: choose}}  # to route by JSON, each model would rewrite every labelled text
      models: {reviser: [google/flan-t5-small, HuggingFaceTB/SmolLM2-135M-Instruct]}
