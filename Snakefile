# snakemake --cores N                       measure every study in prereg/, record, draw
# snakemake --cores N STUDY                 one study
# snakemake --cores N figures               redraw from the logbook
# snakemake --cores N --config scale=smoke  or standard (the default), or paper; also pilot=true
from hashedcontext.lab import RULES


module prereg:
    snakefile:
        RULES
    config:
        config


use rule * from prereg
