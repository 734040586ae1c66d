"""A conversation as a log recorded it: every request that the agent sent, in its wire format."""

import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hashedcontext.wire import FORMATS, Conversation

Item = dict[str, Any]

MAX_HISTORY = 20_000
"""Messages or items with no compaction. Replaying takes time as their square."""


class Unreadable(Exception):
    """Why a file is skipped."""


class Turn(NamedTuple):
    length: int
    """How many of its era's items the request held."""
    usage: int | None
    """The prompt's tokens, as the provider counted them."""


@dataclass
class Era:
    """A stretch in which history only grew. A compaction or a rewind begins another."""

    items: list[Item] = field(default_factory=list)
    turns: list[Turn] = field(default_factory=list)


class Recording:
    def __init__(self, agent: str, format: str, **fields: Any) -> None:
        self.agent, self.fields = agent, fields
        """The request's fields besides its history."""
        self.format: type[Conversation] = FORMATS[format]
        self.eras = [Era()]

    @property
    def items(self) -> list[Item]:
        return self.eras[-1].items

    @property
    def turns(self) -> int:
        return sum(len(era.turns) for era in self.eras)

    def add(self, item: Item) -> None:
        if len(self.items) >= MAX_HISTORY:
            raise Unreadable(f"one history in it is over the limit of {MAX_HISTORY:,} messages")
        self.items.append(item)

    def call(self, usage: Any = None) -> None:
        """The model is called with the history so far."""
        self.eras[-1].turns.append(Turn(len(self.items), _tokens(usage)))

    def reply(self, item: Item, usage: Any = None) -> None:
        self.call(usage)
        self.add(item)

    def measure(self, usage: Any) -> None:
        """For a log that gives the last call's usage after it."""
        turns = self.eras[-1].turns
        if turns and turns[-1].usage is None:
            turns[-1] = Turn(turns[-1].length, _tokens(usage))

    def restart(self, items: list[Item]) -> None:
        self.eras.append(Era(items))


def says(role: str, text: Any) -> Item:
    return {"role": role, "content": text}


def calls(text: Any, *called: tuple[Any, Any, Any]) -> Item:
    """A reply in Chat Completions, from the id, name and arguments of each call."""
    listed = [
        {"id": id, "type": "function", "function": {"name": name, "arguments": _json(arguments)}}
        for id, name, arguments in called
    ]
    return says("assistant", text) | ({"tool_calls": listed} if listed else {})


def returns(id: Any, output: Any) -> Item:
    return {"role": "tool", "tool_call_id": id, "content": output}


def at(value: Any, *path: str | int) -> Any:
    """What lies there, or None. Logs leave much out, and hold null for more."""
    for key in path:
        try:
            value = value[key]
        except (LookupError, TypeError):
            return None
    return value


def total(usage: Any, *keys: str) -> int:
    return sum(_tokens(at(usage, key)) or 0 for key in keys)


def _tokens(usage: Any) -> int | None:
    return usage if type(usage) is int and 0 < usage < 10**8 else None


def _json(arguments: Any) -> str:
    return arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
