# yaml-language-server: $schema=../docs/plan.schema.json
format: 1
question: Does a real model answer as well from each mode's prompt as from the whole history?
note: Measured on a CPU, with vLLM and SmolLM2-135M, by forced choice, on 24 miniature cases. No GPU was measured.
code: studies/live_accuracy.py
on_request: true
requires: baselines/vllm_cpu.sh
# `blind` is append-only with the answers removed.
arms: [append_only, blind, a, b5, b10, dedup, archive]
corpora: [tokenizer, flask]
# For fetching the model.
env: [HF_HOME, HF_ENDPOINT, HF_TOKEN, HF_HUB_OFFLINE, HF_HUB_DISABLE_XET, HF_HUB_ETAG_TIMEOUT, HTTPS_PROXY]
# Each case is asked once.
design: {invocations: 1, timeout: 2h}

# `cases` is for each seed, and `tokens` is the size of the edited file.
factors:
  engine:
    - name: cpu
      model: HuggingFaceTB/SmolLM2-135M-Instruct
      revision: 12fd25f77366fa6b3b4b768ec3050bf629380bac
      template: chatml
      # Without AVX-512, bfloat16 is four times slower.
      flags: --dtype float32 --enforce-eager --max-model-len 8192
  cases: 8
  tokens: 200
  asking: choice
  at_once: 1

metrics:
  chain: binary
  needle: binary
  reference: binary
  prompt: {kind: exact, unit: tokens}
  lookups: exact
  truncated: {kind: exact, unit: replies}
  shown: {kind: exact, unit: answers}
  shortened: {kind: exact, unit: reads}
  in_the_copy: exact
  # Being measured, it also keeps two replicates from starting their engines at once.
  wall_seconds: {kind: measured, unit: s}

guards:
  answers_are_there: {arm: [append_only, a, b5, b10, dedup, archive], holds: shown == 3}
  blind_has_none: {arm: blind, holds: shown == 0}
  modes_shorten: {arm: [a, b5, b10, dedup, archive], holds: shortened >= 9}
  answer_is_behind_a_marker: {arm: [dedup, archive], holds: in_the_copy == 0}
controls:
  answers_removed: {arm: dedup, fault: swap_answers, trips: answers_are_there}
  answers_left_in: {arm: blind, fault: swap_answers, trips: blind_has_none}
  mode_bypassed: {arm: b10, fault: bypass, trips: modes_shorten}
  copy_sent_whole: {arm: dedup, fault: bypass, trips: answer_is_behind_a_marker}

hypotheses:
  chain_beats_chance:
    claim: On the diff-chain question, append-only beats a guess among 4.
    metric: chain
    arm: append_only
    above: 0.25
    pairs: items
  chain_needs_the_prompt:
    claim: On the diff-chain question, append-only beats the same prompt without the answer.
    metric: chain
    difference: append_only - blind
    above: 0
    pairs: items
  chain_a:
    claim: On the diff-chain question, Mode A is less than 5 points behind append-only.
    metric: chain
    difference: a - append_only
    above: -0.05
    pairs: items
    given: [chain_beats_chance, chain_needs_the_prompt]
  chain_b5:
    claim: On the diff-chain question, Mode B with 5 diffs is less than 5 points behind append-only.
    metric: chain
    difference: b5 - append_only
    above: -0.05
    pairs: items
    given: [chain_beats_chance, chain_needs_the_prompt]
  chain_b10:
    claim: On the diff-chain question, Mode B with 10 diffs is less than 5 points behind append-only.
    metric: chain
    difference: b10 - append_only
    above: -0.05
    pairs: items
    given: [chain_beats_chance, chain_needs_the_prompt]
  chain_dedup:
    claim: On the diff-chain question, dedup is less than 5 points behind append-only.
    metric: chain
    difference: dedup - append_only
    above: -0.05
    pairs: items
    given: [chain_beats_chance, chain_needs_the_prompt]
  chain_archive:
    claim: On the diff-chain question, archive is less than 5 points behind append-only.
    metric: chain
    difference: archive - append_only
    above: -0.05
    pairs: items
    given: [chain_beats_chance, chain_needs_the_prompt]
  needle_beats_chance:
    claim: On the needle question, append-only beats a guess among 4.
    metric: needle
    arm: append_only
    above: 0.25
    pairs: items
  needle_needs_the_prompt:
    claim: On the needle question, append-only beats the same prompt without the answer.
    metric: needle
    difference: append_only - blind
    above: 0
    pairs: items
  needle_b5:
    claim: On the needle question, Mode B with 5 diffs is less than 5 points behind append-only.
    metric: needle
    difference: b5 - append_only
    above: -0.05
    pairs: items
    given: [needle_beats_chance, needle_needs_the_prompt]
  needle_b10:
    claim: On the needle question, Mode B with 10 diffs is less than 5 points behind append-only.
    metric: needle
    difference: b10 - append_only
    above: -0.05
    pairs: items
    given: [needle_beats_chance, needle_needs_the_prompt]
  needle_dedup:
    claim: On the needle question, dedup is less than 5 points behind append-only.
    metric: needle
    difference: dedup - append_only
    above: -0.05
    pairs: items
    given: [needle_beats_chance, needle_needs_the_prompt]
  needle_archive:
    claim: On the needle question, archive is less than 5 points behind append-only.
    metric: needle
    difference: archive - append_only
    above: -0.05
    pairs: items
    given: [needle_beats_chance, needle_needs_the_prompt]
  needle_a_loses:
    claim: On the needle question, Mode A, which shows no earlier version, is behind append-only.
    metric: needle
    difference: a - append_only
    below: 0
    pairs: items
    given: [needle_beats_chance, needle_needs_the_prompt]
  reference_beats_chance:
    claim: On the reference question, append-only beats a guess among 2.
    metric: reference
    arm: append_only
    above: 0.5
    pairs: items
  reference_needs_the_prompt:
    claim: On the reference question, append-only beats the same prompt without the answer.
    metric: reference
    difference: append_only - blind
    above: 0
    pairs: items
  reference_dedup:
    claim: On the reference question, dedup is less than 5 points behind append-only.
    metric: reference
    difference: dedup - append_only
    above: -0.05
    pairs: items
    given: [reference_beats_chance, reference_needs_the_prompt]
  reference_archive:
    claim: On the reference question, archive is less than 5 points behind append-only.
    metric: reference
    difference: archive - append_only
    above: -0.05
    pairs: items
    given: [reference_beats_chance, reference_needs_the_prompt]

testbeds:
  gpu: &gpu
    note: Measured on one GPU, with vLLM and Qwen2.5-Coder-7B.
    requires: baselines/vllm_gpu.sh
    factors: &full
      engine:
        - &qwen
          name: gpu
          gpus: 1
          model: Qwen/Qwen2.5-Coder-7B-Instruct
          revision: c03e6d358207e414f1eca0bb1891e29f1db0e242
          flags: --dtype bfloat16 --max-model-len 32768
      cases: 200
      tokens: 800
      asking: words
      at_once: 4
  gpus:
    <<: *gpu
    note: Measured on several GPUs, with vLLM and Qwen2.5-Coder-7B.
    factors: {<<: *full, engine: [{<<: *qwen, name: gpus, gpus: 2}]}
  server:
    note: Measured on a server that was already running. The provenance names it.
    requires:
    env: [LIVE_API_KEY, HTTPS_PROXY, NO_PROXY]
    factors: {<<: *full, engine: [{name: server}]}

scales:
  smoke:
    factors: {cases: 1}
  paper: {on_request: false}
  pilot:
    factors: {cases: 3}
    design: {seeds: [1000]}
