# The targets declare no output. If they did, asking for figures would measure, and a non-zero
# exit would delete the report that explains it.
for target, studies in pipeline.targets.items():

    rule:
        name:
            target
        input:
            pipeline.listings(studies),
            lambda _, studies=studies: pipeline.receipts(checkpoints._prepare, studies),
        params:
            words=[target, *studies],
        localrule: True
        resources:
            bench=1,
        message:
            f"{target}: drawn with the others" if target in pipeline.idle else "Drawing"
        shell:
            "true" if target in pipeline.idle else JOB + " conclude {params.words:q}"


rule figures:
    localrule: True
    resources:
        bench=1,
    message:
        "Drawing"
    shell:
        JOB + " redraw"
