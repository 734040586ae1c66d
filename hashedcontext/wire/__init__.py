"""Wire formats: where the observations lie in a request body. A format knows no mode."""

from hashedcontext.wire.chat import Chat
from hashedcontext.wire.conversation import Conversation, Request
from hashedcontext.wire.messages import Messages
from hashedcontext.wire.responses import Responses

__all__ = ["FORMATS", "Conversation", "Request", "format_of"]

FORMATS: dict[str, type[Conversation]] = {
    "chat": Chat,
    "responses": Responses,
    "messages": Messages,
}
_ANTHROPIC_KEYS = ("system", "anthropic_version", "stop_sequences")
_ANTHROPIC_BLOCKS = ("tool_use", "tool_result", "thinking", "redacted_thinking")


def format_of(request: Request) -> type[Conversation]:
    """By the request's shape. Plain text messages suit two formats, and then its model decides."""
    messages = request.get("messages")
    if not isinstance(messages, list):
        return Responses
    for message in messages:
        if not isinstance(message, dict):
            continue
        if message.get("role") == "tool" or message.get("tool_calls"):
            return Chat
        if isinstance(content := message.get("content"), list):
            for block in content:
                if isinstance(block, dict) and block.get("type") in _ANTHROPIC_BLOCKS:
                    return Messages
    if any(key in request for key in _ANTHROPIC_KEYS):
        return Messages
    opens_with_user = (
        messages and isinstance(messages[0], dict) and messages[0].get("role") == "user"
    )
    return Messages if opens_with_user and str(request.get("model")).startswith("claude") else Chat
