"""The fleet beside the preprint: its headline table, growth by turn, and each profile."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, PercentFormatter

from analysis.shared.preprint import PUBLISHED_GB, append_only_gigabytes

PROFILES = ("paper", "realistic", "runaway")
ARMS = {
    "append_only": "Append-only",
    "compaction": "Compaction",
    "a": "Mode A",
    "a_preprint": "Mode A, preprint's tail",
    "b_10": "Mode B (10)",
    "b_5": "Mode B (5)",
    "b_never": "Mode B (never rebased)",
    "dedup": "dedup",
    "fold": "fold",
}
# Lines of the two modes often coincide, and dashes let the lower one show.
DASHES = {"a_preprint": (3, 2), "b_5": (1, 1.2), "b_never": (5, 2), "fold": (2, 2)}


def figures(records: Any) -> dict[str, Any]:
    """The headline table, the cut in KV by profile, and growth by turn."""
    # Every metric is exact, so the other invocations only repeat the first.
    trials = records.trials[records.trials.invocation == 1]
    projects = ", ".join(trials.projects.iloc[0].split())
    fleet = f"{records.items['item'].nunique():,} scripted agents on {projects}"
    return {
        "headline": (
            headline(trials, records.verdicts),
            f"The preprint's headline table, re-measured on {fleet}. Changes are against append-only "
            "unless stated; with no cache, tokens computed change as KV does. Counts are of SmolLM2's "
            "tokens, and the preprint's of cl100k's.",
        ),
        # Sums over a seed's agents, which the headline gives as changes.
        **dict.fromkeys(["prompt", "cached", "computed"]),
        "published_and_measured": (
            by_profile(trials, records),
            f"The cut in KV per request against append-only, for {fleet}. Bands are the published "
            f"figure ± 3 points, diamonds the measured total, and dots each seed's.",
        ),
        "prompt_by_turn": (
            by_turn(
                trials, records.colours, {"prompt_by_turn": "Prompt (tokens)"}, cumulative=False
            ),
            f"The mean prompt at each turn, among the agents still working, for {fleet}. "
            "Lines are the mean of the seeds, and bands their range.",
        ),
        "computed_by_turn": (
            by_turn(
                trials,
                records.colours,
                {
                    "prompt_by_turn": "Tokens computed, no cache",
                    "computed_by_turn": "Tokens computed, warm cache",
                },
                cumulative=True,
            ),
            "Cumulative cost: the prompt tokens that an engine computes for an agent up to each "
            f"turn, for {fleet}. Lines are the mean of the seeds, and bands their range.",
        ),
    }


def headline(trials: pd.DataFrame, verdicts: pd.DataFrame) -> pd.DataFrame:
    """Each quantity and layout: the published figure, ours, and the verdict."""
    sums = trials.groupby("arm")[["turns", "prompt", "cached", "computed"]].sum()
    kv = sums.prompt / sums.turns
    gigabytes = append_only_gigabytes(trials)
    quantities = {
        "kv": ("KV per request", kv / kv.append_only, ["append_only"]),
        "kv_vs_compaction": (
            "KV against compaction",
            kv / kv.compaction,
            ["append_only", "compaction"],
        ),
        "computed": (
            "Computed, warm cache",
            sums.computed / sums.computed.append_only,
            ["append_only"],
        ),
        "hit_rate": ("Cache hit rate", sums.cached / sums.prompt, []),
    }
    rows = [
        ["KV per request", ARMS["append_only"], f"{PUBLISHED_GB} GB", f"{gigabytes:.2f} GB", ""]
    ]
    for key, (title, measured, bases) in quantities.items():
        for arm in _arms_in(trials):
            if arm in bases:
                continue
            published = label = ""
            if f"{key}_{arm}" in verdicts.index:
                claim = verdicts.loc[f"{key}_{arm}"]
                published, label = _percent(claim.published, change=bool(bases)), claim.label
            ours = _percent(measured[arm], change=bool(bases))
            rows.append([title, ARMS[arm], published, ours, label])
    columns = ["Quantity", "Layout", "Published", "Measured", "Within 3 points"]
    return pd.DataFrame(rows, columns=columns)


def by_profile(trials: pd.DataFrame, records: Any) -> Figure:
    """A panel a profile, with each mode's cut in KV beside the published band."""
    figure, arms = Figure((7, 2.1)), ("a", "a_preprint", "b_10")
    for axes, profile in zip(
        figure.subplots(1, 3, sharex=True, sharey=True), PROFILES, strict=True
    ):
        prompts = trials[trials.profile == profile].pivot(
            index="seed", columns="arm", values="prompt"
        )
        for row, arm in enumerate(arms):
            colour = records.colours[arm]
            published = 1 - records.verdicts.published[f"kv_{profile}_{arm}"]
            seeds = (1 - prompts[arm] / prompts.append_only).round(5)
            total = round(1 - prompts[arm].sum() / prompts.append_only.sum(), 5)
            axes.barh(row, 0.06, 0.7, published - 0.03, color="#E6E6E6")
            axes.vlines(published, row - 0.35, row + 0.35, color="#555555", linewidth=1)
            axes.plot(seeds, [row + 0.2] * len(seeds), "o", color=colour, markersize=3)
            axes.plot(
                total, row - 0.1, "D", color=colour, markeredgecolor="black", markeredgewidth=0.6
            )
        axes.set(title=f"{profile} agents", xlabel="Cut in KV per request", ylim=(2.6, -0.6))
        axes.set_yticks(range(len(arms)), [ARMS[arm] for arm in arms])
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.use_sticky_edges = False
    return figure


