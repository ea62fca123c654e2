description: >-
  The comparisons of "Mobility Functional Status Ascertainment in Electronic Health Records using Large Language
  Models". Scores by site, and lenient ones, appear where the labels have facilities and accepted inferences.
task: mobility
measures: [mention/section, impairment/section, mention/note, impairment/note, mention/patient, impairment/patient]
models: {language: meta-llama/Meta-Llama-3-8B-Instruct, device: cuda, four_bit: true}
settings:
  strategy: {read: section, rules: false, window_characters: 4000, prompt_characters: 24000}
  training: {first: {epochs: 0}}  # the paper tunes no weights

variants:
  zero_shot:
    description: One question a class
    stage: starter
  five_shot:
    description: Worked examples at random, by nearest neighbour, or from k-means clusters of zero-shot errors
    grid:
      settings.strategy.examples: [random, nearest, errors]
  error_rules:
    description: Inclusion and exclusion rules drafted from training errors
    error_rules: 15
    settings: {strategy: {rules: true}}
  chained:
    description: '"Is it mentioned?", then "is it impaired?", in one prompt'
    stage: starter
    settings: {strategy: {steps: chained}}
  two_models:
    description: The same two questions, each in a call of its own
    stage: starter
    settings: {strategy: {steps: two_models}}  # `mention_model` puts the first to another model
  cues_and_model:
    description: Not from the paper. chartsift's default, in which cues find and weigh sentences
    stage: starter
    settings: {strategy: {read: sentences, rules: true}}

small:
  sample: {train: 12, validation: 0, test: 12, characters: 500}
  models: {language: google/flan-t5-small, device: cpu, four_bit: false}
  settings:
    strategy: {window_characters: 900, prompt_characters: 1600}
  variants:
    error_rules: {error_rules: 5}
    two_models: {settings: {strategy: {mention_model: google/flan-t5-base}}}
