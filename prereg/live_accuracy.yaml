# yaml-language-server: $schema=../docs/plan.schema.json
format: 1
question: Does a real model answer as well from each mode's prompt as from the whole history?
note: Measured on a CPU, with vLLM and SmolLM2-1.7B, on short histories. Each answer was begun for the model. No GPU was measured.
code: studies/live_accuracy.py
on_request: true
requires: baselines/vllm_cpu.sh
# `blind` is append-only with the answers removed. The testbeds add the other modes: on a short
# history `archive` sends what `fold` sends, and Modes A and B use neither notation.
arms: [append_only, blind, dedup, fold]
corpora: [tokenizer, flask]
# For fetching the model.
env: [HF_HOME, HF_ENDPOINT, HF_TOKEN, HF_HUB_OFFLINE, HF_HUB_DISABLE_XET, HF_HUB_ETAG_TIMEOUT, HTTPS_PROXY]
# Each case is asked once. There are many seeds so that a run which is stopped loses little.
design:
  seeds: [42, 43, 44, 45, 46, 47, 48, 49, 50, 51]
  invocations: 1
  timeout: 2h

# `cases` is for each seed, and `tokens` is the size of main.py. In a quiz, `each` is the number of
# questions of each kind in a case, and `to_shorten` is the number of reads that a mode must shorten.
factors:
  engine:
    - name: cpu
      model: HuggingFaceTB/SmolLM2-1.7B-Instruct
      revision: 31b70e2e869a7173562077fd711b654946d38674
      template: chatml
      # Without AVX-512, bfloat16 is four times slower.
      flags: --dtype float32 --enforce-eager --max-model-len 2048 --num-gpu-blocks-override 768
  quiz: [&short {name: short, each: 2, to_shorten: 1}]
  cases: 8
  tokens: 200
  asking: begun
  at_once: 32

metrics:
  reread: binary
  number: binary
  # The same answer as for `number`, counted as right if it is off by one line at most.
  near: binary
  line: binary
  edit: binary
  chain: binary
  needle: binary
  reference: binary
  prompt: {kind: exact, unit: tokens}
  lookups: exact
  truncated: {kind: exact, unit: replies}
  shown: {kind: exact, unit: answers}
  shortened: {kind: exact, unit: reads}
  in_the_copy: exact
  references_missing: exact
  legends_missing: exact
  numbers_left: exact
  # Being measured, it also keeps two replicates from starting their engines at once.
  wall_seconds: {kind: measured, unit: s}

guards:
  answers_are_there: {arm: [append_only, dedup, fold], holds: shown == 3}
  blind_has_none: {arm: blind, holds: shown == 0}
  modes_shorten: {arm: [dedup, fold], holds: shortened >= quiz.to_shorten}
  reread_is_a_reference: {arm: [dedup, fold], holds: references_missing == 0}
  answer_is_behind_a_marker: {arm: [dedup, fold], holds: in_the_copy == 0}
  numbers_are_thinned: {arm: fold, holds: legends_missing == 0}
  asked_lines_have_no_number: {arm: fold, holds: numbers_left == 0}
controls:
  answers_removed: {arm: dedup, fault: swap_answers, trips: answers_are_there}
  answers_left_in: {arm: blind, fault: swap_answers, trips: blind_has_none}
  mode_bypassed: {arm: fold, fault: bypass, trips: modes_shorten}
  copy_sent_whole: {arm: dedup, fault: bypass, trips: answer_is_behind_a_marker}
  no_reference: {arm: dedup, fault: bypass, trips: reread_is_a_reference, where: {quiz: short}}
  answer_quoted: {arm: dedup, fault: expose_answers, trips: answer_is_behind_a_marker, where: {quiz: short}}
  every_line_numbered: {arm: fold, fault: bypass, trips: numbers_are_thinned, where: {quiz: short}}
  numbered_line_asked: {arm: fold, fault: expose_answers, trips: asked_lines_have_no_number, where: {quiz: short}}

