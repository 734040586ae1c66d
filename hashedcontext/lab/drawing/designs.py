"""The figures and tables that only some designs have: named pairs, groups, slopes, looks and failures."""

import math
import statistics
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from hashedcontext.lab.drawing import tables
from hashedcontext.lab.drawing.palette import Looks
from hashedcontext.lab.drawing.panels import MAX_POINTS, Drawn, scale, thinned
from hashedcontext.lab.drawing.style import plain, rounded
from hashedcontext.lab.drawing.typeset import Entry, Table, show
from hashedcontext.lab.judging.evidence import real
from hashedcontext.lab.judging.findings import Finding
from hashedcontext.lab.judging.pairs import Sample
from hashedcontext.lab.judging.verdicts import Verdict
from hashedcontext.lab.plans.cells import cell_label
from hashedcontext.lab.plans.plan import Hypothesis

WIDTH = 4.8
MAX_ROWS = 40
MAX_CURVES = 100
BOUND: dict[str, Any] = {"color": "#444444", "linestyle": "--", "linewidth": 0.9}


def figures(finding: Finding, looks: Looks) -> Drawn:
    """One for each hypothesis that has such a design, and one for the looks."""
    for verdict in finding.verdicts:
        claim, sample, name = (
            finding.plan.hypotheses[verdict.hypothesis],
            verdict.sample,
            verdict.hypothesis,
        )
        if sample is None or verdict.estimate is None:
            continue
        where = f" At {verdict.cell}." if verdict.cell else ""
        if sample.curves:
            caption = (
                "Thin lines are pairs. The black line has the estimated slope, and a dashed line "
                "has the slope of a bound."
            )
            yield f"slope-{name}", _slope(finding, claim, verdict, sample, looks), caption + where
        elif sample.others is not None:
            caption = "A dot is a member of a group, and a bar is the mean that was tested."
            yield f"groups-{name}", _groups(finding, claim, sample, looks), caption + where
        if verdict.named_values:
            caption = (
                f"Each of the {claim.pairs}, against the bound (dashed) and the estimate (solid)."
            )
            if len(verdict.named_values) > MAX_ROWS:
                caption += f" {MAX_ROWS} are shown, evenly spaced by rank. The table has them all."
            yield f"pairs-{name}", _named_pairs(claim, verdict, looks), caption
    if any(verdict.by_look for verdict in finding.verdicts):
        caption = (
            "The smaller of each claim's corrected p-values at each look. A claim is decided "
            "when it falls below the line."
        )
        yield "looks", _looks(finding), caption


def extra_tables(finding: Finding) -> Iterator[tuple[str, Table, str]]:
    """Name, table and caption."""
    rows: list[list[Entry]]
    for verdict in finding.verdicts:
        claim, sample, name = (
            finding.plan.hypotheses[verdict.hypothesis],
            verdict.sample,
            verdict.hypothesis,
        )
        if sample and verdict.named_values:
            sizes: Sequence[int | None] = sample.sizes or [None] * len(verdict.named_values)
            rows = [
                [pair, n, value]
                for (pair, value), n in zip(verdict.named_values, sizes, strict=True)
            ]
            table = Table([claim.pairs[:-1].capitalize(), "Items", "Value"], rows)
            yield f"pairs-{name}", table.without_empty("Items"), f"{tables.quantity(claim)}."
        elif sample and sample.others is not None:
            groups = zip(_sides(finding, claim), (sample.values, sample.others), strict=True)
            rows = [
                [side, len(group), _mean(claim, list(map(real, group)))] for side, group in groups
            ]
            mean = "Geometric mean" if claim.is_ratio else "Mean"
            yield (
                f"groups-{name}",
                Table(["Group", "Size", mean], rows),
                f"{claim.metric}, by group.",
            )
    rows = [
        [
            v.hypothesis,
            seeds,
            float(look.p),
            float(look.p_adjusted),
            float(look.p_opposite),
            look.verdict,
        ]
        for v in finding.verdicts
        for seeds, look in v.by_look.items()
    ]
    columns = ["Hypothesis", "Seeds", "p", "p (corrected)", "p (opposite)", "Outcome"]
    yield (
        "looks",
        Table(columns, rows),
        "The result at each look, corrected for the number of hypotheses and of planned looks.",
    )
    rows = [[a.arm, a.items, a.retried, a.failed, a.commonest_error] for a in finding.failed_items]
    columns = ["Arm", "Items", "Retried", "Failed", "Commonest error"]
    yield "failures", Table(columns, rows), "Items that failed, over all of an arm's trials."


