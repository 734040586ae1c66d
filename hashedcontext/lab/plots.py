"""The figures that every study gets: estimates against their bounds, and each tested metric."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from hashedcontext.lab import tables
from hashedcontext.lab.findings import Finding
from hashedcontext.lab.plan import Hypothesis, Plan, cell_label
from hashedcontext.lab.style import MARKERS, colours, plain, rounded
from hashedcontext.lab.typeset import show
from hashedcontext.lab.verdicts import Verdict

MAX_POINTS = 1000
MAX_PANELS = 12
MAX_SHEETS = 4
WIDTH = 7.0

T = TypeVar("T")
Drawn = Iterator[tuple[str, Figure, str]]
"""Name, figure and caption."""


def standard_figures(finding: Finding) -> Drawn:
    plan = finding.plan
    yield from _bounds(finding)
    tested = [name for claim in plan.hypotheses.values() for name in claim.metrics(plan.metrics)]
    claimed = {claim.metrics(plan.metrics)[0] for claim in plan.hypotheses.values()}
    for name in tables.numeric_metrics(plan):
        values = {v for o in finding.outcomes if not o.control for v in o.column(name)}
        wanted = name in tested or plan.metrics[name].kind == "measured"
        # A constant says nothing, unless a claim is about it.
        if not tested or name in claimed or (wanted and len(values) > 1):
            yield from _metric(finding, name)
    for name in plan.metrics_of("series"):
        yield from _series(finding, name)


def thinned(values: Sequence[float], most: int = MAX_POINTS) -> list[float]:
    """The values in order or, if there are too many to draw, evenly spaced quantiles of them."""
    ordered = sorted(rounded(value) for value in values if math.isfinite(value))
    if len(ordered) <= most:
        return ordered
    count = min(most, 101)
    return [ordered[index * (len(ordered) - 1) // (count - 1)] for index in range(count)]


def _sheets(
    name: str, panels: list[T], limit: int | None = MAX_SHEETS
) -> Iterator[tuple[str, list[T], str]]:
    """Panels shared out over figures: each one's name, its panels, and what its caption adds."""
    count = math.ceil(len(panels) / MAX_PANELS)
    size = math.ceil(len(panels) / max(1, count))
    for index in range(min(count, limit or count)):
        part = f" Part {index + 1} of {count}." if count > 1 else ""
        part += " The summary table has the rest." if limit and index + 1 == limit < count else ""
        yield (f"{name}-{index + 1}" if count > 1 else name), panels[index * size :][:size], part


def _bounds(finding: Finding) -> Drawn:
    estimated = [
        v for v in finding.verdicts if v.estimate is not None and math.isfinite(v.estimate)
    ]
    for name, verdicts, part in _sheets("bounds", estimated, None):
        # Laid out by hand, which for so many axes is several times faster.
        height = 0.62 * len(verdicts)
        figure = Figure((WIDTH, height), layout="none")  # type: ignore[arg-type]
        figure.subplots_adjust(left=0.36, right=0.84, bottom=0.2 / height, top=1, hspace=0.55)
        for axes, verdict in zip(
            figure.subplots(len(verdicts), squeeze=False)[:, 0], verdicts, strict=True
        ):
            _against_bound(axes, finding, finding.plan.hypotheses[verdict.hypothesis], verdict)
        caption = "Each estimate (diamond) against its bound (dashed); the claim holds in the shaded part."
        if any(v.pairs for v in verdicts):
            caption += " Bars are intervals, and dots are pairs."
        if any(len(v.values) > MAX_POINTS for v in verdicts):
            caption += f" Over {MAX_POINTS:,} pairs are shown by their percentiles."
        if any(finding.plan.hypotheses[v.hypothesis].published is not None for v in verdicts):
            caption += " A triangle is the published figure."
        yield name, figure, caption + part


