# yaml-language-server: $schema=../docs/plan.schema.json
format: 1
question: What do the modes save on the recorded conversations of real agents?
note: A replay, which cannot measure task success. SmolLM2's tokens; a modelled cache at 0.1 of the price.
code: studies/recorded.py
arms: [append_only, a, b, dedup, archive, archive_default, sliding, hindsight]
corpora: [tokenizer, recordings]
# The modes were tuned on the pilot's third alone. Tests leave it out, and totals count it.
factors: {part: [pilot, held_out]}
env: {RESTORE_EVERY: 25}

metrics:
  turns: exact
  tokens: {kind: exact, unit: tokens}
  peak: {kind: exact, unit: tokens}
  bill: {kind: exact, unit: uncached tokens}
  lookups: {kind: exact, unit: turns}
  rewrites: {kind: exact, unit: turns}
  dearer: {kind: exact, unit: conversations}
  restored: {kind: exact, unit: turns}
  unrestored: {kind: exact, unit: turns}
  # Append-only's prompts, over the turns whose usage was recorded.
  modelled: {kind: exact, unit: tokens}
  usage: {kind: exact, unit: tokens}
  unexplained: {kind: exact, unit: uncached tokens}
  # Append-only's bill as `hashedcontext savings` puts it, with no tokenizer.
  estimated: {kind: exact, unit: uncached tokens}

guards:
  lossless: {arm: [a, b, dedup, archive, archive_default], holds: unrestored == 0}
  prefix: {arm: [b, dedup], holds: rewrites == 0}
  true_to_usage: {arm: append_only, holds: usage / 3 <= modelled <= 2 * usage}

controls:
  corrupted_reference: {arm: dedup, fault: longer_reference, trips: lossless, where: {part: [pilot, scripted]}}
  corrupted_stub: {arm: archive, fault: wrong_digest, trips: lossless, where: {part: pilot}}
  rewritten_history: {arm: b, fault: running_count, trips: prefix, where: {part: [pilot, scripted]}}
  no_system_prompt: {arm: append_only, fault: forget_system_prompt, trips: true_to_usage, where: {part: pilot}}

hypotheses:
  dedup_pooled:
    claim: dedup cuts the pooled bill by over 8%.
    metric: bill
    ratio: dedup / append_only
    below: 0.92
    pairs: none
  dedup_never_dearer:
    claim: No conversation is dearer under dedup.
    metric: dearer
    arm: dedup
    below: 1
    pairs: none
  archive_pooled:
    claim: Where rewriting is allowed, archive cuts the pooled bill by over 32%, look-ups charged.
    metric: bill
    ratio: archive / append_only
    below: 0.68
    pairs: none
  archive_halves:
    claim: It cuts it by half.
    metric: bill
    ratio: archive / append_only
    below: 0.5
    pairs: none
  archive_default_pooled:
    claim: By default, with Claude's thinking left alone, it cuts it by over 15%.
    metric: bill
    ratio: archive_default / append_only
    below: 0.85
    pairs: none
  few_lookups:
    claim: Under archive, fewer than one turn in 80 needs a look-up.
    metric: lookups / turns
    arm: archive
    below: 0.0125
    pairs: none
  near_hindsight:
    claim: Its bill is within 1.15 times that of hindsight with no look-ups.
    metric: bill
    ratio: archive / hindsight
    below: 1.15
    pairs: none
  beats_sliding:
    claim: Its pooled bill is below that of sliding masking.
    metric: bill
    ratio: archive / sliding
    below: 1
    pairs: none
  b_saves_little:
    claim: Mode B cuts the pooled bill by under 2%.
    metric: bill
    ratio: b / append_only
    above: 0.98
    pairs: none
  a_costs_more:
    claim: Mode A raises the pooled bill by over half.
    metric: bill
    ratio: a / append_only
    above: 1.5
    pairs: none
  ahead_of_headroom_pooled:
    claim: dedup's pooled bill is below that of Headroom's lossless setting.
    metric: bill
    ratio: dedup / headroom_lossless
    below: 1
    pairs: none
  ahead_of_distil_pooled:
    claim: It is below that of distil's.
    metric: bill
    ratio: dedup / distil_lossless
    below: 1
    pairs: none
  model_fits_usage:
    claim: Modelled prompts total within 10% of the recorded usage.
    metric: modelled / usage
    arm: append_only
    between: [0.9, 1.1]
    pairs: none

  dedup_each:
    claim: dedup cuts most conversations' bills by over 1%.
    metric: bill
    where: {part: held_out}
    ratio: dedup / append_only
    below: 0.99
    pairs: items
  dedup_beats_b:
    claim: dedup is cheaper than Mode B for most conversations.
    metric: bill
    where: {part: held_out}
    ratio: dedup / b
    below: 1
    pairs: items
  archive_each:
    claim: archive cuts most conversations' bills by over 2%.
    metric: bill
    where: {part: held_out}
    ratio: archive / append_only
    below: 0.98
    pairs: items
  typical_saves_less:
    claim: Most conversations save under 20% with archive, since the pool is mostly the long ones.
    metric: bill
    where: {part: held_out}
    ratio: archive / append_only
    above: 0.8
    pairs: items
  archive_beats_sliding:
    claim: archive is cheaper than sliding masking for most conversations.
    metric: bill
    where: {part: held_out}
    ratio: archive / sliding
    below: 1
    pairs: items
  ahead_of_headroom:
    claim: dedup is cheaper than Headroom's lossless setting for most conversations.
    metric: bill
    where: {part: held_out}
    ratio: dedup / headroom_lossless
    below: 1
    pairs: items
  ahead_of_distil:
    claim: dedup is cheaper than distil's lossless setting for most conversations.
    metric: bill
    where: {part: held_out}
    ratio: dedup / distil_lossless
    below: 1
    pairs: items

scales:
  smoke:
    corpora: [tokenizer, flask]
    factors: {part: scripted}
    env: {RESTORE_EVERY: 5}
  paper: &paper
    arms:
      archive_edits_only:
      archive_any_line:
      no_observations:
      headroom_lossless: {requires: baselines/middleware.sh}
      headroom: {requires: baselines/middleware.sh}
      distil_lossless: {requires: baselines/middleware.sh}
      distil: {requires: baselines/middleware.sh}
    design: {invocations: 1}
    env: {RESTORE_EVERY: 1}
  pilot:
    <<: *paper
    factors: {part: pilot}
