"""Modes: what to send for each observation. A mode knows no wire format.

A mode is a pure function of the observations. Its memos only make it faster.
"""

from typing import Protocol

from hashedcontext.observation import Observation, Rewrite


class Mode(Protocol):
    def compress(self, observations: list[Observation]) -> Rewrite: ...

    def restore(self, observations: list[Observation]) -> list[str]:
        """The original texts, given the observations as they were sent."""

    def ends_in_tail(self, observations: list[Observation], last_text: str) -> bool:
        """Whether the last text of a request as sent is ours, rather than the client's."""
