"""Short conversations with several questions each, so that a prefix cache does most of the work.

Each kind of question needs one notation:

- "reread" asks for the exact text of two lines of a second read, which a mode sends as a reference.
- "number" asks for the number of a line, which `fold` leaves out.
- "line" asks the reverse, as a traceback does: which line has a given number.
- "edit" asks for the exact text of two lines, from the same thinned numbering.
"""

from random import Random
from typing import NamedTuple

from corpora.workloads.prompts import Message
from corpora.workloads.quizzes import MAIN, add_calls, anchors

SYSTEM = "You are a coding agent. Answer from the files that you have read."
INSERTED = "import os"
FEWEST_LINES = 18
"""`fold` does not thin the numbers of a shorter file."""


class ShortQuestion(NamedTuple):
    """A question on the file that the agent read last."""

    history: list[Message]
    text: str
    opening: str
    """The start of the answer, for a model that is too small to keep to a format."""
    answer: str
    lines: dict[int, str]
    """The lines of that file that hold the answer, by their numbers."""
    text_if_begun: str = ""
    """What to ask in place of `text` when the answer is begun for the model."""


def is_suitable(code: str, count: int) -> bool:
    """Whether `fold` thins this file's numbers, and it has room for `count` questions of a kind."""
    return code.count("\n") >= FEWEST_LINES and len(_edit_starts(code)) >= count


def case(
    code: str, count: int, rng: Random, *, exposed: bool = False
) -> dict[str, list[ShortQuestion]]:
    """`count` questions of each kind. All but "reread" share one read of `code`.

    `exposed` is for a control. It asks about the first line of each read, which no notation hides.
    """
    lines = dict(enumerate(code.removesuffix("\n").split("\n"), 1))
    changed = dict(enumerate([INSERTED, *lines.values()], 1))
    system: list[Message] = [{"role": "system", "content": SYSTEM}]
    history = _read(system, "Read the files.", lines)
    longer = _read(history, "I changed it.", changed)
    numbers = [1] * count if exposed else rng.sample(_unnumbered(code), count)
    starts = rng.sample(_edit_starts(code), count)
    moved = [0] * count if exposed else [n + 1 for n in rng.sample(_edit_starts(code), count)]
    return {
        "reread": [_edit(longer, start, changed) for start in moved],
        "number": [_number(history, number, lines[number]) for number in numbers],
        "line": [_line(history, number, lines[number]) for number in numbers],
        "edit": [_edit(history, start, lines) for start in starts],
    }


def without_files(history: list[Message]) -> list[Message]:
    """The same conversation, in which every file is empty."""
    return [m | {"content": ""} if m["role"] == "tool" else m for m in history]


def _number(history: list[Message], number: int, line: str) -> ShortQuestion:
    text = f"What is the number of this line in {MAIN}?\n{line.strip()}"
    return ShortQuestion(history, text, "That is line", str(number), {number: line})


def _line(history: list[Message], number: int, line: str) -> ShortQuestion:
    text, opening = f"What is on line {number} of {MAIN}?", f"Line {number} is:\n```python\n"
    return ShortQuestion(history, text, opening, line.strip(), {number: line})


def _edit(history: list[Message], number: int, lines: dict[int, str]) -> ShortQuestion:
    before, first, second = (lines.get(number + offset, "") for offset in (-1, 0, 1))
    return ShortQuestion(
        history,
        f"Copy this line and the next exactly, in a code block, without line numbers.\n{first}",
        f"```python\n{before}\n{first}",
        f"{first}\n{second}",
        {number: first, number + 1: second},
        # Asked for two lines, SmolLM2-1.7B stops after one.
        text_if_begun=f"Copy all of {MAIN}, without line numbers.",
    )


def _unnumbered(code: str) -> list[int]:
    """The numbers of the lines that occur only once, and whose numbers `fold` leaves out."""
    numbers = (row + 1 for row in anchors(code))
    return [number for number in numbers if number % 10 and 1 < number < code.count("\n")]


def _edit_starts(code: str) -> list[int]:
    """Those of them whose next line also occurs only once. That line may keep its number."""
    unique = {row + 1 for row in anchors(code)}
    # A reference quotes the last line of the file.
    unique.discard(code.count("\n"))
    return [number for number in _unnumbered(code) if number + 1 in unique]


def _read(earlier: list[Message], request: str, lines: dict[int, str]) -> list[Message]:
    history = [*earlier, {"role": "user", "content": request}]
    listing = "".join(f"{number:6}\t{line}\n" for number, line in lines.items())
    add_calls(history, "read_file", [({"path": MAIN}, listing)])
    return [*history, {"role": "assistant", "content": "Done."}]
