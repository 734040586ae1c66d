"""What a wire format hands to a mode, and what it gets back."""

from hashlib import sha256
from typing import NamedTuple


class Observation(NamedTuple):
    """The text that a tool returned, and what its call did."""

    text: str
    read: str | None = None
    """The path of the file, when the text is all of one."""
    edited: tuple[str, ...] = ()
    """The paths that the call set out to change."""


class Rewrite(NamedTuple):
    """One text for each observation, and what to add after the last message."""

    texts: list[str]
    tail: str | None = None


# JSON can carry lone surrogates, which strict UTF-8 refuses.
def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def to_text(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")


def digest_of(text: str) -> str:
    return sha256(to_bytes(text)).hexdigest()