def by_turn(
    trials: pd.DataFrame, colours: dict[str, str], labels: dict[str, str], *, cumulative: bool
) -> Figure:
    """A row of panels for each metric in `labels`, and a column for each profile."""
    arms = _arms_in(trials)
    figure = Figure((7, 0.8 + 2.2 * len(labels)))
    grid = figure.subplots(len(labels), 3, sharex="col", sharey="row", squeeze=False)
    for row, (metric, label) in zip(grid, labels.items(), strict=True):
        for axes, profile in zip(row, PROFILES, strict=True):
            for arm in arms:
                series = trials[(trials.profile == profile) & (trials.arm == arm)][metric]
                seeds = pd.DataFrame(series.tolist()).dropna(axis="columns")
                _curve(axes, _running_totals(seeds) if cumulative else seeds, colours[arm], arm)
            axes.set(yscale="log")
            axes.yaxis.set_major_formatter(EngFormatter(sep=""))
            axes.grid(axis="y", linewidth=0.6)
        row[0].set_ylabel(label)
    for top, bottom, profile in zip(grid[0], grid[-1], PROFILES, strict=True):
        top.set_title(f"{profile} agents")
        bottom.set_xlabel("Turn")
    handles = [Line2D([], [], color=colours[arm], dashes=DASHES.get(arm, ())) for arm in arms]
    figure.legend(handles, [ARMS[arm] for arm in arms], loc="outside upper center", ncols=4)
    return figure


def _arms_in(trials: pd.DataFrame) -> list[str]:
    return [arm for arm in ARMS if arm in set(trials.arm)]


def _running_totals(seeds: pd.DataFrame) -> pd.DataFrame:
    """After the first turns a total is smooth, so every fifth turn draws it, in a smaller file."""
    turns = seeds.columns + 1
    shown = (turns <= 20) | (turns % 5 == 0) | (turns == turns.max())
    return seeds.cumsum(axis="columns").loc[:, shown]


def _curve(axes: Axes, seeds: pd.DataFrame, colour: str, arm: str) -> None:
    turns = seeds.columns + 1
    axes.fill_between(turns, seeds.min(), seeds.max(), color=colour, alpha=0.15, linewidth=0)
    axes.plot(turns, seeds.mean().round(), color=colour, dashes=DASHES.get(arm, ()), linewidth=1.2)


def _percent(value: float, *, change: bool) -> str:
    return f"{value - 1:+.1%}".replace("-", "−") if change else f"{value:.1%}"
