"""What a wire format hands to a mode, and what it gets back."""

from collections.abc import Callable
from hashlib import sha256
from typing import Literal, NamedTuple

from hashedcontext.billing.prices import USUAL_PRICES, Prices

Lookup = Literal["tool", "shell"] | None
"""How an agent can ask for what is in the vault."""


class Call(NamedTuple):
    """What the agent asked a tool to do, as far as that is understood."""

    label: str = "a tool"
    """By which the model can recognise the call: a path, a command or a tool's name, kept short."""
    target: str = ""
    """The same in full, with any range. Two reads with one target ask for the same text."""
    reads: tuple[str, ...] = ()
    shows: Literal["file", "range"] | None = None
    """What the output is, if it is one file's text and nothing else."""
    edits: tuple[str, ...] = ()
    written: str = ""
    """The passages among its arguments, which stay in the prompt."""
    lookup: str | None = None
    """The digest that it asks the vault for."""
    shell: bool = False
    asks: bool = False
    """Whether its result is a person's answer."""
    markers: int = 0
    """How many of our markers the agent copied into it."""
    size: int = 0
    """The characters of its arguments."""
    names: tuple[str, ...] = ()
    """Longer than `label`, to tell it from other calls. The last is the whole call, nearly."""
    verbatim: bool = True
    """Whether its output may be a file's own text, which an edit would have to match."""
    numbers_unneeded: bool = False
    """Whether it is a read tool that adds line numbers unasked, for an agent that edits by text."""
    searches: bool = False
    """Whether it searches files, and so may print some of their lines."""


class Wrapping(NamedTuple):
    """What a harness puts around a tool's output: a header, or JSON."""

    before: str = ""
    after: str = ""
    quoting: Callable[[str], str] = str
    """How the text is written there."""
    fixed: bool = False
    """Whether it must stay as it is, because the result is recognised by it."""

    @property
    def is_json(self) -> bool:
        """Whether the text stands in a JSON string."""
        return self.quoting is not str

    def around(self, text: str) -> str:
        """All that a mode may change of the output that holds this text."""
        return text if self.fixed else self.before + self.quoting(text) + self.after


class Observation(NamedTuple):
    """One text that a tool returned. A result with no text is still one, with an empty text."""

    text: str
    call: Call
    view: bool
    """Whether the text is all that `call.shows` says."""
    failed: bool
    turn: int
    """How many replies the model had given by then."""
    alone: bool
    """Whether its call was the only one of that reply."""
    first: bool
    """False for the second and later texts of one result."""
    offset: int
    """The characters of history before it that are no observation's."""
    wrapping: Wrapping = Wrapping()
    size: int = 0
    """The characters of the text in its wrapping."""
    compactions: int = 0
    """How many lie before it. The model sees nothing from before the last one."""
    prompted: bool = False
    """Whether a person has spoken since the observation before."""
    thinking: int = 0
    """About how many characters of thinking lie before it. `offset` includes them."""
    calls: int = 0
    """How many calls the model had made by then. Some, such as questions, leave no observation."""
    isolated: bool = False
    """Whether the server may drop the results before it, so that it must refer to none."""


class Transcript(NamedTuple):
    """All that a mode is told of a request."""

    observations: list[Observation]
    preamble: int = 0
    """The characters of the system prompt and the tools."""
    lookup: Lookup = None
    """As far as the tools that the request defines say."""
    prices: Prices = USUAL_PRICES
    """Of the request's model and cache, as multiples of plain input."""
    prompted: bool = False
    """Whether a person has spoken since the last observation."""
    lists_tools: bool = False
    """Whether `lookup` is all that there is. If not, a shell that the agent has used counts too."""
    bound: bool = False
    """Whether a change invalidates all the thinking after it."""
    forgets_reasoning: bool = False
    """Whether a person's message loses the cache from their previous message on."""
    keeps_prefix: bool = True
    """Whether what lies before a rewrite can still be read from the cache."""


class LastTurn(NamedTuple):
    """The model's last reply, and all that follows it."""

    first_observation: int
    other_characters: int
    """Those that are no observation's."""


class Rewrite(NamedTuple):
    """One text for each observation, and what to add after the last message."""

    texts: list[str]
    tail: str | None = None
    stable: tuple[int, ...] = ()
    """Observations before which the prompt is worth a cache breakpoint, the most useful first."""
    wrapped: bool = False
    """Whether each text stands for its observation's wrapping too."""
    without_thinking: tuple[tuple[int, int], ...] | None = None
    """Pairs of observations between which thinking is dropped. None if the mode drops none."""


class Restored(NamedTuple):
    """The original text of each observation."""

    texts: list[str]
    has_tail: bool = False
    """Whether the mode added a text after the last message."""
    wrapped: bool = False
    """Whether each text stands for its observation's wrapping too."""


# JSON can carry lone surrogates, which strict UTF-8 refuses.
def to_bytes(text: str) -> bytes:
    """UTF-8, as the vault stores text."""
    return text.encode("utf-8", "surrogatepass")


def to_text(data: bytes) -> str:
    """The inverse of `to_bytes`."""
    return data.decode("utf-8", "surrogatepass")


def digest_of(text: str) -> str:
    """The SHA-256 under which the vault keeps a text."""
    return sha256(to_bytes(text)).hexdigest()
