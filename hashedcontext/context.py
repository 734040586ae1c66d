"""The library's face: wire format → observations → mode → the same wire format."""

from hashedcontext.memo import Memo
from hashedcontext.modes import Mode
from hashedcontext.modes.authoritative_tail import AuthoritativeTail
from hashedcontext.modes.lazy_tail import LazyTail
from hashedcontext.observation import Rewrite
from hashedcontext.vault import Vault
from hashedcontext.wire import Conversation, Request
from hashedcontext.wire.chat import ChatConversation
from hashedcontext.wire.tools import action_of


class Context:
    """Compresses and restores requests. One serves any number of conversations and threads.

    Args:
        mode: "a" (Authoritative Tail) or "b" (Lazy Tail).
        vault: Where replaced text is kept; by default the user's own.
        max_diffs_before_rebase: In Mode B, how many diffs of one file may follow each other
            before it goes out whole again. None means no limit.
    """

    def __init__(
        self, mode: str, vault: Vault | None = None, *, max_diffs_before_rebase: int | None = 10
    ) -> None:
        limit = max_diffs_before_rebase
        if limit is not None and (type(limit) is not int or limit < 0):
            raise ValueError(
                f"max_diffs_before_rebase is {limit!r}. Give a whole number from 0 up, "
                "or None for no limit."
            )
        vault = Vault() if vault is None else vault
        if not isinstance(vault, Vault):
            raise TypeError(f"vault is {vault!r}. Give a Vault: Vault(path).")
        self._mode: Mode
        if mode == "a":
            self._mode = AuthoritativeTail(vault)
        elif mode == "b":
            self._mode = LazyTail(vault, limit)
        else:
            raise ValueError(f'There is no mode {mode!r}. Choose "a" or "b".')
        self._actions = Memo(lambda call: action_of(*call), _weigh_call)

    def compress(self, request: Request) -> Request:
        """The body to send in place of `request`.

        `request` is left untouched, and the result shares the messages that did not change.
        """
        conversation = self._read(request)
        return conversation.write(self._mode.compress(conversation.observations))

    def restore(self, sent: Request) -> Request:
        """The request for which `compress`, in this mode, returned `sent`."""
        conversation = self._read(sent)
        observations, last = conversation.observations, conversation.last_text()
        has_tail = last is not None and self._mode.ends_in_tail(observations, last)
        return conversation.write(Rewrite(self._mode.restore(observations)), drop_tail=has_tail)

    def _read(self, request: Request) -> Conversation:
        if not isinstance(request, dict):
            raise TypeError(
                f"The request is a {type(request).__name__}. "
                'Give its body as a dict, such as {"model": ..., "messages": [...]}.'
            )
        return ChatConversation(request, self._actions)


def _weigh_call(call: tuple[str, str]) -> int:
    return len(call[0]) + len(call[1])
