# conda env create -f environment.yml && conda activate hashedcontext && snakemake --cores all
name: hashedcontext
channels: [conda-forge, nodefaults]
dependencies:
  - python>=3.11,<3.16
  - pip
  - c-compiler
  - nodejs  # `npm pack` fetches the JavaScript corpora at paper scale
  # Snakemake is not on conda-forge.
  - pip:
      - --requirement requirements.lock
      - --editable .
