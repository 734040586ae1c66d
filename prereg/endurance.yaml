# yaml-language-server: $schema=../docs/plan.schema.json
format: 1
question: Does the gateway hold up under 500 streams, a 30 MB request, and 100,000 requests?
note: Measured on a CPU, on loopback, in mode archive with one worker.
code: studies/endurance.py
arms: [gateway]
corpora: [sympy]
factors: {streams: 20, megabytes: 0}
# A soak takes minutes, so each seed runs once. The claims are about the mean of the three.
design: {invocations: 1}

metrics:
  runs: exact
  failed: exact
  largest: {kind: exact, unit: B}
  memory: {kind: measured, unit: B}
  stall: {kind: measured, unit: s}
  growth: measured
  memory_over_time: {kind: series, unit: B}
guards:
  none_broken: {holds: failed == 0}
controls:
  killed: {arm: gateway, fault: kill, trips: none_broken, where: {streams: 20, megabytes: 0}}

hypotheses:
  many_streams:
    claim: 500 streams at once fit in 300 MB, in the mean of the seeds.
    metric: memory / runs
    where: {streams: 500}
    arm: gateway
    below: 300_000_000
    pairs: none
  no_long_stall:
    claim: The longest that a 30 MB request delays another stream's event is under 0.15 s, in the mean of the seeds.
    metric: stall / runs
    where: {megabytes: 30}
    arm: gateway
    below: 0.15
    pairs: none
  flat_memory:
    claim: Memory in the last quarter of 100,000 requests is within 5% of the third's, in the mean of the seeds.
    metric: growth / runs
    where: {requests: 100_000}
    arm: gateway
    below: 1.05
    pairs: none

scales:
  paper: &paper
    factors:
      - {streams: [20, 500], megabytes: 0}
      - {streams: 20, megabytes: 30}
      - {requests: 100_000}
  pilot:
    <<: *paper
    design: {seeds: [1000]}
