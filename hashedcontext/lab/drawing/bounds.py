"""The figure of a study's hypotheses: each estimate and its interval, against the sealed bound."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hashedcontext.lab.drawing import tables
from hashedcontext.lab.drawing.palette import Looks
from hashedcontext.lab.drawing.panels import MAX_POINTS, WIDTH, Drawn, scale, sheets, thinned
from hashedcontext.lab.drawing.style import plain, rounded
from hashedcontext.lab.judging.findings import Finding
from hashedcontext.lab.judging.verdicts import Verdict

LINE_HEIGHT = 0.125
"""Of a label, in inches."""


def against_bounds(finding: Finding, looks: Looks) -> Drawn:
    """A panel for each hypothesis that has an estimate."""
    estimated = [
        v for v in finding.verdicts if v.estimate is not None and math.isfinite(v.estimate)
    ]
    for name, verdicts, part in sheets("bounds", estimated, None):
        # Laid out by hand, which for so many axes is several times faster.
        labels = [_labels(finding, verdict) for verdict in verdicts]
        lines = max(label.count("\n") + 1 for pair in labels for label in pair)
        height = (0.12 + LINE_HEIGHT * max(lines, 4)) * len(verdicts)
        figure = Figure((WIDTH, height), layout="none")  # type: ignore[arg-type]
        figure.subplots_adjust(left=0.36, right=0.84, bottom=0.2 / height, top=1, hspace=0.55)
        grid = figure.subplots(len(verdicts), squeeze=False)[:, 0]
        for axes, verdict, (left, right) in zip(grid, verdicts, labels, strict=True):
            _panel(axes, finding, verdict, looks)
            axes.text(-0.02, 0.4, left, transform=axes.transAxes, ha="right", va="center", size=7.5)
            axes.text(1.02, 0.4, right, transform=axes.transAxes, va="center", size=7.5)
        caption = (
            "A diamond is an estimate, and a dashed line is its bound. The claim holds in the "
            "shaded part."
        )
        if any(v.pairs for v in verdicts):
            caption += " Bars are intervals, and dots are pairs."
        if any(len(v.values) > MAX_POINTS for v in verdicts):
            caption += f" Where there are over {MAX_POINTS:,} pairs, their percentiles are shown."
        if any(finding.plan.hypotheses[v.hypothesis].published is not None for v in verdicts):
            caption += " A triangle is the published figure."
        yield name, figure, caption + part


def _panel(axes: Axes, finding: Finding, verdict: Verdict, looks: Looks) -> None:
    claim = finding.plan.hypotheses[verdict.hypothesis]
    colour, dots = looks[claim.arms(looks)[0]]["color"], thinned(verdict.values)
    heights = [0.45 + 0.4 * (index * 0.618034 % 1) for index in range(len(dots))]
    axes.plot(
        dots, np.round(heights, 3), "o", color=colour, markersize=3, alpha=0.6, markeredgewidth=0
    )
    ends = thinned([end for end in (verdict.low, verdict.high) if end is not None])
    axes.plot(ends, [0.22] * len(ends), "-|", color="black", linewidth=1.2, markersize=4)
    estimate = rounded(verdict.estimate or 0)
    axes.plot(
        estimate,
        0.22,
        "D",
        color=colour,
        markersize=5.5,
        markeredgecolor="black",
        markeredgewidth=0.6,
    )
    marked = [value for value in (*claim.bounds, claim.published) if value is not None]
    if claim.published is not None:
        axes.plot(claim.published, 0.7, "v", color="white", markeredgecolor="black", markersize=6)
    scale(axes, "x", [*dots, *ends, estimate, *marked])
    for edge in claim.bounds:
        if edge is not None:
            axes.axvline(edge, color="#444444", linestyle="--", linewidth=0.9)
    axes.margins(x=0.12)
    left, right = axes.get_xlim()
    low, high = claim.bounds
    axes.axvspan(
        left if low is None else low, right if high is None else high, color="#EAF1EA", zorder=0
    )
    axes.set(xlim=(left, right), ylim=(0, 1), yticks=[])
    axes.spines["left"].set_visible(False)
    axes.tick_params(labelsize=7.5, pad=1.5)


def _labels(finding: Finding, verdict: Verdict) -> tuple[str, str]:
    """The text on the left of a panel, and on its right."""
    quantity = tables.quantity(finding.plan.hypotheses[verdict.hypothesis])
    return (
        f"{plain(verdict.hypothesis, 42)}\n{plain(quantity, 42)}",
        plain(finding.label(verdict, marked=True), 28),
    )
