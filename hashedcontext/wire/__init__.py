"""Wire formats: where the observations lie in a request body. A format knows no mode."""

from typing import Any, Protocol

from hashedcontext.observation import Observation, Rewrite

Request = dict[str, Any]


class Conversation(Protocol):
    """One request, read in its format. Neither method alters it."""

    observations: list[Observation]

    def last_text(self) -> str | None:
        """The text that stands where a tail would."""

    def write(self, rewrite: Rewrite, *, drop_tail: bool = False) -> Request:
        """The same request with these texts for its observations."""
