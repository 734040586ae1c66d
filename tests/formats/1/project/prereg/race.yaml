format: 1
question: Does a plan that uses most keys still mean what it meant?
note: Made-up values, for a test.
code: studies/race.py
arms:
  fast:
  slow: {env: {GEAR: 2}}
  shell:
    command: echo '{"cost":3,"winner":"fast"}' >"$PREREG_OUT"
    where: {size: 10}
factors:
  size: [10, 100]
  track: [{name: flat, laps: 2}]
design: {timeout: 1min, memory: 1GB}
corpora: [words]
metrics:
  cost: {kind: measured, unit: s}
  calls: exact
  winner: answer
  finished: binary
  laps: series
hypotheses:
  faster: {claim: Fast is faster., metric: cost, ratio: fast / slow, below: 0.8, pairs: replicates}
  grows:
    claim: Its cost grows tenfold.
    metric: cost
    arm: fast
    where: {size: 100}
    against: {size: 10}
    between: [9, 11]
    published: 10
    pairs: replicates
  fewer: {claim: Fast calls more., metric: calls, difference: fast - slow, above: 0, pairs: none}
  finishes:
    claim: Fast finishes more often than not.
    metric: finished
    arm: fast
    where: {size: 10}
    above: 0.5
    pairs: items
    given: [faster]
guards:
  few: {arm: fast, holds: calls <= size * track.laps}
controls:
  twice: {arm: fast, fault: twice, trips: few, where: {size: 10}}
testbeds:
  hill: {env: {SLOPE: 1}}
scales:
  smoke: {factors: {size: [10]}}
