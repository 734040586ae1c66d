# snakemake --profile workflow/profiles/gpus STUDY: its testbed "gpus", for several GPUs.
cores: all
# In a file, because `--config` on the command line would replace a `config` here.
configfile: workflow/profiles/gpus/testbed.yaml
