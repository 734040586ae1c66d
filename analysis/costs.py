"""The tokens of one stub, and how much slower tokens grow in each mode."""

from typing import Any


def figures(records: Any) -> dict[str, Any]:
    trials = records.trials
    stubs = trials[trials.task == "stub"].groupby("tokenizer")[["stub_tokens", "stubs"]].sum()
    # Each half's cell has the same slope, which the ratios below cancel.
    slopes = trials[trials.task == "growth"].pivot_table("slope", "profile", "arm", "sum")
    return {
        "stubs": (
            (stubs.stub_tokens / stubs.stubs).round(1).rename("Tokens"),
            "The mean tokens of a stub.",
        ),
        "coefficients": (
            slopes.drop(columns="append_only").rdiv(slopes.append_only, axis="index").round(1),
            "How many times smaller than append-only's the quadratic coefficient is.",
        ),
        # Sums over stubs mean nothing alone. `coefficients` shows the slopes, and the bounds show
        # the time of an event.
        **dict.fromkeys(["stub_tokens", "slope", "seconds_an_event"]),
        # Each is a line through two points, which the figure of tokens shows too.
        **dict.fromkeys(f"slope-quadratic_{arm}" for arm in ("a", "b", "fold")),
    }