def _against_bound(axes: Axes, finding: Finding, claim: Hypothesis, verdict: Verdict) -> None:
    palette = colours(finding.plan.arms)
    colour, dots = palette[claim.arms(palette)[0]], thinned(verdict.values)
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
    _scale(axes, "x", [*dots, *ends, estimate, *marked])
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
    label = f"{plain(verdict.hypothesis, 42)}\n{plain(tables.quantity(claim), 42)}"
    axes.text(-0.02, 0.4, label, transform=axes.transAxes, ha="right", va="center", size=7.5)
    axes.text(
        1.02, 0.4, plain(finding.word(verdict), 28), transform=axes.transAxes, va="center", size=7.5
    )


def _metric(finding: Finding, metric: str) -> Drawn:
    plan, totals = finding.plan, tables.totals(finding, metric)
    cells = sorted({cell for cell, _ in totals})
    sweep = _swept_factor(plan, cells)
    groups: dict[str, list[int]] = defaultdict(list)
    for cell in cells:
        groups[_title(plan, cell, sweep)].append(cell)
    label = tables.metric_label(plan, metric)
    summed = (
        any(metric in o.items for o in finding.outcomes) and plan.metrics[metric].kind != "binary"
    )
    for name, panels, part in _sheets(metric, list(groups.items())):
        figure, grid = _grid([title for title, _ in panels], label)
        for axes, (_, own) in zip(grid, panels, strict=True):
            if sweep:
                _curves(axes, plan, totals, own, sweep)
            else:
                _paired(
                    axes, plan, {a: totals[own[0], a] for a in plan.arms if (own[0], a) in totals}
                )
        if sweep:
            _legend(figure, plan, {arm for _, arm in totals})
        lines = "Lines join the medians." if sweep else "Grey lines join the arms of one replicate."
        caption = f"{label} by {sweep or 'arm'}{', summed over items' * summed}. A dot is a replicate. {lines}"
        yield name, figure, caption + part


def _title(plan: Plan, cell: int, sweep: str | None = None) -> str:
    """The levels that tell a panel from the others."""
    first = plan.cells[0]

    def varies(name: str) -> bool:
        return any(grid.get(name) != [first.get(name)] for grid in plan.factors)

    return cell_label({k: v for k, v in plan.cells[cell].items() if k != sweep and varies(k)})


def _swept_factor(plan: Plan, cells: list[int]) -> str | None:
    """The numeric factor with the most levels, if it varies while the others stand still."""
    found: dict[str, int] = {}
    for name in plan.cells[cells[0]] if cells else ():
        levels = [plan.cells[cell].get(name) for cell in cells]
        others = {cell_label({k: v for k, v in plan.cells[c].items() if k != name}) for c in cells}
        if all(type(level) in (int, float) for level in levels) and len(cells) >= 2 * len(others):
            found[name] = len(set(levels))
    return max(found, key=found.__getitem__, default=None)


