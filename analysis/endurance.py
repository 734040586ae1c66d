"""The soak's memory a seed at a time, since a band would hide its steps."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure


def figures(records: Any) -> dict[str, Any]:
    if "requests" not in records.trials:
        return {}
    figure = Figure((4.5, 2.8))
    axes = figure.subplots()
    for soak in records.trials.dropna(subset="requests").itertuples():
        megabytes = np.array(soak.memory_over_time) / 1e6
        served = np.linspace(0, soak.requests, len(megabytes) + 1)[1:]
        axes.plot(served, megabytes, color=records.colours[soak.arm], alpha=0.8)
    axes.set(xlabel="Requests served", ylabel="Memory (MB)", xlim=(0, None), ylim=(0, None))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    caption = (
        "Every conversation is new, so what the gateway remembers turns over. A line is a seed."
    )
    return {"memory_over_time": (figure, caption), "growth": None}
