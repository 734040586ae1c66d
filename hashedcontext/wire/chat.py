"""OpenAI Chat Completions: calls in an assistant's `tool_calls`, results in `tool` messages."""

from collections.abc import Mapping
from typing import Any

from hashedcontext.observation import Observation, Rewrite
from hashedcontext.wire import Request
from hashedcontext.wire.tools import NOTHING, Action, is_failure


class ChatConversation:
    def __init__(self, request: Request, actions: Mapping[tuple[str, str], Action]) -> None:
        """`actions` gives what a call does, from its name and arguments."""
        self._request = request
        messages = request.get("messages")
        self._messages: list[Any] = messages if isinstance(messages, list) else []
        self.observations: list[Observation] = []
        # Where each observation lies: its message, and its part if the content is a list.
        self._places: list[tuple[int, int | None]] = []

        # Some models reuse ids, so a result belongs to the latest call with its id.
        calls: dict[str, Action] = {}
        for index, message in enumerate(self._messages):
            if not isinstance(message, dict):
                continue
            role = message.get("role")
            if role == "tool":
                call_id = message.get("tool_call_id")
                action = calls.get(call_id, NOTHING) if isinstance(call_id, str) else NOTHING
                content = message.get("content")
                if isinstance(content, str):
                    read = action.read if action.read and not is_failure(content) else None
                    self.observations.append(Observation(content, read, action.edited))
                    self._places.append((index, None))
                elif isinstance(content, list) and content:
                    self._observe_parts(index, content, action)
                elif action.edited:
                    # No mode changes an empty text, but the edit must still be known.
                    self.observations.append(Observation("", None, action.edited))
                    self._places.append((index, None))
            elif role == "assistant" and isinstance(message.get("tool_calls"), list):
                for call in message["tool_calls"]:
                    try:
                        calls[call["id"]] = NOTHING
                        # A custom tool, such as apply_patch, takes free text instead of JSON.
                        tool = call.get("function") or call["custom"]
                        calls[call["id"]] = actions[
                            tool["name"], tool.get("arguments") or tool["input"]
                        ]
                    except (KeyError, TypeError, AttributeError):
                        continue  # A call of another shape touches no file that we know of.

    def _observe_parts(self, index: int, content: list[Any], action: Action) -> None:
        # Of several parts, none is known to be the whole file.
        alone = len(content) == 1
        for part, block in enumerate(content):
            if isinstance(block, dict) and isinstance(block.get("text"), str):
                read = action.read if alone and not is_failure(block["text"]) else None
                self.observations.append(Observation(block["text"], read, action.edited))
                self._places.append((index, part))

    def last_text(self) -> str | None:
        last = self._messages[-1] if self._messages else None
        if isinstance(last, dict) and last.get("role") == "user":
            content = last.get("content")
            return content if isinstance(content, str) else None
        return None

    def write(self, rewrite: Rewrite, *, drop_tail: bool = False) -> Request:
        if not self._messages:
            return dict(self._request)
        messages = self._messages.copy()
        for (index, part), was, text in zip(
            self._places, self.observations, rewrite.texts, strict=True
        ):
            if text == was.text:
                continue
            message = messages[index] = messages[index].copy()
            if part is None:
                message["content"] = text
            else:
                blocks = message["content"] = message["content"].copy()
                blocks[part] = {**blocks[part], "text": text}
        if drop_tail:
            messages.pop()
        if rewrite.tail is not None:
            messages.append({"role": "user", "content": rewrite.tail})
        return {**self._request, "messages": messages}