def _curves(axes: Axes, plan: Plan, totals: tables.Totals, cells: list[int], sweep: str) -> None:
    ordered = sorted(cells, key=lambda cell: plan.cells[cell][sweep])
    ordered = ordered[:: math.ceil(len(ordered) / MAX_POINTS)]
    share = max(3, MAX_POINTS // (len(ordered) * len(plan.arms)))
    for arm, look in _looks(plan).items():
        points = [
            (plan.cells[c][sweep], list(totals[c, arm].values()))
            for c in ordered
            if (c, arm) in totals
        ]
        dots = [(x, y) for x, ys in points for y in thinned(ys, share)]
        if dots:
            axes.plot(
                *zip(*dots, strict=True),
                linestyle="",
                markersize=3.5,
                alpha=0.55,
                markeredgewidth=0,
                **look,
            )
            medians = [(x, rounded(float(np.median(ys)))) for x, ys in points]
            axes.plot(*zip(*medians, strict=True), color=look["color"], linewidth=1.2)
    _scale(axes, "x", [plan.cells[cell][sweep] for cell in cells])
    _scale(axes, "y", [y for line in axes.lines for y in np.asarray(line.get_ydata())])
    axes.set_xlabel(plain(sweep))


def _paired(axes: Axes, plan: Plan, arms: dict[str, dict[tuple[int, int], float]]) -> None:
    looks, count = _looks(plan), sum(map(len, arms.values()))
    for replicate in plan.replicates if count <= MAX_POINTS else ():
        values = [rounded(trials.get(replicate, math.nan)) for trials in arms.values()]
        axes.plot(values, color="#CCCCCC", linewidth=0.6, zorder=1)
    for index, (arm, trials) in enumerate(arms.items()):
        dots = thinned(list(trials.values()), max(3, MAX_POINTS // len(arms)))
        axes.plot(
            [index] * len(dots),
            dots,
            linestyle="",
            markersize=4.5,
            alpha=0.75,
            markeredgewidth=0,
            **looks[arm],
        )
    slanted = len(arms) * max(map(len, arms)) * len(axes.figure.axes[:3]) > 60
    turn: dict[str, Any] = (
        {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
    )
    axes.set_xticks(range(len(arms)), [plain(arm, 24) for arm in arms], size=8, **turn)
    axes.set_xlim(-0.5, len(arms) - 0.5)
    _scale(axes, "y", [value for trials in arms.values() for value in trials.values()])


def _series(finding: Finding, metric: str) -> Drawn:
    plan = finding.plan
    found: dict[int, dict[str, list[list[float]]]] = defaultdict(lambda: defaultdict(list))
    for outcome in finding.outcomes:
        if not outcome.control and (series := [s for s in outcome.column(metric) if s]):
            found[outcome.cell][outcome.arm] += series
    label = tables.metric_label(plan, metric)
    for name, cells, part in _sheets(metric, sorted(found)):
        figure, grid = _grid([_title(plan, cell) for cell in cells], label)
        for axes, cell in zip(grid, cells, strict=True):
            for arm, look in _looks(plan).items():
                steps = list(enumerate(itertools.zip_longest(*found[cell][arm]), 1))
                steps = steps[:: max(1, math.ceil(len(steps) / MAX_POINTS))]
                spread = [
                    np.percentile([v for v in at if v is not None], [0, 50, 100]) for _, at in steps
                ]
                low, middle, high = ([rounded(row[i]) for row in spread] for i in range(3))
                xs = [position for position, _ in steps]
                axes.fill_between(xs, low, high, color=look["color"], alpha=0.15, linewidth=0)
                axes.plot(xs, middle, color=look["color"], linewidth=1.2)
            _scale(axes, "y", [y for line in axes.lines for y in np.asarray(line.get_ydata())])
            axes.set_xlabel("position in the series")
        _legend(
            figure, plan, {arm for cell in cells for arm, series in found[cell].items() if series}
        )
        yield name, figure, f"{label}: the median of each arm's series, within their range.{part}"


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


def _looks(plan: Plan) -> dict[str, dict[str, Any]]:
    """Shapes differ as well as colours, for print and for when the colours repeat."""
    return {
        arm: {"color": colour, "marker": MARKERS[index % len(MARKERS)]}
        for index, (arm, colour) in enumerate(colours(plan.arms).items())
    }


def _legend(figure: Figure, plan: Plan, arms: set[str]) -> None:
    looks = {arm: look for arm, look in _looks(plan).items() if arm in arms}
    handles = [Line2D([], [], markersize=4, **look) for look in looks.values()]
    labels = [plain(arm, 24) for arm in looks]
    figure.legend(handles, labels, loc="outside upper center", ncols=min(4, len(looks)))


def _scale(axes: Axes, which: str, values: Sequence[float]) -> None:
    """Logarithmic where the values span decades."""
    axis = axes.xaxis if which == "x" else axes.yaxis
    if values and min(values) > 0 and max(values) >= 10 * min(values):
        axes.set(**{f"{which}scale": "log"})
        few_decades = max(values) < 50 * min(values)
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if few_decades else (1,), numticks=7))
        axis.set_minor_formatter(NullFormatter())
    else:
        whole = all(value == int(value) for value in values if math.isfinite(value))
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=whole))
    axis.set_major_formatter(FuncFormatter(_tick))


def _tick(value: float, _: int) -> str:
    for size, suffix in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= max(size, 1e4):
            return f"{value / size:.6g}{suffix}".replace("-", "−")
    return show(0) if abs(value) < 1e-15 else f"{value:.6g}".replace("-", "−")
