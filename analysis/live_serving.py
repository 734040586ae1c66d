"""The simulator's forecasts beside what the engine did."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

BAND = (0.85, 1.15)


def figures(records: Any) -> dict[str, Any]:
    cells = list(records.trials.groupby(["load", "cache"]))
    figure = Figure((7, 3.1))
    grid = figure.subplots(1, len(cells), sharey=True, squeeze=False)[0]
    arms = list(records.colours)
    for axes, ((load, cache), trials) in zip(grid, cells, strict=True):
        axes.axhspan(*BAND, color="#E6E6E6", linewidth=0)
        axes.axhline(1, color="#555555", linewidth=0.8)
        for arm, own in trials.sort_values(["seed", "invocation"]).groupby("arm"):
            places = [arms.index(arm) + 0.05 * (n - (len(own) - 1) / 2) for n in range(len(own))]
            ratios = (own.simulated / own.throughput).round(4)
            axes.plot(places, ratios, "o", color=records.colours[arm], markersize=3.5)
        axes.set_xticks(range(len(arms)), arms, rotation=30, ha="right")
        axes.set(
            title=f"{load} load, cache {'on' if cache else 'off'}", xlim=(-0.5, len(arms) - 0.5)
        )
    grid[0].set_ylabel("Simulated ÷ measured turns a second")
    caption = "The simulator's throughput over the engine's, a dot a replicate. The band is the sealed 15%."
    made = {"simulated": (figure, caption), "forecasts": _forecasts(records.trials, arms)}
    # These would repeat the figures of `first_token_p50`, `computed` and `evicted`.
    left_out = ["first_token_in_engine", "cached", "simulated_evicted"]
    if not records.trials.evicted.any():
        left_out.append("evicted")
    return made | dict.fromkeys(left_out)


def _forecasts(trials: pd.DataFrame, arms: list[str]) -> tuple[pd.DataFrame, str]:
    trials = trials.assign(ratio=trials.simulated / trials.throughput)
    groups = {arm: trials[trials.arm == arm] for arm in arms} | {"all": trials}
    rows = []
    for name, own in groups.items():
        errors = (own.groupby(["arm", "load", "cache"]).ratio.median() - 1).abs()
        rows.append((name, f"{errors.max():.1%}", f"{own.ratio.between(*BAND).sum()}/{len(own)}"))
    return (
        pd.DataFrame(rows, columns=["Arm", "Error", "Within"]),
        "The error of the median forecast in the cell where it is largest, and the trials within 15%.",
    )
