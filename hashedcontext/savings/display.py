"""The report of `savings` on a terminal, in 80 columns."""

import shlex
import sys
import textwrap
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TypeVar

from rich.cells import cell_len, chop_cells
from rich.console import Console
from rich.progress import track

from hashedcontext.billing.money import money
from hashedcontext.savings.accounts import FORCED
from hashedcontext.savings.advice import COMMAND, advice, notes
from hashedcontext.savings.totals import Report
from hashedcontext.savings.wording import counted, percent, printable

T = TypeVar("T")
WIDTH = 80
MAX_REASONS = 5
SPENT_ON = {
    "reads": "Cache reads",
    "writes": "Cache writes, and other new input",
    "expiry": "Sent again after the cache expired",
    "misses": "Sent again for other causes",
    "output": "Output",
}


def progress(steps: Iterable[T], total: int) -> Iterable[T]:
    """The same steps, with a bar if there is a terminal to show it."""
    console = Console(stderr=True)
    return track(
        steps, "Replaying", total, console=console, transient=True, disable=not console.is_terminal
    )


def show(report: Report, flags: str = "", runnable: Collection[str] = ()) -> None:
    """Print a report. `flags` and `runnable` are for the command that its advice gives."""
    text = "\n\n".join(filter(None, map("\n".join, _sections(report, flags, runnable))))
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding))


def _sections(report: Report, flags: str, runnable: Collection[str]) -> Iterator[Iterable[str]]:
    priced = "money" in report["append_only"]
    yield _prose(
        f"Read {counted(folder['files'], 'log')} in {printable(folder['path'])}"
        for folder in report["folders"]
    )
    if report["empty_folders"] and not report["folders"]:
        yield _prose([f"No logs in {', '.join(map(printable, report['empty_folders']))}."])
    if report["conversations"] or report["recorded"]["requests"]:
        if report["recorded"]["dollars"]:
            yield _spent(report, priced=priced)
            yield _saved(report)
            yield _groups("Saved, by agent", report["by_agent"], list(report["modes"]))
            yield _groups("Saved, by turns", report["by_length"], list(report["modes"]))
        if report["estimated"]["conversations"] or not report["recorded"]["dollars"]:
            yield _estimate(report, priced=priced)
        yield from map(_prose, advice(report, flags, runnable))
        yield _prose(notes(report, priced=priced))
    yield _prose(_skipped(report))


def _spent(report: Report, *, priced: bool) -> Iterator[str]:
    recorded = report["recorded"]
    dollars = recorded["dollars"]
    yield from _prose(
        [
            f"Spent: {money(dollars)} at {'your' if priced else 'list'} prices, "
            "from the token counts in the logs.",
            f"{counted(recorded['requests'], 'request')} in "
            f"{counted(recorded['conversations'], 'conversation')}: "
            f"{recorded['input_tokens']:,} tokens in, {recorded['output_tokens']:,} out.",
        ]
    )
    if recorded["unpriced_requests"]:
        yield f"This cost leaves out {counted(recorded['unpriced_requests'], 'request')} with no known price."
    if (unlogged := recorded["unlogged_output_dollars"]) > 0.01 * dollars:
        yield from _prose(
            [
                "Some logs count too few output tokens, as older versions of Claude Code did. "
                f"Judging by the text of the replies, you paid about {money(unlogged)} more."
            ]
        )
    yield ""
    parts, largest = recorded["spent_on"].items(), max(recorded["spent_on"].values())
    yield from _table([(SPENT_ON[p], money(d, largest), percent(d / dollars)) for p, d in parts])


def _saved(report: Report) -> Iterator[str]:
    if not any(row["least_saved"] for row in report["modes"].values()):
        return
    rows = [("Mode", "Would have saved", "Of the bill", "At worst")]
    largest = max(abs(row["dollars_saved"]) for row in _modes(report).values())
    for name, row in _modes(report).items():
        shares = (row["share_saved"], row["least_saved"]["share_saved"])
        rows.append((name, money(row["dollars_saved"], largest), *map(percent, shares)))  # type: ignore[arg-type]
    yield from _table(rows)
    yield '"At worst" is the share saved in the conversation that gains least.'
    if {"a", "b"} <= report["modes"].keys():
        yield "The modes a and b are from the preprint that this project tests."
    if any(row["least_saved"]["share_saved"] < 0 for row in _modes(report).values()):
        yield "A negative saving means that the mode would have cost more."
    if bound := report["bound_by_thinking"]:
        rows_of = (f"`{mode}` acts as `{used}`" for mode, used in report["stand_ins"].items())
        yield from _prose(
            [
                f"Claude's thinking prevents changes to earlier messages in "
                f"{counted(bound, 'conversation')}. There, {' and '.join(rows_of)}, "
                f"unless you give{FORCED}."
            ]
        )


