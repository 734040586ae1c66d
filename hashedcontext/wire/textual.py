"""Agents that write their calls as text, and get the results as user messages.

A user message counts as a result only if it has the harness's own wording and answers a call of
that harness's kind. Anything else there is a person's.
"""

import re
from collections.abc import Iterator

MAX_ARGUMENTS = 20
ENVIRONMENT = "environment_details"
"""The state of the editor, which Cline adds to every result. It answers no call."""
_CLINE = re.compile(r"\[(\w{1,80})(?: for '.{0,4000}?')?\] Result:(\n|\Z)", re.DOTALL)
_OPENINGS = {
    "fence": re.compile(r"<returncode>-?\d{1,9}</returncode>\n"),
    "function": re.compile(r"(?:OBSERVATION|Observation):\s|EXECUTION RESULT of \[\w{1,80}\]:\n"),
}
_PROMPT = re.compile(r"\n\(Open file: .*\)\n\(Current directory: .*\)\nbash-\$\Z")
_FENCE = re.compile(r"```\w*[ \t]*\r?\n")
_FUNCTION = re.compile(r"<function=([\w.-]{1,80})>")
_ELEMENT = re.compile(r"<(\w{1,80})>")
_PARAMETER = re.compile(r"<(parameter)=(\w{1,80})>")


def results(texts: list[str]) -> Iterator[tuple[int, str, bool]]:
    """Which of a message's texts are results: each with its kind of call, and whether it is headed."""
    if not texts:
        return
    for kind, opening in _OPENINGS.items():
        if opening.match(texts[0]):
            yield 0, kind, True
            return
    if _PROMPT.search(texts[0], max(len(texts[0]) - 1000, 0)):
        yield 0, "fence", True
        return
    blocks = enumerate(texts)
    for index, text in blocks:
        if header := _CLINE.match(text):
            if header[2]:
                yield index, f"<{header[1]}>", True
            elif next(blocks, None):
                yield index + 1, f"<{header[1]}>", False
        elif (
            index
            and text.startswith("<environment_details>\n")
            and text.endswith("</environment_details>")
        ):
            yield index, ENVIRONMENT, True


def call_in(reply: str, kind: str) -> tuple[str, dict[str, str]] | None:
    """The name and arguments of the call of that kind."""
    if kind == ENVIRONMENT:
        return (ENVIRONMENT, {}) if "</" in reply else None
    if kind == "fence":
        end = reply.rfind("\n```")
        opening = _FENCE.search(reply, max(reply.find("```bash", 0, max(end, 0)), 0), end + 1)
        return opening and ("bash", {"command": reply[opening.end() : end]})
    if kind == "function":
        found = _FUNCTION.search(reply)
        return found and (found[1], _arguments(reply, found.end(), _PARAMETER))
    start = reply.find(kind)
    return (kind[1:-1], _arguments(reply, start + len(kind), _ELEMENT)) if start >= 0 else None


def _arguments(reply: str, position: int, tag: re.Pattern[str]) -> dict[str, str]:
    arguments = {}
    for _ in range(MAX_ARGUMENTS):
        opening = tag.search(reply, position)
        if not opening or (position := reply.find(f"</{opening[1]}>", opening.end())) < 0:
            break
        arguments[opening.groups()[-1]] = reply[opening.end() : position].strip("\n")
    return arguments
