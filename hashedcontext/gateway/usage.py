"""The prompt tokens that an upstream reports, picked out of its reply as that passes."""

import re

from hashedcontext.gateway import codings

# Inside a JSON string the quotes are escaped, so a model that speaks of usage is not counted.
_COUNT = re.compile(
    rb'"((?:prompt|input|cached|cache_read_input|cache_creation_input)_tokens)": ?(\d{1,12})[^\d]'
)
OVERLAP = 64
MAX_EXPANSION = 2**22


class Usage:
    def __init__(self, coding: str) -> None:
        self._decompressor = codings.decompressor(coding)
        self._readable = bool(self._decompressor) or coding in ("", "identity")
        self._counts: dict[bytes, int] = {}
        self._tail = b""

    def feed(self, chunk: bytes) -> None:
        if not self._readable:
            return
        if self._decompressor:
            try:
                chunk = self._decompressor.decompress(chunk, MAX_EXPANSION)
                self._readable = len(chunk) < MAX_EXPANSION and not self._decompressor.eof
            except codings.ERRORS:
                self._readable, chunk = False, b""
        seen = self._tail + chunk
        self._tail = seen[-OVERLAP:]
        if b'_tokens"' in seen:
            # A stream may state a count twice, or as 0 at first.
            for name, count in _COUNT.findall(seen):
                self._counts[name] = max(int(count), self._counts.get(name, 0))

    @property
    def cached(self) -> int:
        return self._counts.get(b"cached_tokens") or self._counts.get(b"cache_read_input_tokens", 0)

    @property
    def prompt(self) -> int:
        """OpenAI's count includes what was cached, and Anthropic's does not."""
        parts = (b"input_tokens", b"cache_read_input_tokens", b"cache_creation_input_tokens")
        return self._counts.get(b"prompt_tokens") or sum(
            self._counts.get(part, 0) for part in parts
        )