def _slope(
    finding: Finding, claim: Hypothesis, verdict: Verdict, sample: Sample, looks: Looks
) -> Figure:
    figure = Figure((WIDTH, 3.4))
    axes, look = figure.add_subplot(), looks[str(claim.arm)]
    curves = sample.curves[:: math.ceil(len(sample.curves) / MAX_CURVES)]
    for curve in curves:
        points = [(size, rounded(value)) for size, value in curve]
        axes.plot(*zip(*points, strict=True), linewidth=0.5, markersize=3, alpha=0.5, **look)
    sizes, values = zip(*(point for curve in curves for point in curve), strict=True)
    centre, ends = (
        [statistics.geometric_mean(side) for side in (sizes, values)],
        [min(sizes), max(sizes)],
    )

    def line(slope: float) -> list[float]:
        return [rounded(centre[1] * (size / centre[0]) ** slope) for size in ends]

    axes.plot(
        ends, line(verdict.estimate or 0), color="black", label=f"slope {show(verdict.estimate)}"
    )
    for bound in (bound for bound in claim.bounds if bound is not None):
        axes.plot(ends, line(bound), label=f"bound {show(bound)}", **BOUND)
    scale(axes, "x", sizes, logarithmic=True)
    scale(axes, "y", values, logarithmic=True)
    axes.set(xlabel=plain(str(claim.slope)), ylabel=plain(_metric_label(finding, claim), 45))
    where = f" at {verdict.cell}" if verdict.cell else ""
    axes.set_title(plain(f"{verdict.hypothesis}: {claim.arm}{where}", 70))
    axes.legend()
    return figure


def _groups(finding: Finding, claim: Hypothesis, sample: Sample, looks: Looks) -> Figure:
    figure = Figure((WIDTH, 1.7))
    axes, arms = figure.add_subplot(), claim.arms(looks)
    groups = [list(map(real, group)) for group in (sample.values, sample.others or [])]
    for row, (group, arm) in enumerate(zip(groups, (arms[0], arms[-1]), strict=True)):
        dots = thinned(group, MAX_POINTS // 2)
        heights = np.round([row + 0.4 * (n * 0.618034 % 1 - 0.5) for n in range(len(dots))], 3)
        axes.plot(dots, heights, linestyle="", markersize=4, alpha=0.7, **looks[arm])
        axes.plot([rounded(_mean(claim, group))] * 2, [row - 0.35, row + 0.35], color="black")
    scale(axes, "x", [*groups[0], *groups[1]])
    axes.set_yticks([0, 1], [plain(side, 30) for side in _sides(finding, claim)])
    axes.set(ylim=(1.5, -0.5), xlabel=plain(_metric_label(finding, claim), 60))
    return figure


def _named_pairs(claim: Hypothesis, verdict: Verdict, looks: Looks) -> Figure:
    pairs = verdict.named_values
    if verdict.sample and verdict.sample.sizes:
        sized = zip(pairs, verdict.sample.sizes, strict=True)
        pairs = [(f"{name[:50]} (n = {size:,})", value) for (name, value), size in sized]
    pairs = sorted((pair for pair in pairs if math.isfinite(pair[1])), key=lambda pair: pair[1])
    if len(pairs) > MAX_ROWS:
        pairs = [pairs[rank * (len(pairs) - 1) // (MAX_ROWS - 1)] for rank in range(MAX_ROWS)]
    figure = Figure((WIDTH + 1, 1.1 + 0.19 * len(pairs)))
    axes, values = figure.add_subplot(), [rounded(value) for _, value in pairs]
    axes.plot(
        values, range(len(pairs)), linestyle="", markersize=4.5, **looks[claim.arms(looks)[0]]
    )
    bounds = [bound for bound in claim.bounds if bound is not None]
    for bound in bounds:
        axes.axvline(bound, **BOUND)
    axes.axvline(rounded(verdict.estimate or 0), color="black", linewidth=0.9)
    scale(axes, "x", [*values, *bounds])
    axes.set_yticks(range(len(pairs)), [plain(name[:60]) for name, _ in pairs], size=8)
    axes.set(ylim=(-0.6, len(pairs) - 0.4), xlabel=plain(tables.quantity(claim), 60))
    axes.set_title(plain(verdict.hypothesis, 70))
    axes.grid(axis="y", linewidth=0.6)
    return figure


def _looks(finding: Finding) -> Figure:
    figure, design = Figure((WIDTH, 3)), finding.plan.design
    axes, drawn = figure.add_subplot(), [design.alpha, 1]
    for verdict in (verdict for verdict in finding.verdicts if verdict.by_look):
        ps = [
            max(rounded(float(min(look.p_adjusted, look.p_opposite))), 1e-12)
            for look in verdict.by_look.values()
        ]
        axes.plot(
            list(verdict.by_look), ps, "o-", markersize=4, label=plain(verdict.hypothesis, 30)
        )
        drawn += ps
    axes.axhline(design.alpha, label=f"alpha {design.alpha:g}", **BOUND)
    scale(axes, "y", drawn, logarithmic=True)
    axes.set(
        xticks=design.looks,
        ylim=(rounded(min(drawn) / 2), 1.3),
        xlabel="seeds",
        ylabel="corrected p",
    )
    axes.legend(fontsize=8)
    return figure


def _sides(finding: Finding, claim: Hypothesis) -> list[str]:
    if claim.against:
        return [str(claim.arm), f"{claim.arm} at {cell_label(claim.against)}"]
    return claim.arms(finding.plan.arms)


def _mean(claim: Hypothesis, values: list[float]) -> float:
    return statistics.geometric_mean(values) if claim.is_ratio else statistics.fmean(values)


def _metric_label(finding: Finding, claim: Hypothesis) -> str:
    if claim.metric in finding.plan.metrics:
        return tables.axis_label(finding.plan, claim.metric)
    return claim.metric
