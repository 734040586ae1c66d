"""The report of `savings` on a terminal."""

from collections.abc import Iterable
from typing import TypeVar

from rich import box
from rich.console import Console
from rich.progress import track
from rich.table import Column, Table

from hashedcontext.savings.survey import FORCED
from hashedcontext.savings.totals import WORTH_IT, Report

T = TypeVar("T")
MAX_SKIPPED = 10


def progress(steps: Iterable[T], total: int) -> Iterable[T]:
    console = Console(stderr=True)
    return track(
        steps, "Replaying", total, console=console, transient=True, disable=not console.is_terminal
    )


def show(report: Report) -> None:
    console = Console(markup=False, emoji=False, highlight=False)

    def say(text: str) -> None:
        console.print(text, soft_wrap=True)

    for entry in report["skipped"][:MAX_SKIPPED]:
        say(f"Skipped {_printable(entry['file'])}: {_printable(entry['reason'])}.")
    if (more := len(report["skipped"]) - MAX_SKIPPED) > 0:
        say(f"Skipped {more:,} more files, which --json names.")
    if not report["conversations"]:
        return
    plain, bound = report["append_only"], report["bound_by_thinking"]
    money = f", a bill of {plain['money']:,.2f}" if "money" in plain else ""
    say(
        f"Conversations: {report['conversations']:,}. Turns: {report['turns']:,}. Append-only: about "
        f"{plain['tokens']:,} input tokens, {plain['peak']:,} in the largest prompt{money}."
    )
    rows = report["modes"] | {m + FORCED: row for m, row in report["rewrite_thinking"].items()}
    table = _table("Mode", "Tokens", "Peak", "Bill", "Worst bill", *["Money"] * bool(money))
    for mode, row in rows.items():
        changes = (row["tokens"], row["peak"], row["bill"], row["worst"]["bill"])
        table.add_row(mode, *map(_change, changes), *[f"{row.get('money', 0):,.2f}"] * bool(money))
    console.print(table)
    for title, key in (("Bill by agent", "by_agent"), ("Bill by turns", "by_length")):
        table = _table(title, "Count", *report["modes"], *["archive*"] * bool(bound))
        for name, part in report[key].items():
            shown = [*part["modes"].values(), *[part["rewrite_thinking"]["archive"]] * bool(bound)]
            table.add_row(
                name, f"{part['conversations']:,}", *(_change(row["bill"]) for row in shown)
            )
        console.print(table)
    for line in _advice(report):
        say(line)


def _advice(report: Report) -> Iterable[str]:
    best, modes = report["recommendation"], report["modes"]
    forced = report["rewrite_thinking"]["archive"]
    if bound := report["bound_by_thinking"]:
        yield f"* With{FORCED}."
        yield f"Claude thinks in {bound:,} of them, where `a` and `archive` otherwise act as `dedup`."
    if copied := report["copied_markers"]:
        yield f"The agents' calls hold {copied:,} of our markers. Check the files that they wrote."
    if not best:
        yield f"Recommendation: none. No mode saves {WORTH_IT:.0%} of this bill."
    else:
        worst = modes[best]["worst"]
        yield f"Recommendation: {best}, which changes the bill by {_change(modes[best]['bill'])}."
        yield f"Its worst conversation, at {_change(worst['bill'])}: {_printable(worst['file'])}"
    if forced["bill"] <= modes[best or "dedup"]["bill"] - WORTH_IT:
        yield f"archive{FORCED} would reach {_change(forced['bill'])}."
        yield "Try it only with a Claude model that accepts a rewritten history: the newest do not."
    yield "A replay counts input tokens. It cannot say whether an agent would still solve its task."


def _table(first: str, *others: str) -> Table:
    return Table(first, *(Column(name, justify="right") for name in others), box=box.SIMPLE_HEAD)


def _change(ratio: float) -> str:
    return f"{ratio - 1:+z.1%}".replace("-", "−")


def _printable(text: str) -> str:
    return text if text.isprintable() else ascii(text)
