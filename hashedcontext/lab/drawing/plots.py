"""The figures that every study gets: its bounds, and each metric that has something to show."""

import itertools
import math
from collections import defaultdict
from collections.abc import Container
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from hashedcontext.lab.drawing import designs, tables
from hashedcontext.lab.drawing.bounds import against_bounds
from hashedcontext.lab.drawing.palette import Looks
from hashedcontext.lab.drawing.panels import MAX_POINTS, WIDTH, Drawn, scale, sheets, thinned
from hashedcontext.lab.drawing.style import plain, rounded
from hashedcontext.lab.judging.findings import Finding
from hashedcontext.lab.plans.cells import cell_label
from hashedcontext.lab.plans.plan import Plan

DOTS: dict[str, Any] = {"linestyle": "", "markersize": 4.5, "alpha": 0.75, "markeredgewidth": 0}
SMALL_DOTS: dict[str, Any] = DOTS | {"markersize": 3.5, "alpha": 0.55}


def standard_figures(finding: Finding, looks: Looks, without: Container[str] = ()) -> Drawn:
    """The bounds and the metrics worth a figure, less those named in `without`."""
    plan = finding.plan
    if "bounds" not in without:
        yield from against_bounds(finding, looks)
    yield from designs.figures(finding, looks)
    claimed = {claim.metrics(plan.metrics)[0] for claim in plan.hypotheses.values()}
    # Independent groups have a figure of their own. Sums over groups of two sizes would mislead.
    grouped = {c.metric for c in plan.hypotheses.values() if not c.paired and c.pairs == "items"}
    for name in tables.numeric_metrics(plan):
        if name in without or name in grouped:
            continue
        totals = tables.totals(finding, name)
        varies = len({value for trials in totals.values() for value in trials.values()}) > 1
        if not claimed or name in claimed or (plan.metrics[name].kind == "measured" and varies):
            yield from _metric(finding, name, totals, looks)
    for name in (name for name in plan.metrics_of("series") if name not in without):
        yield from _series(finding, name, looks)


