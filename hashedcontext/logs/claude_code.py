"""Claude Code: a record a line, with one reply split over several records."""

from collections.abc import Iterator
from typing import Any

from hashedcontext.logs.recording import Item, Recording, at, says, total

USAGE = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
MAX_ERAS = 20
"""A log with more is given as several conversations, so that it need not be held whole."""


def recognises(value: Any) -> bool:
    return (
        at(value, "type") in ("user", "assistant") and at(value, "message", "content") is not None
    )


def read(values: Iterator[Any]) -> Iterator[Recording]:
    session, side = _Session(), _Session()
    for record in values:
        if not isinstance(record, dict) or session.has(record):
            continue
        if not record.get("isSidechain"):
            if session.is_fresh_start(record):
                yield session.recording
                session = _Session()
            session.take(record)
        elif not session.recording.items:
            side.take(record)
    # A sub-agent's own file holds nothing but its side chain.
    yield session.recording if session.recording.turns else side.recording


class _Session:
    def __init__(self) -> None:
        self.recording = Recording("claude-code", "messages")
        self._replies: dict[str, Item] = {}
        self._lengths: dict[Any, int] = {}
        """Of the history, as each record left it."""
        self._linked = False

    def has(self, record: Item) -> bool:
        """A session that is resumed may log its records again."""
        return record.get("uuid") in self._lengths

    def is_fresh_start(self, record: Item) -> bool:
        if record.get("subtype") == "compact_boundary":
            return len(self.recording.eras) >= MAX_ERAS
        return self._linked and recognises(record) and record.get("parentUuid", "") is None

    def take(self, record: Item) -> None:
        self._linked = self._linked or bool(self.recording.turns and record.get("parentUuid"))
        if record.get("subtype") == "compact_boundary":
            self._restart(0)
        elif recognises(record):
            content = record["message"]["content"]
            blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
            if record["type"] == "assistant":
                self._reply(record["message"], blocks)
            else:
                self._answer(record.get("parentUuid"), blocks)
        if record.get("uuid") and record.get("type") != "progress":
            self._lengths[record["uuid"]] = len(self.recording.items)

    def _reply(self, message: Item, blocks: list[Item]) -> None:
        if message.get("model") == "<synthetic>":
            return
        fields = self.recording.fields
        fields.setdefault("model", message.get("model"))
        if any("thinking" in block["type"] for block in blocks):
            fields["thinking"] = {"type": "adaptive"}
        if reply := self._replies.get(message.get("id", "")):
            reply["content"] += blocks
            return
        reply = says("assistant", list(blocks))
        self._replies = {message["id"]: reply} if message.get("id") else {}
        self.recording.reply(reply, total(message.get("usage"), *USAGE))

    def _answer(self, parent: Any, blocks: list[Item]) -> None:
        items = self.recording.items
        typed = not any(block["type"] == "tool_result" for block in blocks)
        if typed and self._lengths.get(parent, len(items)) < len(items):
            self._restart(self._lengths[parent])  # The person went back, and tried again.
            items = self.recording.items
        if items and items[-1]["role"] == "user":
            items[-1] = says("user", items[-1]["content"] + blocks)
        else:
            self.recording.add(says("user", blocks))

    def _restart(self, kept: int) -> None:
        self.recording.restart(self.recording.items[:kept])
        self._lengths = {uuid: n for uuid, n in self._lengths.items() if n <= kept}
        self._replies = {}
