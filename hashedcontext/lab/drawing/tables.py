"""The tables that every study gets."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterator

from hashedcontext.lab.drawing import units
from hashedcontext.lab.drawing.typeset import Entry, Table, show
from hashedcontext.lab.judging.admissibility import Check
from hashedcontext.lab.judging.findings import Finding
from hashedcontext.lab.judging.verdicts import UNTESTED, Verdict
from hashedcontext.lab.plans.cells import cell_label, level_label
from hashedcontext.lab.plans.plan import Hypothesis, Plan

NOISY_SPREAD = 0.10
SHORTEST_WALL_SECONDS = 0.01
SMALLEST_PEAK_BYTES = 16e6

Totals = dict[tuple[int, str], dict[tuple[int, int], float]]
"""By cell and arm, then by seed and invocation."""


def numeric_metrics(plan: Plan) -> list[str]:
    """The metrics that a table can show as one number a trial."""
    return plan.metrics_of("measured", "exact", "binary")


def totals(finding: Finding, metric: str) -> Totals:
    """Each trial's value: the sum or the mean of its items."""
    found: Totals = defaultdict(dict)
    for outcome in finding.outcomes:
        column = outcome.column(metric)
        if column and not outcome.control and not any(isinstance(value, str) for value in column):
            total = float(finding.plan.metrics[metric].combined(column))
            found[outcome.cell, outcome.arm][outcome.seed, outcome.invocation] = total
    return {key: dict(sorted(values.items())) for key, values in sorted(found.items())}


def metric_label(plan: Plan, name: str) -> str:
    """A metric's name with its unit."""
    unit = plan.metrics[name].unit or ("rate" if plan.metrics[name].kind == "binary" else None)
    return f"{name} ({unit})" if unit else name


def axis_label(plan: Plan, name: str) -> str:
    """A metric that is named after its unit, such as `tokens`, says so once on an axis.

    A table's heading keeps both, since programs pick a CSV's columns by their headings.
    """
    if plan.metrics[name].unit == name:
        return name
    return metric_label(plan, name)


def combination(finding: Finding, name: str) -> str:
    """How a metric's items were combined: `sum`, `mean` or `rate`. Empty if it has no items."""
    metric = finding.plan.metrics[name]
    if not any(name in outcome.items for outcome in finding.outcomes):
        return ""
    return "rate" if metric.kind == "binary" else metric.combine


def column_label(finding: Finding, name: str) -> str:
    """A metric's name, with its unit and how its items were combined."""
    how = combination(finding, name)
    if how in ("", "rate"):
        return metric_label(finding.plan, name)
    return (
        f"{name} ({', '.join(filter(None, [finding.plan.metrics[name].unit, f'{how} of items']))})"
    )


def of_items(finding: Finding, claim: Hypothesis) -> str:
    """What a hypothesis's estimate makes of a trial's items. Empty if there are none."""
    ways = [combination(finding, name) for name in claim.metrics(finding.plan.metrics)]
    if not any(ways):
        return ""
    if claim.pairs_items and ways != ["rate"]:
        return "each paired" if claim.paired else "mean"
    return " / ".join(dict.fromkeys(way or "whole" for way in ways))


def items_note(finding: Finding, claim: Hypothesis) -> str:
    """The same, to follow a verdict."""
    how = of_items(finding, claim)
    return "" if how in ("", "rate", "each paired") else f"{how} of items"


def quantity(claim: Hypothesis) -> str:
    """What a hypothesis estimates."""
    against = f" against {cell_label(claim.against)}" if claim.against else ""
    where = "".join(
        f", {name} = {' or '.join(map(level_label, v))}" for name, v in claim.where.items()
    )
    metric = f"exponent of {claim.metric} in {claim.slope}" if claim.slope else claim.metric
    return f"{metric}: {claim.ratio or claim.difference or claim.arm}{where}{against}"


def bound(claim: Hypothesis) -> str:
    """A hypothesis's bound, in words."""
    low, high = (
        None if value is None else f"{value:,.12g}".replace("-", "−") for value in claim.bounds
    )
    return f"{low} to {high}" if claim.between else f"above {low}" if low else f"below {high}"


