"""The summary of a ledger on a terminal."""

import textwrap
from collections.abc import Callable, Iterator

from hashedcontext.billing.money import money
from hashedcontext.gateway.ledger.summary import Summary
from hashedcontext.gateway.ledger.totals import Totals

WIDTH = 80
MAX_ROWS = 14
MEASURES: dict[str, tuple[str, Callable[[float], str]]] = {
    "dollars": ("Dollars per conversation", money),
    "dollars_a_turn": ("Dollars per turn", money),
    "turns": ("Turns per conversation", "{:,.1f}".format),
    "failed_edits": ("Failed edits per conversation", "{:,.2f}".format),
    "rejected": ("Rejections per conversation", "{:,.2f}".format),
}
METHOD = (
    "Requests and tokens are as the upstreams reported them. Dollars are those tokens at list "
    "prices, without fees for searches or regions, and a subscription is billed differently. If you "
    "gave --prices, the output of a model with no list price counts as free. What was saved "
    "is an estimate, which assumes that the agent would have done the same without shortening."
)
HOLDOUT_METHOD = (
    "An interval that includes 0 shows no effect so far. A conversation is counted from its first tool "
    "result, and a sub-agent or a compaction starts a new one. A shortened conversation is compacted "
    "later, so where agents compact, it has more turns and dollars for that reason alone. Dollars per "
    "turn are then the fairer measure."
)
REJECTED = (
    "Warning: the upstream rejected more requests of the shortened conversations. A conversation "
    "that breaks costs less, so a lower cost here may not be a real saving. Look for status 400 in the log."
)


def text(summary: Summary) -> str:
    return "\n\n".join(_sections(summary))


def _sections(summary: Summary) -> Iterator[str]:
    yield _prose(_totals(summary).sentence())
    yield _groups("By day (UTC)", list(summary["by_day"].items())[::-1])
    for key in ("model", "agent"):
        groups = summary[f"by_{key}"].items()
        by_cost = sorted(groups, key=lambda group: (-group[1]["dollars"], -group[1]["requests"]))
        yield _groups(f"By {key}", by_cost)
    yield _prose(
        METHOD + ("" if summary["holdout"] else " To measure it, start the gateway with --holdout.")
    )
    for trial in summary["holdout"]:
        yield _comparison(trial)
    if summary["holdout"]:
        yield _prose(HOLDOUT_METHOD)


def _groups(title: str, groups: list[tuple[str, Summary]]) -> str:
    named = [(name, _totals(group)) for name, group in groups]
    if len(named) > MAX_ROWS:
        others = [totals for _, totals in named[MAX_ROWS - 1 :]]
        named[MAX_ROWS - 1 :] = [(f"{len(others):,} others", Totals.of(others))]
    rows = [[title, "Requests", "Tokens", "Dollars", "Saved (est.)", "Would save"]]
    for name, totals in named:
        amounts = (totals.dollars, totals.dollars_saved, totals.dollars_would_save)
        dollars = map(money, amounts) if totals.priced else ["-"] * len(amounts)
        rows.append([name, f"{totals.requests:,}", f"{totals.tokens:,}", *dollars])
    has_dry_run = any(totals.dollars_would_save for _, totals in named)
    return _table(rows if has_dry_run else [row[:-1] for row in rows])


def _comparison(trial: Summary) -> str:
    groups = ("shortened", "untouched")
    rows = [
        ["", "Shortened", "Untouched", "Effect", f"{trial['coverage']:.0%} interval"],
        ["Conversations", *(f"{trial['conversations'][group]:,}" for group in groups), "", ""],
    ]
    for key, (label, shown) in MEASURES.items():
        measure = trial[key]
        means = ["-" if measure[group] is None else shown(measure[group]) for group in groups]
        estimate, low, high = (_effect(measure, end) for end in ("estimate", "low", "high"))
        interval = "too few to tell" if measure["low"] is None else f"{low} to {high}"
        rows.append([label, *means, estimate, interval])
    lines = [f"Mode {trial['mode']}, with {100 * trial['share']:g}% held out", _table(rows)]
    if unpriced := trial["turns_without_dollars"]:
        lines.append(f"Turns with no usage or no known price are not in the dollars: {unpriced:,}.")
    if (trial["rejected"]["estimate"] or 0) > 0:
        lines.append(_prose(REJECTED))
    return "\n".join(lines)


def _effect(measure: Summary, key: str) -> str:
    if (value := measure[key]) is None:
        return "-"
    return f"{value - 1:+z.0%}" if measure["effect"] == "ratio" else f"{value:+z.2f}"


def _totals(group: Summary) -> Totals:
    return Totals(*(group[name] for name in Totals._fields))


def _table(rows: list[list[str]]) -> str:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = ("  ".join([name.ljust(first), *map(str.rjust, rest, widths)]) for name, *rest in rows)
    return "\n".join(map(str.rstrip, lines))


def _prose(paragraph: str) -> str:
    return textwrap.fill(paragraph, WIDTH, break_on_hyphens=False)
