"""The soak's memory a seed at a time, since a band would hide its steps; crowds; and obstacles."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from analysis.shared import strips

FEW = 20


def figures(records: Any) -> dict[str, Any]:
    drawn = {"memory_over_time": _soak, "crowded_turn": _crowds, "longest_wait": _obstacles}
    made: dict[str, Any] = {}
    for metric, draw in drawn.items():
        if metric in records.trials and len(own := records.trials.dropna(subset=metric)):
            made[metric] = draw(own, records.colours)
    # The figures above show these too.
    return made | dict.fromkeys(("growth", "cold_turn", "warm_turn", "stubs", "unresolved"))


def _soak(trials: pd.DataFrame, colours: dict[str, str]) -> tuple[Figure, str]:
    figure = Figure((4.5, 2.8))
    axes = figure.subplots()
    for soak in trials.itertuples():
        megabytes = np.array(soak.memory_over_time) / 1e6
        served = np.linspace(0, soak.requests, len(megabytes) + 1)[1:]
        axes.plot(served, megabytes, color=colours[soak.arm], alpha=0.8)
    axes.set(xlabel="Requests served", ylabel="Memory (MB)", xlim=(0, None), ylim=(0, None))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    if trials.arm.nunique() > 1:
        strips.legend(figure, {arm: colours[arm] for arm in trials.arm})
    caption = (
        "Every conversation is new, so what the gateway remembers turns over. A line is a seed."
    )
    return figure, caption


def _crowds(trials: pd.DataFrame, colours: dict[str, str]) -> tuple[Figure, str]:
    cases = {f"{FEW} conversations": trials.assign(crowded_turn=trials.warm_turn)}
    for count, own in trials.groupby("conversations"):
        megabytes = own.get("memory_megabytes", pd.Series()).dropna()
        room = f",\nin {megabytes.iloc[0]:,.0f} MB" if len(megabytes) else ""
        cases[f"{count:,.0f} conversations{room}"] = own
    cases["First seen"] = trials.assign(crowded_turn=trials.cold_turn)
    caption = "Conversations of 400 KB take turns, one request at a time. A dot is a trial."
    return _strips(cases, "crowded_turn", "A turn's mean time", colours), caption


def _obstacles(trials: pd.DataFrame, colours: dict[str, str]) -> tuple[Figure, str]:
    cases = {
        f"Two repetitive bodies,\nof {results:,.0f} result{'' if results == 1 else 's'}": own
        for results, own in trials.groupby("results")
    }
    cases["A locked vault"] = trials[trials.strain == "locked_vault"]
    caption = "A request of 100 KB is sent again and again beside each obstacle. A dot is a trial."
    return _strips(cases, "longest_wait", "The slowest ordinary request", colours), caption


def _strips(
    cases: dict[str, pd.DataFrame], metric: str, label: str, colours: dict[str, str]
) -> Figure:
    figure = Figure((7, 1.1 + 0.6 * len(cases)))
    axes = figure.subplots()
    strips.plot(axes, cases, metric, colours)
    strips.logarithmic(axes, label, "s")
    strips.legend(figure, colours)
    return figure