def _metric(finding: Finding, metric: str, totals: tables.Totals, looks: Looks) -> Drawn:
    plan, cells = finding.plan, sorted({cell for cell, _ in totals})
    sweep, label = _swept_factor(plan, cells), tables.axis_label(plan, metric)
    combined = {"sum": ", summed over items", "mean": ", averaged over items"}.get(
        tables.combination(finding, metric), ""
    )
    if not sweep and len(totals) == len(cells):
        for name, rows, part in sheets(metric, list(totals)):
            figure = _strips(plan, {row: totals[row] for row in rows}, label, looks)
            yield name, figure, f"{label}{combined}. A dot is a replicate.{part}"
        return
    groups: dict[str, list[int]] = defaultdict(list)
    for cell in cells:
        groups[_title(plan, cell, sweep)].append(cell)
    for name, panels, part in sheets(metric, list(groups.items())):
        figure, grid = _grid([title for title, _ in panels], label)
        for axes, (_, own) in zip(grid, panels, strict=True):
            if sweep and len(own) > 1:
                _curves(axes, plan, totals, own, sweep, looks)
            else:
                axes.set_title(plain(_title(plan, own[0]), 96 // min(3, len(grid))), size=8)
                arms = {arm: totals[own[0], arm] for arm in looks if (own[0], arm) in totals}
                _paired(axes, plan, arms, looks)
        _share_scale(grid)
        curves = {cell for _, own in panels if len(own) > 1 for cell in own}
        if curves:
            _legend(figure, looks, {arm for cell, arm in totals if cell in curves})
        lines = " Coloured lines join the medians." if curves else ""
        if any(len(own) == 1 for _, own in panels):
            lines += " Grey lines join the arms of one replicate."
        caption = f"{label} by {sweep if curves else 'arm'}{combined}. A dot is a replicate.{lines}"
        yield name, figure, caption + part


def _strips(plan: Plan, totals: tables.Totals, label: str, looks: Looks) -> Figure:
    """Where no cell has two arms there is nothing to pair, so each cell is a row on one scale."""
    figure = Figure((WIDTH if len(totals) > 1 else 4.6, 0.7 + 0.36 * len(totals)))
    axes = figure.add_subplot()
    for row, ((_, arm), trials) in enumerate(totals.items()):
        dots = thinned(list(trials.values()), max(3, MAX_POINTS // len(totals)))
        axes.plot(dots, [row] * len(dots), **DOTS, **looks[arm])
    names = [", ".join(filter(None, [arm, _title(plan, cell)])) for cell, arm in totals]
    axes.set_yticks(range(len(names)), [plain(name, 44) for name in names], size=8)
    axes.set(ylim=(len(names) - 0.5, -0.5), xlabel=plain(label, 60))
    axes.grid(axis="x", linewidth=0.6)
    scale(axes, "x", [value for trials in totals.values() for value in trials.values()])
    return figure


def _title(plan: Plan, cell: int, sweep: str | None = None) -> str:
    """The levels that tell a panel from the others."""
    first = plan.cells[0]

    def varies(name: str) -> bool:
        return any(grid.get(name) != [first.get(name)] for grid in plan.factors)

    return cell_label({k: v for k, v in plan.cells[cell].items() if k != sweep and varies(k)})


def _swept_factor(plan: Plan, cells: list[int]) -> str | None:
    """The numeric factor with the most levels, if it mostly varies while the others stand still."""
    found: dict[str, int] = {}
    for name in dict.fromkeys(name for cell in cells for name in plan.cells[cell]):
        levels = [plan.cells[cell][name] for cell in cells if name in plan.cells[cell]]
        others = {cell_label({k: v for k, v in plan.cells[c].items() if k != name}) for c in cells}
        if all(type(level) in (int, float) for level in levels) and len(cells) >= 2 * len(others):
            found[name] = len(set(levels))
    return max(found, key=found.__getitem__, default=None)


def _curves(
    axes: Axes, plan: Plan, totals: tables.Totals, cells: list[int], sweep: str, looks: Looks
) -> None:
    ordered = sorted(cells, key=lambda cell: plan.cells[cell][sweep])
    ordered = ordered[:: math.ceil(len(ordered) / MAX_POINTS)]
    share = max(3, MAX_POINTS // (len(ordered) * len(plan.arms)))
    for arm, look in looks.items():
        points = [
            (plan.cells[c][sweep], list(totals[c, arm].values()))
            for c in ordered
            if (c, arm) in totals
        ]
        dots = [(x, y) for x, ys in points for y in thinned(ys, share)]
        if dots:
            axes.plot(*zip(*dots, strict=True), **SMALL_DOTS, **look)
            medians = [(x, rounded(float(np.median(ys)))) for x, ys in points]
            axes.plot(*zip(*medians, strict=True), color=look["color"], linewidth=1.2)
    scale(axes, "x", [plan.cells[cell][sweep] for cell in cells])
    axes.set_xlabel(plain(sweep))


def _paired(
    axes: Axes, plan: Plan, arms: dict[str, dict[tuple[int, int], float]], looks: Looks
) -> None:
    count = sum(map(len, arms.values()))
    if count <= MAX_POINTS:
        for replicate in plan.replicates:
            values = [rounded(trials.get(replicate, math.nan)) for trials in arms.values()]
            axes.plot(values, color="#CCCCCC", linewidth=0.6, zorder=1)
    for index, (arm, trials) in enumerate(arms.items()):
        dots = thinned(list(trials.values()), max(3, MAX_POINTS // len(arms)))
        axes.plot([index] * len(dots), dots, **DOTS, **looks[arm])
    slanted = len(arms) * max(map(len, arms)) * len(axes.figure.axes[:3]) > 60
    turn: dict[str, Any] = (
        {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
    )
    axes.set_xticks(range(len(arms)), [plain(arm, 24) for arm in arms], size=8, **turn)
    axes.set_xlim(-0.5, len(arms) - 0.5)


def _series(finding: Finding, metric: str, looks: Looks) -> Drawn:
    plan = finding.plan
    found: dict[int, dict[str, list[list[float]]]] = defaultdict(lambda: defaultdict(list))
    for outcome in finding.outcomes:
        if not outcome.control and (series := [s for s in outcome.column(metric) if s]):
            found[outcome.cell][outcome.arm] += series
    label = tables.axis_label(plan, metric)
    for name, cells, part in sheets(metric, sorted(found)):
        figure, grid = _grid([_title(plan, cell) for cell in cells], label)
        for axes, cell in zip(grid, cells, strict=True):
            for arm, look in looks.items():
                steps = list(enumerate(itertools.zip_longest(*found[cell][arm]), 1))
                steps = steps[:: max(1, math.ceil(len(steps) / MAX_POINTS))]
                spread = [
                    np.percentile([v for v in at if v is not None], [0, 50, 100]) for _, at in steps
                ]
                low, middle, high = ([rounded(row[i]) for row in spread] for i in range(3))
                xs = [position for position, _ in steps]
                axes.fill_between(xs, low, high, color=look["color"], alpha=0.15, linewidth=0)
                axes.plot(xs, middle, color=look["color"], linewidth=1.2)
            axes.set_xlabel("position in the series")
        _share_scale(grid)
        _legend(
            figure, looks, {arm for cell in cells for arm, series in found[cell].items() if series}
        )
        yield (
            name,
            figure,
            f"{label}: the median of each arm's series. The band is their range.{part}",
        )


def _grid(titles: list[str], label: str) -> tuple[Figure, list[Axes]]:
    columns = 2 if len(titles) == 4 else min(3, len(titles))
    rows = math.ceil(len(titles) / columns)
    figure = Figure((WIDTH if columns > 1 else 4.6, 0.6 + 2.4 * rows))
    grid = [figure.add_subplot(rows, columns, index + 1) for index in range(len(titles))]
    for index, (axes, title) in enumerate(zip(grid, titles, strict=True)):
        axes.set_title(plain(title, 96 // columns), size=8)
        axes.set_ylabel("" if index % columns else plain(label, 40))
        axes.grid(axis="y", linewidth=0.6)
    return figure, grid


def _share_scale(grid: list[Axes]) -> None:
    """One scale for panels of like size. Across a decade it would hide what differs within each."""
    values = [[y for line in axes.lines for y in np.asarray(line.get_ydata())] for axes in grid]
    values = [[y for y in panel if math.isfinite(y)] for panel in values]
    tops = [max(map(abs, panel), default=0) for panel in values]
    alike = max(tops) < 10 * min(filter(None, tops), default=1)
    for axes, own in zip(grid, values, strict=True):
        scale(axes, "y", [y for panel in values for y in panel] if alike else own)
    if alike:
        # The margin is a share of the whole range. A panel's own may be too thin for a dot.
        ends = [(0, end) for axes in grid for end in axes.dataLim.intervaly if math.isfinite(end)]
        for axes in grid:
            axes.update_datalim(ends, updatex=False)
            axes.autoscale_view(scalex=False)
            low, high = axes.get_ylim()
            axes.set_ylim(rounded(low), rounded(high))


def _legend(figure: Figure, looks: Looks, arms: set[str]) -> None:
    shown = {arm: look for arm, look in looks.items() if arm in arms}
    handles = [Line2D([], [], markersize=4, **look) for look in shown.values()]
    labels = [plain(arm, 24) for arm in shown]
    columns = math.ceil(len(shown) / math.ceil(len(shown) / 4))
    figure.legend(handles, labels, loc="outside upper center", ncols=columns)
