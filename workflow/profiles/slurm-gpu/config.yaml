# snakemake --profile workflow/profiles/slurm-gpu STUDY: its testbed "gpu", on a cluster's GPU nodes.
# Needs the `slurm` extra. Set your partition and account under default-resources.
executor: slurm
jobs: 9
latency-wait: 60
configfile: workflow/profiles/gpu/testbed.yaml
default-resources:
  mem_mb: 64000
  runtime: 240
  # slurm_partition: gpu
  # slurm_account: mine
set-resources:
  _count:
    gpu: 1
  _time:
    gpu: 1
    cpus_per_task: 8
    slurm_extra: "'--exclusive'"
    bench: 1
