# Which inputs are present decides the path of the results, so that `not run` is tried again.
checkpoint _prepare:
    output:
        STUDY + "/inputs.json",
    localrule: True
    resources:
        bench=1,
    message:
        "{wildcards.study}: preparing its inputs"
    shell:
        JOB + " prepare {wildcards.study:q} {output:q}"