def _groups(title: str, groups: Report, modes: list[str]) -> Iterator[str]:
    billed = {name: part for name, part in groups.items() if part["recorded"]["dollars"]}
    if len(billed) > 1:
        rows = [[title, "Spent", *modes]]
        largest = max(part["recorded"]["dollars"] for part in billed.values())
        for name, part in billed.items():
            shares = [percent(row["share_saved"]) for row in part["modes"].values()]
            shares = shares or ["unknown"] * len(modes)
            rows.append([name, money(part["recorded"]["dollars"], largest), *shares])
        yield from _table(rows)


def _estimate(report: Report, *, priced: bool) -> Iterator[str]:
    """Of the conversations with no usage or, if nothing has a price, of all."""
    estimated, apart = report["estimated"], bool(report["recorded"]["dollars"])
    sentences = []
    if not apart and (recorded := report["recorded"])["requests"]:
        sentences.append(
            f"The logs record {recorded['input_tokens']:,} tokens in and "
            f"{recorded['output_tokens']:,} out, but none of their models has a known price."
        )
    if estimated["conversations"]:
        title = "Estimate, not included above" if apart else "Estimate"
        cost = (
            f", or {money(estimated['dollars'])} for the models with a known price"
            if estimated["dollars"]
            else ""
        )
        sentences.append(
            f"{title}: no usage is logged for "
            f"{counted(estimated['requests'], 'request')}, "
            f"including {counted(estimated['conversations'], 'whole conversation')}. Their text is about "
            f"{estimated['input_tokens']:,} input tokens{cost}."
        )
    if not report["modes"]:
        yield from _prose(sentences)
        return
    prices = "at your prices" if priced else "if cached input costs a tenth of the price"
    yield from _prose([" ".join([*sentences, f"Savings on the input bill, {prices}:"])])
    yield ""
    modes = _modes(report).items()
    bills = {name: (row["estimated"] if apart else row)["bill"] for name, row in modes}
    yield from _table([(name, f"about {percent(1 - bill)}") for name, bill in bills.items()])


def _modes(report: Report) -> Report:
    forced = report["rewrite_thinking"] if report["bound_by_thinking"] else {}
    return dict(report["modes"]) | {name + FORCED: row for name, row in forced.items()}


def _skipped(report: Report) -> Iterator[str]:
    by_reason: dict[str, list[str]] = {}
    for entry in report["skipped"]:
        by_reason.setdefault(entry["reason"], []).append(entry["file"])
    groups = list(by_reason.items())
    for reason, (first, *others) in groups[:MAX_REASONS]:
        more = f" and {len(others):,} more" if others else ""
        yield f"Skipped {printable(first)}{more}: {printable(reason)}."
    if rest := sum(len(files) for _, files in groups[MAX_REASONS:]):
        yield f"Skipped {rest:,} more. Use --json to list them."


def _table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """The first column to the left, and the rest to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    gap = " " * (3 if sum(widths) + 3 * len(widths) <= WIDTH else 1)
    for first, *others in rows:
        cells = map(str.rjust, others, widths[1:])
        yield "  " + gap.join([first.ljust(widths[0]), *cells])


def _prose(paragraphs: Iterable[str]) -> Iterator[str]:
    for paragraph in paragraphs:
        if paragraph.startswith(COMMAND):
            yield _command(paragraph)
            continue
        for line in textwrap.wrap(paragraph, WIDTH, break_on_hyphens=False):
            # A path may hold characters that are two columns wide.
            yield from chop_cells(line, WIDTH) if cell_len(line) > WIDTH else [line]


def _command(command: str) -> str:
    """Broken only between its words, so that a shell reads it the same."""
    first, *words = map(shlex.quote, shlex.split(command))
    lines = [COMMAND + first]
    for word in words:
        if cell_len(f"{lines[-1]} {word} \\") <= WIDTH:
            lines[-1] += f" {word}"
        else:
            lines.append(2 * COMMAND + word)
    return " \\\n".join(lines)
