"""How often a 3×3 finds a slowdown, by its size; and each test's simulated error rates."""

from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy import stats

SLOWDOWNS = {"false_alarm": 0, "found_20": 0.2, "found_50": 0.5, "found_100": 1}


def figures(records: Any) -> dict[str, Any]:
    # The figure of the bounds shows the peaks that are claimed, and the summary has the rest.
    made: dict[str, Any] = {"peak_bytes": None}
    if "found_20" in records.items:
        made |= _power(records)
    if "covered" in records.items:
        rates = records.items[records.items.arm == "simulated"].groupby("case", sort=False)
        table = rates.agg(
            Simulations=("covered", "size"),
            **{
                "False alarms": ("false_alarm", "mean"),
                "Intervals that cover": ("covered", "mean"),
            },
        )
        made["error_rates"] = (table.astype({"Simulations": int}), "Simulated, at alpha 0.05.")
        made["covered"] = None
    return made


def _power(records: Any) -> dict[str, Any]:
    found = records.items[list(SLOWDOWNS)].dropna().astype(int)
    figure, colour = Figure((4.6, 2.8)), records.colours["experiments"]
    axes = figure.subplots()
    axes.axhline(0.05, color="#555555", linewidth=0.8, dashes=(3, 2))
    for metric, slowdown in SLOWDOWNS.items():
        interval = stats.binomtest(int(found[metric].sum()), len(found)).proportion_ci()
        axes.vlines(slowdown, *(round(end, 4) for end in interval), color=colour)
        axes.plot(slowdown, round(found[metric].mean(), 4), "o", color=colour, markersize=4.5)
    axes.set(xlabel="Planted slowdown", ylabel="3×3s that confirm a slowdown", ylim=(0, 1.03))
    axes.set_xticks(list(SLOWDOWNS.values()))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y", linewidth=0.6)
    caption = f"Of {len(found)} whole 3×3s, with exact 95% intervals. The dashed line is alpha."
    return {"power": (figure, caption), **dict.fromkeys([*SLOWDOWNS, "false_alarm_either_way"])}