hypotheses:
  reread_needs_the_prompt:
    claim: Asked for the exact text of two lines of a file that was read again, the model is over 20 points more accurate with the whole history than with the files emptied.
    metric: reread
    where: {quiz: short}
    difference: append_only - blind
    above: 0.2
    pairs: clusters
  reread_dedup:
    claim: Asked for the exact text of two lines of a file that was read again, the model is less than 10 points less accurate when dedup sends those lines as a reference than with the whole history.
    metric: reread
    where: {quiz: short}
    difference: dedup - append_only
    above: -0.1
    pairs: clusters
    given: [reread_needs_the_prompt]
  reread_fold:
    claim: Asked for the exact text of two lines of a file that was read again, the model is less than 10 points less accurate when fold sends those lines as a reference than with the whole history.
    metric: reread
    where: {quiz: short}
    difference: fold - append_only
    above: -0.1
    pairs: clusters
    given: [reread_needs_the_prompt]
  number_needs_the_prompt:
    claim: Asked for the number of a line of code, the model is over 20 points more accurate with the whole history than with the files emptied.
    metric: number
    where: {quiz: short}
    difference: append_only - blind
    above: 0.2
    pairs: clusters
  number_fold:
    claim: Asked for the number of a line of code, the model is less than 10 points less accurate when fold leaves out the line numbers than with the whole history.
    metric: number
    where: {quiz: short}
    difference: fold - append_only
    above: -0.1
    pairs: clusters
    given: [number_needs_the_prompt]
  near_needs_the_prompt:
    claim: Asked for the number of a line of code, and allowed to be off by one, the model is over 20 points more accurate with the whole history than with the files emptied.
    metric: near
    where: {quiz: short}
    difference: append_only - blind
    above: 0.2
    pairs: clusters
  near_fold:
    claim: Asked for the number of a line of code, and allowed to be off by one, the model is less than 10 points less accurate when fold leaves out the line numbers than with the whole history.
    metric: near
    where: {quiz: short}
    difference: fold - append_only
    above: -0.1
    pairs: clusters
    given: [near_needs_the_prompt]
  # The model is weak at line numbers, so the pilots set a lower bound here than for the other questions.
  line_needs_the_prompt:
    claim: Asked which line of a file has a given number, the model is over 10 points more accurate with the whole history than with the files emptied.
    metric: line
    where: {quiz: short}
    difference: append_only - blind
    above: 0.1
    pairs: clusters
  line_fold:
    claim: Asked which line of a file has a given number, the model is less than 10 points less accurate when fold leaves out the line numbers than with the whole history.
    metric: line
    where: {quiz: short}
    difference: fold - append_only
    above: -0.1
    pairs: clusters
    given: [line_needs_the_prompt]
  edit_needs_the_prompt:
    claim: Asked for the exact text of two lines of code, as an edit needs it, the model is over 20 points more accurate with the whole history than with the files emptied.
    metric: edit
    where: {quiz: short}
    difference: append_only - blind
    above: 0.2
    pairs: clusters
  edit_fold:
    claim: Asked for the exact text of two lines of code, as an edit needs it, the model is less than 10 points less accurate when fold leaves out the line numbers than with the whole history.
    metric: edit
    where: {quiz: short}
    difference: fold - append_only
    above: -0.1
    pairs: clusters
    given: [edit_needs_the_prompt]
  # The tags quiz is too long for this model on a CPU, so only the testbeds run these.
  chain_beats_chance:
    claim: Asked what a line of a file is after ten edits, the model with the whole history beats a guess among 4.
    metric: chain
    where: {quiz: tags}
    arm: append_only
    above: 0.25
    pairs: items
  chain_needs_the_prompt:
    claim: Asked what a line of a file is after ten edits, the model is more accurate with the whole history than with the answer removed from it.
    metric: chain
    where: {quiz: tags}
    difference: append_only - blind
    above: 0
    pairs: items
  chain_a:
    claim: Asked what a line of a file is after ten edits, the model is less than 5 points less accurate with Mode A than with the whole history.
    metric: chain
    where: {quiz: tags}
    difference: a - append_only
    above: -0.05
    pairs: items
    given: [chain_beats_chance, chain_needs_the_prompt]
  chain_b5:
    claim: Asked what a line of a file is after ten edits, the model is less than 5 points less accurate with Mode B with 5 diffs than with the whole history.
    metric: chain
    where: {quiz: tags}
    difference: b5 - append_only
    above: -0.05
    pairs: items
    given: [chain_beats_chance, chain_needs_the_prompt]
  chain_b10:
    claim: Asked what a line of a file is after ten edits, the model is less than 5 points less accurate with Mode B with 10 diffs than with the whole history.
    metric: chain
    where: {quiz: tags}
    difference: b10 - append_only
    above: -0.05
    pairs: items
    given: [chain_beats_chance, chain_needs_the_prompt]
  chain_dedup:
    claim: Asked what a line of a file is after ten edits, the model is less than 5 points less accurate with dedup than with the whole history.
    metric: chain
    where: {quiz: tags}
    difference: dedup - append_only
    above: -0.05
    pairs: items
    given: [chain_beats_chance, chain_needs_the_prompt]
  chain_fold:
    claim: Asked what a line of a file is after ten edits, the model is less than 5 points less accurate with fold than with the whole history.
    metric: chain
    where: {quiz: tags}
    difference: fold - append_only
    above: -0.05
    pairs: items
    given: [chain_beats_chance, chain_needs_the_prompt]
  chain_archive:
    claim: Asked what a line of a file is after ten edits, the model is less than 5 points less accurate with archive than with the whole history.
    metric: chain
    where: {quiz: tags}
    difference: archive - append_only
    above: -0.05
    pairs: items
    given: [chain_beats_chance, chain_needs_the_prompt]
  needle_beats_chance:
    claim: Asked which line of a file changed between its last two reads, the model with the whole history beats a guess among 4.
    metric: needle
    where: {quiz: tags}
    arm: append_only
    above: 0.25
    pairs: items
  needle_needs_the_prompt:
    claim: Asked which line of a file changed between its last two reads, the model is more accurate with the whole history than with the answer removed from it.
    metric: needle
    where: {quiz: tags}
    difference: append_only - blind
    above: 0
    pairs: items
  needle_b5:
    claim: Asked which line of a file changed between its last two reads, the model is less than 5 points less accurate with Mode B with 5 diffs than with the whole history.
    metric: needle
    where: {quiz: tags}
    difference: b5 - append_only
    above: -0.05
    pairs: items
    given: [needle_beats_chance, needle_needs_the_prompt]
  needle_b10:
    claim: Asked which line of a file changed between its last two reads, the model is less than 5 points less accurate with Mode B with 10 diffs than with the whole history.
    metric: needle
    where: {quiz: tags}
    difference: b10 - append_only
    above: -0.05
    pairs: items
    given: [needle_beats_chance, needle_needs_the_prompt]
  needle_dedup:
    claim: Asked which line of a file changed between its last two reads, the model is less than 5 points less accurate with dedup than with the whole history.
    metric: needle
    where: {quiz: tags}
    difference: dedup - append_only
    above: -0.05
    pairs: items
    given: [needle_beats_chance, needle_needs_the_prompt]
  needle_fold:
    claim: Asked which line of a file changed between its last two reads, the model is less than 5 points less accurate with fold than with the whole history.
    metric: needle
    where: {quiz: tags}
    difference: fold - append_only
    above: -0.05
    pairs: items
    given: [needle_beats_chance, needle_needs_the_prompt]
  needle_archive:
    claim: Asked which line of a file changed between its last two reads, the model is less than 5 points less accurate with archive than with the whole history.
    metric: needle
    where: {quiz: tags}
    difference: archive - append_only
    above: -0.05
    pairs: items
    given: [needle_beats_chance, needle_needs_the_prompt]
  needle_a_loses:
    claim: Asked which line of a file changed between its last two reads, the model is less accurate with Mode A, which shows no earlier version, than with the whole history.
    metric: needle
    where: {quiz: tags}
    difference: a - append_only
    below: 0
    pairs: items
    given: [needle_beats_chance, needle_needs_the_prompt]
  reference_beats_chance:
    claim: Asked for a line of a file that is a copy of an earlier one, the model with the whole history beats a guess among 2.
    metric: reference
    where: {quiz: tags}
    arm: append_only
    above: 0.5
    pairs: items
  reference_needs_the_prompt:
    claim: Asked for a line of a file that is a copy of an earlier one, the model is more accurate with the whole history than with the answer removed from it.
    metric: reference
    where: {quiz: tags}
    difference: append_only - blind
    above: 0
    pairs: items
  reference_dedup:
    claim: Asked for a line of a file that is a copy of an earlier one, the model is less than 5 points less accurate with dedup than with the whole history.
    metric: reference
    where: {quiz: tags}
    difference: dedup - append_only
    above: -0.05
    pairs: items
    given: [reference_beats_chance, reference_needs_the_prompt]
  reference_fold:
    claim: Asked for a line of a file that is a copy of an earlier one, the model is less than 5 points less accurate with fold than with the whole history.
    metric: reference
    where: {quiz: tags}
    difference: fold - append_only
    above: -0.05
    pairs: items
    given: [reference_beats_chance, reference_needs_the_prompt]
  reference_archive:
    claim: Asked for a line of a file that is a copy of an earlier one, the model is less than 5 points less accurate with archive than with the whole history.
    metric: reference
    where: {quiz: tags}
    difference: archive - append_only
    above: -0.05
    pairs: items
    given: [reference_beats_chance, reference_needs_the_prompt]
