"""Line numbers stay on both sides of each gap, and the legend names about every tenth line.

Those lines are named in the legend because a small model copies a number from the middle of a text
into its edits. A line without its number has no separator either, which would cost most of what
the number did.

A small model cannot count from a named line to another. So this fold leaves alone all numbers that
the agent asked for, as with `nl` or a search, and those of an agent that edits by line number.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import compress, count
from operator import add
from typing import NamedTuple

from hashedcontext.rewrite.observation import Call

WORDING = "[FOLDED: line numbers left out"
LEGEND = re.compile(re.escape(WORDING) + r"(?:\. Lines begin: [^\n]*)?\]\n")
EVERY = 10
BLOCK = 64
FEWEST = 14
"""Numbers to leave out. A legend that names one line costs about 25 tokens, and a number over two."""
DISTINCT = 12
"""The legend names a line only if no other line begins with the same so many characters."""

_NUMBER = r"( {0,8}+[1-9]\d{0,8})(→|\t| ?\| ?|: ?)"
_ANYWHERE = re.compile(rf"\n{_NUMBER}", re.A)
_NUMBERED = re.compile(_NUMBER, re.A)
# To the end of a word, since part of one takes more tokens. With no bracket, it holds no marker.
_QUOTE = re.compile(rf"[^`\[\]\r]{{{DISTINCT}}}\w{{0,{DISTINCT}}}")
_UNGAPPED = re.compile(r"^ *\d+(?: ?\||:)[^ \r\n]", re.A | re.M)
_GAPPED = re.compile(r"^ *\d+(?: ?\||:) \S", re.A | re.M)
# For each separator, the kinds of file whose own lines may begin with a count and that separator.
_SELF_NUMBERED = {
    "\t": (".tsv", ".tab", ".dat", ".txt"),
    "|": (".psv", ".csv", ".dat", ".txt", ".md"),
    ":": (".yaml", ".yml", ".properties", ".dat", ".txt"),
}


class _Run(NamedTuple):
    """Lines that a tool numbered one after another."""

    row: int
    first_number: int
    bare_lines: list[str]


def fold(text: str, call: Call) -> str | None:
    """Only for numbers that a read tool has added."""
    if not (call.numbers_unneeded and _ANYWHERE.search(text)):
        return None
    # A space after the separator is the tool's only if every line has one, and some have just one.
    gapped = bool(_GAPPED.search(text)) and not _UNGAPPED.search(text)
    lines = text.split("\n")
    runs = list(_runs(lines, call, gapped=gapped))
    beginnings = Counter([line.lstrip()[:DISTINCT] for run in runs for line in run.bare_lines])
    landmarks, left_out = [], 0
    for run in runs:
        bare, last = run.bare_lines, len(run.bare_lines) - 1
        kept = {0, last}
        for tenth in range(-run.first_number % EVERY, last - EVERY // 2, EVERY):
            if tenth < EVERY // 2:
                continue
            if landmark := _landmark(run, tenth, beginnings):
                landmarks.append(landmark)
            else:
                kept.add(tenth)
        # A line that would seem to be numbered keeps its own number too.
        if _ANYWHERE.search("\n".join(bare)):
            kept.update(compress(count(), map(_NUMBERED.match, bare)))
        for at in kept:
            bare[at] = lines[run.row + at]
        lines[run.row : run.row + len(bare)] = bare
        left_out += len(bare) - len(kept)
    if left_out < FEWEST:
        return None
    index = f". Lines begin: {', '.join(landmarks)}" if landmarks else ""
    return f"{WORDING}{index}]\n" + "\n".join(lines)


def unfold(legend: re.Match[str], body: str) -> str:
    """The lines between two numbered ones are numbered, where exactly so many are missing."""
    # Each numbered line gives three pieces: its number, its separator, and all up to the next.
    before, *pieces = _ANYWHERE.split("\n" + body)
    numbers, separators, rests = pieces[::3], pieces[1::3], pieces[2::3]
    parts = [before]
    for at, (number, separator, rest) in enumerate(zip(numbers, separators, rests, strict=True)):
        first, rows = int(number), rest.split("\n")
        if separators[at + 1 : at + 2] == [separator] and int(numbers[at + 1]) == first + len(rows):
            parts += map(add, _prefixes(len(number), separator, first, len(rows)), rows)
        else:
            parts.append(number + separator + rest)
    return "\n".join(parts)[1:]


def _landmark(run: _Run, start: int, beginnings: Counter[str]) -> str | None:
    """The number and beginning of the first of ten lines that no other line can be taken for."""
    for at in range(start, min(start + EVERY, len(run.bare_lines) - 1)):
        line = run.bare_lines[at].lstrip()
        if beginnings[line[:DISTINCT]] == 1 and (quote := _QUOTE.match(line)):
            return f"{run.first_number + at} `{quote[0]}`"
    return None


def _runs(lines: list[str], call: Call, *, gapped: bool) -> Iterator[_Run]:
    row = 0
    while row < len(lines):
        found = _NUMBERED.match(lines[row])
        prefixes = _counting_on(lines, row, found) if found else [""]
        end = row + len(prefixes)
        share = len(prefixes) / len(lines)
        if found and len(prefixes) > 2 and _is_the_tools(found[2], share, call, gapped=gapped):
            yield _Run(row, int(found[1]), list(map(str.removeprefix, lines[row:end], prefixes)))
        row = end


def _counting_on(lines: list[str], row: int, found: re.Match[str]) -> list[str]:
    """The prefixes of the lines that count on from this one."""
    length = 4
    while True:
        prefixes = _prefixes(len(found[1]), found[2], int(found[1]), length)
        agreeing = [*map(str.startswith, lines[row : row + length], prefixes), False].index(False)
        if agreeing < length:
            return prefixes[:agreeing]
        length = min(16 * length, len(lines) - row + 1)


def _prefixes(width: int, separator: str, first: int, length: int) -> list[str]:
    block, start = divmod(first, BLOCK)
    found = _block(width, separator, block)[start : start + length]
    while len(found) < length:
        block += 1
        found += _block(width, separator, block)[: length - len(found)]
    return found


@lru_cache(2**10)
def _block(width: int, separator: str, block: int) -> list[str]:
    return [f"{number:{width}}{separator}" for number in range(block * BLOCK, (block + 1) * BLOCK)]


def _is_the_tools(separator: str, share: float, call: Call, *, gapped: bool) -> bool:
    """Some read tools add no numbers, and a file may hold a numbered list or table."""
    if separator.endswith(" ") and not gapped:
        return False
    if any(path.endswith(_SELF_NUMBERED.get(separator.strip(" "), ())) for path in call.reads):
        return False
    return separator == "→" or share > 0.6
