# snakemake --profile workflow/profiles/gpu STUDY: its testbed "gpu", for one GPU.
cores: all
# In a file, because `--config` on the command line would replace a `config` here.
configfile: workflow/profiles/gpu/testbed.yaml
