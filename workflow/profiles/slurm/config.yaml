# snakemake --profile workflow/profiles/slurm
# Needs the `slurm` extra. Set your partition and account under default-resources.
executor: slurm
jobs: 9
latency-wait: 60
default-resources:
  mem_mb: 4000
  runtime: 240
  # slurm_partition: main
  # slurm_account: mine
set-resources:
  # A timed replicate has a node to itself, so it need not wait for the others.
  _time:
    slurm_extra: "'--exclusive'"
    bench: 1
