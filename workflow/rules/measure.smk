# One job a replicate. It has no input: all that it depends on is in its path.
# A crashed trial is data, so the job succeeds.
rule _count:
    output:
        STUDY + "/{attempt}/counted/{replicate}.json",
    resources:
        bench=1,
    message:
        "{wildcards.study}: replicate {wildcards.replicate}"
    shell:
        JOB + " measure {wildcards.study:q} {output:q}"


rule _time:
    output:
        STUDY + "/{attempt}/timed/{replicate}.json",
    resources:
        bench=100,
    message:
        "{wildcards.study}: replicate {wildcards.replicate}, alone"
    shell:
        JOB + " measure {wildcards.study:q} {output:q}"
