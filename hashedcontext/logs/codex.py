"""Codex: Responses items among other events. No record marks where a model call begins."""

from collections.abc import Iterator
from typing import Any

from hashedcontext.logs.recording import Recording, at, says
from hashedcontext.logs.rollout import add_item

MAX_ERAS = 20


def recognises(value: Any) -> bool:
    return (
        at(value, "type") in ("session_meta", "response_item") and at(value, "payload") is not None
    )


def read(values: Iterator[Any]) -> Iterator[Recording]:
    recording = Recording("codex", "responses")
    # Older versions log a call's usage before its items, and newer ones after.
    ahead, usage = False, None
    for record in values:
        kind, payload = at(record, "type"), at(record, "payload")
        if kind == "session_meta":
            recording.fields["instructions"] = at(payload, "base_instructions", "text")
        elif kind == "turn_context":
            recording.fields.setdefault("model", payload.get("model"))
        elif kind == "response_item":
            add_item(recording, payload, usage if ahead else None)
        elif kind == "compacted":
            if len(recording.eras) >= MAX_ERAS:
                yield recording
                recording = Recording("codex", "responses", **recording.fields)
            recording.restart(
                payload.get("replacement_history") or [says("user", payload["message"])]
            )
        elif tokens := at(payload, "info", "last_token_usage", "input_tokens"):
            ahead, usage = ahead or not recording.turns, tokens
            if not ahead:
                recording.measure(tokens)
    yield recording
