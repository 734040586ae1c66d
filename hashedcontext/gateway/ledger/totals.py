"""Requests as the ledger counts them: one, or the sum of many."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from hashedcontext.billing.counts import Counts
from hashedcontext.billing.money import money
from hashedcontext.billing.rates import PriceList, Service
from hashedcontext.billing.shortening import Shortening
from hashedcontext.billing.unshortened import counts_without
from hashedcontext.gateway.holdout import Member

UNKNOWN = "unknown"
# A client chooses both names, so only what looks like one is kept.
_MODEL = re.compile(r"[A-Za-z\d][\w.:/@+\[\]-]{0,99}", re.A)
_AGENT = re.compile(r"[A-Za-z][\w.-]{0,31}(?=[/ ]|\Z)", re.A)


class Totals(NamedTuple):
    """The tokens are as upstreams reported them. What was saved is estimated."""

    requests: int = 0
    without_usage: int = 0
    without_price: int = 0
    prompt_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    tokens_saved: int = 0
    dollars: float = 0.0
    dollars_saved: float = 0.0
    dollars_would_save: float = 0.0
    """Of the requests in dry runs."""

    @classmethod
    def of(cls, parts: Iterable["Totals"]) -> "Totals":
        """Their sum."""
        return cls(*map(sum, zip(cls(), *parts, strict=True)))

    @property
    def tokens(self) -> int:
        """Of prompts and output."""
        return self.prompt_tokens + self.output_tokens

    @property
    def priced(self) -> int:
        """The requests that the dollars are of."""
        return self.requests - self.without_usage - self.without_price

    def sentence(self) -> str:
        """What was spent and saved, in one line."""
        requests = f"{self.requests:,} request{'' if self.requests == 1 else 's'}"
        if self.requests == self.without_usage:
            return f"{requests}, with no usage reported." if self.requests else "No request."
        spent = f"{requests} took {self.tokens:,} tokens"
        if not self.priced:
            return f"{spent}, at no known price. About {self.tokens_saved:,} tokens were saved."
        saved = f"About {self.tokens_saved:,} tokens and {money(self.dollars_saved)} were saved."
        if self.dollars_would_save:
            dry_runs = f"About {money(self.dollars_would_save)} would have been saved in dry runs."
            saved = f"{saved} {dry_runs}" if self.tokens_saved else dry_runs
        if left_out := self.requests - self.priced:
            saved += f" The dollars leave out {left_out:,} with no usage or no known price."
        return f"{spent} and {money(self.dollars)} at list prices. {saved}"


class Entry(NamedTuple):
    """One request that a model answered, or that the upstream rejected."""

    sent: float
    """In Unix time."""
    models: tuple[str | None, ...]
    """As the reply and the request name it. The first that has a price counts."""
    agent: str
    """A name, or a User-Agent header."""
    counts: Counts | None
    service: Service = ()
    shortening: Shortening = Shortening()
    member: Member | None = None
    apart: Sequence[tuple[str | None, Counts]] = ()
    """As `Usage.apart`."""
    rejected: bool = False
    counted: bool = False
    """Whether another gateway, nearer to the model, has counted it."""


class Row(NamedTuple):
    """An entry as it is stored. Its totals are all 0 if it was rejected."""

    sent: float
    model: str
    agent: str
    totals: Totals
    member: Member | None


def priced(entry: Entry, prices: PriceList, *, dry_run: bool) -> Row:
    """In a dry run, the entry's shortening is the one that was not made."""
    # Bedrock's ARN holds the number of an account.
    names = [n.rpartition("/")[2] if n.startswith("arn:") else n for n in entry.models if n]
    names = [name for name in names if _MODEL.fullmatch(name)] or [UNKNOWN]
    listed = (name for name in names if PriceList().tariff(name, entry.sent))
    model = next(listed, names[-1])
    agent = found[0] if (found := _AGENT.match(entry.agent)) else UNKNOWN
    totals = Totals() if entry.rejected else _totals(entry, model, prices, dry_run=dry_run)
    return Row(entry.sent, model, agent, totals, entry.member)


def _totals(entry: Entry, model: str, prices: PriceList, *, dry_run: bool) -> Totals:
    if not (counts := entry.counts):
        return Totals(1, without_usage=1)
    other = counts_without(entry.shortening.reversed() if dry_run else entry.shortening, counts)
    parts = [(None, counts), *entry.apart]
    totals = Totals(
        requests=1,
        prompt_tokens=sum(part.prompt for _, part in parts),
        cached_tokens=sum(part.read for _, part in parts),
        output_tokens=sum(part.output for _, part in parts),
        tokens_saved=0 if dry_run else other.prompt - counts.prompt,
    )
    dollars = difference = 0.0
    for name, part in parts:
        tariff = prices.tariff(name or model, entry.sent, entry.service)
        # A faster service may cost several times the standard one.
        if not tariff or tariff.as_standard:
            return totals._replace(without_price=1)
        dollars += tariff.dollars(part)
        if part is counts:
            difference = tariff.dollars(other) - tariff.dollars(counts)
    if dry_run:
        return totals._replace(dollars=dollars, dollars_would_save=-difference)
    return totals._replace(dollars=dollars, dollars_saved=difference)
