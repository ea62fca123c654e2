description: >-
  The comparisons of "From Zero-Shot to Bedside: A Practical Playbook for Adapting Open-Source Large Language Models
  to Clinical Symptom Extraction".
task: symptoms_treatment  # --task runs it on symptoms_prediagnosis or radiology
pool: 5000
models:
  language: meta-llama/Llama-3.1-8B-Instruct
  teacher: Qwen/Qwen2.5-14B-Instruct  # the paper's is GPT-4o, which is not local
  device: cuda
  four_bit: true
settings:
  strategy: {read: section, window_characters: 8000}
  training:
    rank: 16
    first: {rate: 2e-4}
    silver: {rate: 2e-4}

variants:
  zero_shot_binary:
    description: Untuned, with a question for every item
    stage: starter
  zero_shot_mapped:
    description: Untuned, listing the items that are present
    stage: starter
    settings: {strategy: {form: mapped}}
  teacher:
    description: The teacher, untuned
    stage: starter
    models: {language: Qwen/Qwen2.5-14B-Instruct}
  binary:
    description: QLoRA on the labels as they were before adjudication
    adjudicated: false
  mapped:
    like: binary
    description: The same, in the mapped form
    settings: {strategy: {form: mapped}}
  multi_task:
    like: binary
    description: One adapter for the related tasks, shuffled together
    trained_with: [symptoms_treatment, symptoms_prediagnosis, radiology]
  binary_adjudicated:
    description: QLoRA on the labels with the decisions from `chartsift review`
  mapped_adjudicated:
    like: mapped
    description: The same, in the mapped form
    adjudicated: true
  machine_labels:
    description: With so many of the teacher's texts for each gold one, in five draws
    stage: silver
    seeds: [0, 1, 2, 3, 4]
    grid:
      settings.silver.ratio: [0.4, 0.6, 0.8, 1, 2, 3]

comparisons:
  prompt_form:
    zero_shot_mapped: [zero_shot_binary]
    mapped: [binary]
  tuning:
    zero_shot_binary: [binary]
    zero_shot_mapped: [mapped]
    teacher: [binary]
  multi_task:
    binary: [multi_task]
  adjudication:
    binary: [binary_adjudicated]
    mapped: [mapped_adjudicated]
  machine_labels:
    binary_adjudicated: [machine_labels]

small:
  sample: {train: 4, validation: 0, test: 6, characters: 700}
  pool: 8
  models: {language: google/flan-t5-small, teacher: google/flan-t5-base, device: cpu, four_bit: false}
  settings:
    strategy: {window_characters: 900}
    training:
      rank: 8
      first: {epochs: 1}
      silver: {epochs: 1}
  variants:
    teacher: {models: {language: google/flan-t5-base}}
    mapped: {settings: {training: {first: {rate: 3e-3, epochs: 5, batch: 2}}}}  # a list is one lesson a text, not 23
    multi_task: {trained_with: [symptoms_treatment, radiology]}
    machine_labels: {seeds: [0], grid: {settings.silver.ratio: [0.5, 1]}}
