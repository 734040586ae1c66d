"""The wording that the model sees, and the escaping that keeps it apart from anyone else's.

Changing a word here rewrites the history of every conversation in flight, and breaks its cache.
"""

import json
import re
from typing import NamedTuple

from hashedcontext.errors import RestoreError

CACHED = "CACHED"
UNCHANGED = "UNCHANGED since the last read"
CURRENT = "CURRENT"
EDITED = "EDITED since this read; read it again for its current text"

_NAMES = r"\[/?(?:HASH_STUB|FILE_DIFF|LIVE_FILE)\]"
_ANYWHERE = re.compile(_NAMES)
_LOOKALIKE = re.compile(rf"^(?=\\*{_NAMES})", re.MULTILINE)
_ESCAPED = re.compile(rf"^\\(?=\\*{_NAMES})", re.MULTILINE)
_HEADER = r"path: [^\n]*\nsha256: (?P<digest>[0-9a-f]{64})\n"
_STUB = re.compile(rf"\[HASH_STUB\]\n{_HEADER}state: [^\n]*\n\[/HASH_STUB\]")
_DIFF = re.compile(rf"\[FILE_DIFF\]\n{_HEADER}(?P<hunks>.*)\[/FILE_DIFF\]", re.DOTALL)


class Reference(NamedTuple):
    """A stub, or with `hunks` a diff. The digest is of the text that it stands for."""

    digest: str
    hunks: str | None = None


def stub(path: str, digest: str, state: str) -> str:
    return f"[HASH_STUB]\n{_header(path, digest)}state: {state}\n[/HASH_STUB]"


def file_diff(path: str, digest: str, hunks: str) -> str:
    return f"[FILE_DIFF]\n{_header(path, digest)}{hunks}[/FILE_DIFF]"


def live_file(path: str, digest: str, state: str, escaped: str) -> str:
    return f"[LIVE_FILE]\n{_header(path, digest)}state: {state}\n{escaped}\n[/LIVE_FILE]"


def is_tail(text: str) -> bool:
    return text.startswith("[LIVE_FILE]\n") and text.endswith("\n[/LIVE_FILE]")


def parse(text: str) -> Reference | None:
    """The reference that an observation was replaced by, or None where it went out whole."""
    if not text.startswith(("[HASH_STUB]", "[FILE_DIFF]")):
        return None
    match = _STUB.fullmatch(text) or _DIFF.fullmatch(text)
    if not match:
        raise RestoreError(
            f"A marker is malformed: {text[:80]!r}. Restore the request as `compress` returned it."
        )
    return Reference(match["digest"], match.groupdict().get("hunks"))


def escape(text: str) -> str:
    """Put one more backslash before each line that begins like a marker, escaped or not."""
    return _LOOKALIKE.sub(r"\\", text) if _ANYWHERE.search(text) else text


def unescape(text: str) -> str:
    return _ESCAPED.sub("", text) if _ANYWHERE.search(text) else text


def _header(path: str, digest: str) -> str:
    # A path with a line break in it could otherwise forge the rest of a marker.
    shown = path if path.isprintable() else json.dumps(path)
    return f"path: {shown}\nsha256: {digest}\n"