def span(verdict: Verdict) -> str:
    """A verdict's interval with its coverage."""
    if verdict.coverage is None:
        return ""
    return f"{show(verdict.low)} to {show(verdict.high)} ({verdict.coverage:.1%})"


def wins(verdict: Verdict) -> str:
    """A verdict's wins out of its pairs."""
    if verdict.pairs is None:
        return ""
    lost = "" if verdict.losses is None else f" ({verdict.losses:,} lost)"
    return f"{verdict.wins:,}/{verdict.pairs:,}{lost}"


def probability(p: float | None) -> str:
    """A p-value to three digits."""
    return "" if p is None else f"{p:.3g}" if p >= 1e-300 else "<1e-300"


def deciding_p(verdict: Verdict) -> str:
    """The corrected p of the test that gave the verdict, or else of the one that came nearer."""
    claimed, opposite = verdict.p_adjusted, verdict.p_opposite
    if claimed is None or opposite is None:
        return probability(claimed)
    if verdict.verdict == "refuted" or opposite < claimed:
        return f"{probability(opposite)} (opposite)"
    return probability(claimed)


def remark(verdict: Verdict) -> str:
    """The reason for a verdict, where its flags do not already give it."""
    reason = None if verdict.reason == UNTESTED else verdict.reason
    return "; ".join(filter(None, [reason, verdict.cell and f"decided at {verdict.cell}"]))


def hypotheses(finding: Finding) -> Table:
    """A row a hypothesis: bound, estimate, interval, p and verdict."""
    rows: list[list[Entry]] = []
    for verdict in finding.verdicts:
        claim = finding.plan.hypotheses[verdict.hypothesis]
        rows.append([
            verdict.hypothesis, bound(claim), claim.published, verdict.estimate,
            span(verdict), wins(verdict), deciding_p(verdict), finding.label(verdict),
            of_items(finding, claim),
        ])  # fmt: skip
    columns = ["Hypothesis", "Bound", "Published", "Estimate", "Interval", "Wins"]
    table = Table([*columns, "p (Holm)", "Verdict", "Items"], rows)
    return table.without_empty("Published", "Items")


def replications(finding: Finding) -> Table:
    """A row for each hypothesis in the original and in each replication. Empty without any."""
    rows: list[list[Entry]] = []
    for verdict in finding.verdicts if finding.replications else ():
        for found, own in [(finding, verdict), *finding.replicated(verdict)]:
            assert found.run
            role = "original" if found is finding else "replication"
            rows.append([
                own.hypothesis, f"{role} {found.run.short}", found.machine, own.estimate,
                span(own), deciding_p(own), found.label(own),
            ])  # fmt: skip
    columns = ["Hypothesis", "Run", "Machine", "Estimate", "Interval", "p (Holm)", "Verdict"]
    return Table(columns, rows)


def summary(finding: Finding) -> Table:
    """A row for each cell and arm, with each metric's typical value."""

    def typical(name: str, trials: dict[tuple[int, int], float] | None) -> float | None:
        middle = statistics.fmean if name in plan.metrics_of("binary") else statistics.median
        return middle(trials.values()) if trials else None

    plan = finding.plan
    found = {name: values for name in numeric_metrics(plan) if (values := totals(finding, name))}
    factors = list(dict.fromkeys(name for grid in plan.factors for name in grid))
    rows: list[list[Entry]] = []
    for index, cell in enumerate(plan.cells):
        levels = [level_label(cell[name]) if name in cell else "" for name in factors]
        for arm in plan.arms:
            trials = {name: values.get((index, arm)) for name, values in found.items()}
            if any(trials.values()):
                rows.append([*levels, arm, *(typical(name, t) for name, t in trials.items())])
    return Table([*factors, "arm", *(column_label(finding, name) for name in found)], rows)