testbeds:
  # The tags quiz on a CPU, with a model that is small enough for it.
  tiny:
    note: Measured on a CPU, with vLLM and SmolLM2-135M, by forced choice, on 24 miniature cases. No GPU was measured.
    arms: &all_arms
      append_only:
      blind:
      a: {where: {quiz: tags}}
      b5: {where: {quiz: tags}}
      b10: {where: {quiz: tags}}
      dedup:
      fold:
      archive: {where: {quiz: tags}}
    design: &three_seeds {seeds: [42, 43, 44]}
    guards: &all_guards
      answers_are_there: {arm: [append_only, a, b5, b10, dedup, fold, archive]}
      modes_shorten: {arm: [a, b5, b10, dedup, fold, archive]}
      answer_is_behind_a_marker: {arm: [dedup, fold, archive]}
    factors:
      engine:
        - name: cpu
          model: HuggingFaceTB/SmolLM2-135M-Instruct
          revision: 12fd25f77366fa6b3b4b768ec3050bf629380bac
          template: chatml
          flags: --dtype float32 --enforce-eager --max-model-len 8192
      quiz: [&tags {name: tags, to_shorten: 9}]
      cases: 8
      at_once: 1
  gpu: &gpu
    note: Measured on one GPU, with vLLM and Qwen2.5-Coder-7B.
    requires: baselines/vllm_gpu.sh
    arms: *all_arms
    design: *three_seeds
    guards: *all_guards
    factors: &full
      engine:
        - &qwen
          name: gpu
          gpus: 1
          model: Qwen/Qwen2.5-Coder-7B-Instruct
          revision: c03e6d358207e414f1eca0bb1891e29f1db0e242
          flags: --dtype bfloat16 --max-model-len 32768
      quiz: [*short, *tags]
      cases: 200
      tokens: 800
      asking: words
      at_once: 4
  gpus:
    <<: *gpu
    note: Measured on several GPUs, with vLLM and Qwen2.5-Coder-7B.
    factors: {<<: *full, engine: [{<<: *qwen, name: gpus, gpus: 2}]}
  server:
    <<: *gpu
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
