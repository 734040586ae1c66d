"""Turning a rope back into contiguous bytes."""

from typing import Any

from corpora.text import share_text as setup
from corpora.text import text
from studies.ropes import Row, counted, digest, hashed, seconds

__all__ = ["copy", "hashrope", "pypi", "ropey", "setup"]


def hashrope(trial: Any) -> Row:
    rope = hashed(text(trial, trial.factors["size"]))
    flatten: Any = {"resplit": _by_splitting, "drop_last": lambda rope: bytes(rope[:-1])}.get(
        trial.fault, bytes
    )
    flat, counts = counted(lambda: flatten(rope))
    return {**counts, "content": digest(flat), "seconds": seconds(trial, lambda: flatten(rope))}


def copy(trial: Any) -> Row:
    return _flattened(trial, memoryview(text(trial, trial.factors["size"])).tobytes)


def ropey(trial: Any) -> Row:
    import ropey_py

    return _flattened(trial, ropey_py.Rope(text(trial, trial.factors["size"]).decode()).get_bytes)


def pypi(trial: Any) -> Row:
    from baselines import pypi_hashrope

    rope = pypi_hashrope.build(text(trial, trial.factors["size"]))
    return _flattened(trial, lambda: pypi_hashrope.flatten(rope))


def _flattened(trial: Any, flatten: Any) -> Row:
    return {"content": digest(flatten()), "seconds": seconds(trial, flatten)}


def _by_splitting(rope: Any) -> bytes:
    half = len(rope) // 2
    return bytes(rope) if half < 500 else _by_splitting(rope[:half]) + _by_splitting(rope[half:])
