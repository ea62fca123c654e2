description: >-
  The comparisons of "Extracting OPQRST in Electronic Health Records using Large Language Models with Reasoning".
  `chartsift evaluate` checks each judge against people's verdicts.
task: opqrst
stage: starter  # worked examples come from the starter data
seeds: [0, 1, 2]  # of the sampling
measures: [judged, bertscore, exact, overlap]
models:
  writer: meta-llama/Llama-2-13b-chat-hf
  judge: Qwen/Qwen2.5-14B-Instruct
  device: cuda
  four_bit: true
settings:
  sampling: {temperature: 1, top_p: 0.95, top_k: 30}
  judges: [bertscore, judged]

variants:
  reasoning:
    description: The six-part prompt, with reasoning steps and a self-check
    settings: {strategy: reasoning}
  baseline:
    description: A simpler prompt
    grid:
      settings.strategy: [prefix, cloze, anticipatory, chain_of_thought, heuristic]
  ablation:
    description: The six-part prompt, less a part
    grid:
      settings.strategy: [no_reasoning, no_self_check]

comparisons:
  prompts:
    baseline: [reasoning]
  ablations:
    reasoning: [ablation]

small:
  sample: {train: 0, validation: 0, test: 3, characters: 500}
  seeds: [0]
  models: {writer: HuggingFaceTB/SmolLM2-135M-Instruct, judge: google/flan-t5-small, device: cpu, four_bit: false}
  settings: {reply_tokens: 100, sampling: {top_k: 1}}  # greedy: small models ramble when sampled
  variants:
    baseline: {models: {writer: google/flan-t5-base}}  # it answers better, but cannot read the longer prompts
