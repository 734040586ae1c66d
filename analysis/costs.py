"""Sums of tokens over stubs mean nothing alone, and the bounds show the rest of these."""

from typing import Any


def figures(records: Any) -> dict[str, Any]:
    return dict.fromkeys(["stub_tokens", "seconds_an_event"])
