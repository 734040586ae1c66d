"""Persistent ropes of bytes or token ids, with fingerprints. N is a rope's length.

Hashes are worked out when first needed, so the first comparison of new elements also costs O(new).
"""

from collections.abc import Iterable, Iterator
from typing import Any, SupportsIndex, TypeAlias, final, overload

from _typeshed import ReadableBuffer

__all__ = ["Index", "Rope", "counters"]

_Elements: TypeAlias = Rope | ReadableBuffer | Iterable[int]

@final
class Rope:
    """An immutable sequence of bytes or of uint32 token ids. Every edit gives a new rope."""

    def __new__(cls, elements: _Elements = b"") -> Rope:
        """Bytes from a buffer of bytes; ids from a buffer of uint32 or any iterable. O(N)."""

    @property
    def itemsize(self) -> int:
        """1 for bytes, and 4 for ids."""

    def __len__(self) -> int: ...
    def __add__(self, other: Rope, /) -> Rope:
        """O(log N)."""

    def __mul__(self, count: SupportsIndex, /) -> Rope:
        """O(1), and O(log count) to hash."""

    def __rmul__(self, count: SupportsIndex, /) -> Rope: ...
    @overload
    def __getitem__(self, index: SupportsIndex, /) -> int: ...
    @overload
    def __getitem__(self, index: slice, /) -> Rope:
        """O(log N). The step must be 1."""

    def __iter__(self) -> Iterator[int]: ...
    def __bytes__(self) -> bytes:
        """Ids come as little-endian uint32. O(N)."""

    def __eq__(self, other: object, /) -> bool:
        """By fingerprint. O(1)."""

    def __hash__(self) -> int: ...
    def splice(self, start: int, deleted: int, inserted: _Elements) -> Rope:
        """With `deleted` elements from `start` replaced. O(log N)."""

    def lcp(self, other: Rope, *, exact: bool = False) -> int:
        """The length of the longest common prefix, in O(log N) comparisons of fingerprints.

        `exact` compares the elements themselves instead, in O(N).
        """

    def fingerprint(self, length: int | None = None) -> bytes:
        """Of the rope, or of its first `length` elements. O(log N).

        It is keyed for this process, and gives the key away: never store or send one.
        """

@final
class Index:
    """A set of ropes that finds which shares the longest prefix with another."""

    def __new__(cls, ropes: Iterable[Rope] = ()) -> Index: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Rope]: ...
    def add(self, rope: Rope) -> None:
        """O(log N) comparisons, however many are stored."""

    def longest(self, query: Rope) -> tuple[int, Rope | None]:
        """The longest match, and a stored rope that has it. O(log N) comparisons."""

def counters() -> dict[str, int]:
    """This process's running totals. Subtract two readings to count one operation."""

def _inspect(rope: Rope) -> dict[str, Any]: ...
def _choose_kernel(*, portable: bool) -> str: ...