def checks(finding: Finding) -> Table:
    """A row for each guard, control and other check of a run."""

    def rule(check: Check) -> str:
        if check.kind == "guard":
            return finding.plan.guards[check.name].holds
        if check.kind == "failures" and finding.plan.design.failures:
            return f"at most {finding.plan.design.failures.at_most:.3g} of its items fail"
        if check.kind == "control":
            control = finding.plan.controls[check.name]
            return f"fault {control.fault} in {control.arm} must trip {control.trips}"
        return {"exact": "repeats on every invocation", "answer": "agrees between arms"}.get(
            check.kind, ""
        )

    def result(check: Check) -> str:
        if check.failed:
            return f"FAILED {check.failed:,} times: {check.first}"
        if not check.checked:
            return "not run"
        return {"control": "tripped", "guard": "held"}.get(check.kind, "yes")

    rows: list[list[Entry]] = [
        [c.kind, c.name, rule(c), c.checked, result(c)] for c in finding.checks
    ]
    return Table(["Check", "Name", "Rule", "Times checked", "Result"], rows)


def stopped(finding: Finding) -> Table:
    """The trials that crashed or were skipped, a row for each cause."""
    groups = defaultdict(list)
    for outcome in finding.outcomes:
        if outcome.status != "ok":
            groups[outcome.status, outcome.cause].append(outcome)
    rows: list[list[Entry]] = [
        [status, len(trials), trials[0].label(finding.plan.cells), cause]
        for (status, cause), trials in groups.items()
    ]
    return Table(["Status", "Trials", "The first", "Cause"], rows)


def wins_by_seed(finding: Finding) -> Table:
    """Each hypothesis's wins, a column a seed."""
    measured = {outcome.seed for outcome in finding.outcomes}
    seeds = [seed for seed in finding.plan.design.seeds if seed in measured]
    rows = [
        [v.hypothesis, *("{:,}/{:,}".format(*v.wins_by_seed.get(seed, (0, 0))) for seed in seeds)]
        for v in finding.verdicts
        if v.wins_by_seed and finding.plan.hypotheses[v.hypothesis].pairs != "cells"
    ]
    return Table(["Hypothesis", *(f"Seed {seed}" for seed in seeds)], rows)


def items_recur(finding: Finding) -> bool:
    """Whether an item was measured under several seeds."""
    verdicts = (v for v in finding.verdicts if finding.plan.hypotheses[v.hypothesis].pairs_items)
    return any(sum(n for _, n in v.wins_by_seed.values()) > (v.pairs or 0) for v in verdicts)


def noise(finding: Finding) -> Iterator[str]:
    """Warnings about measured metrics, with numbers and a remedy."""
    plan = finding.plan
    for name in plan.metrics_of("measured"):
        for (cell, arm), trials in totals(finding, name).items():
            place = ", ".join(
                filter(None, [f'{name} of arm "{arm}"', cell_label(plan.cells[cell])])
            )
            # Within a seed only: between seeds the work itself may differ.
            by_seed = defaultdict(list)
            for (seed, _), value in trials.items():
                by_seed[seed].append(value)
            variances = [statistics.variance(values) for values in by_seed.values() if values[1:]]
            middle = abs(statistics.median(trials.values()))
            spread = math.sqrt(statistics.fmean(variances)) / middle if variances and middle else 0
            if spread > NOISY_SPREAD:
                unit = plan.metrics[name].unit or units.of_name(name)
                low, high = (units.quantity(end(trials.values()), unit) for end in (min, max))
                yield (
                    f"{place}: invocations of one seed vary by {spread:.0%} of the median "
                    f"({low} to {high}). "
                    "Close other programs, or measure more work in a trial."
                )
            if name == "peak_bytes" and plan.arms[arm].command and middle < SMALLEST_PEAK_BYTES:
                yield (
                    f"{place}: {middle / 1e6:.0f} MB is near the least that can be measured, which is "
                    "the size of the process that starts the command. It may use less."
                )
            if name in ("wall_seconds", "cpu_seconds") and middle < SHORTEST_WALL_SECONDS:
                yield (
                    f"{place}: a trial takes {middle * 1000:.2g} ms, so much of that is start-up "
                    "time. Give it more work, or use trial.time."
                )
