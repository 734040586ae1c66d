"""What a report means that the user should do, and what they should know of its figures."""

from collections.abc import Collection, Iterator

from hashedcontext.billing.money import money
from hashedcontext.savings.accounts import FORCED, UNNAMED
from hashedcontext.savings.totals import WORTH_IT, Report, share_saved
from hashedcontext.savings.wording import counted, percent, printable

COMMAND = "    "
"""A line that begins so is one to copy."""
UPSTREAMS = {
    "anthropic": "https://api.anthropic.com",
    "openai": "https://api.openai.com",
    "deepseek": "https://api.deepseek.com",
}
LIFETIMES = {
    "1h": ("1-hour", "5-minute", "ENABLE_PROMPT_CACHING_1H=1"),
    "5m": ("5-minute", "1-hour", "FORCE_PROMPT_CACHING_5M=1"),
}
MANY_MISSES = 0.25
MAX_MODELS = 5


def advice(report: Report, flags: str, runnable: Collection[str]) -> Iterator[list[str]]:
    """The paragraphs for each agent, or for all agents together if none has a bill.

    `flags` are those that a gateway needs to do the same as `savings` did.
    `runnable` are the agents that `run` can start.
    """
    agents = report["by_agent"]
    billed = {name: part for name, part in agents.items() if part["recorded"]["dollars"]}
    if not billed:
        yield list(_mode("Recommendation", report, flags, [a for a in agents if a in runnable]))
    for agent, part in billed.items():
        title = f"Recommendation for {agent}" if len(agents) > 1 else "Recommendation"
        to_run = [agent] if agent in runnable else []
        yield [*_mode(title, part, flags, to_run), *_cache(agent, part["recorded"])]


def _cache(agent: str, recorded: Report) -> Iterator[str]:
    spent = recorded["dollars"]
    for lifetime, (better, present, setting) in LIFETIMES.items():
        if (saved := recorded["saved_by_lifetime"][lifetime]) >= WORTH_IT * spent:
            how = f"See whether {agent} has a setting for it."
            if agent == "claude-code":
                how = f"To use it in Claude Code, set {setting}."
            yield (
                f"Using Claude's {better} cache in place of the {present} one would have saved "
                f"{money(saved)} ({percent(saved / spent)}). This needs no gateway. {how}"
            )
    if (missed := recorded["spent_on"]["misses"]) >= MANY_MISSES * spent:
        yield (
            f"{percent(missed / spent)} of {agent}'s bill is history that missed the cache, although "
            "the cache had not expired. Check that the agent caches its prompts, and that nothing "
            "changes the start of a prompt."
        )


def _mode(title: str, report: Report, flags: str, to_run: list[str]) -> Iterator[str]:
    best, basis, modes = report["recommendation"], report["recommendation_basis"], report["modes"]
    bill = "the bill" if basis == "recorded" else "the estimated input bill"
    best_share = share_saved(modes[best], basis) if best else 0
    if best:
        saved = percent(best_share)
        if basis == "recorded":
            saved = f"{money(modes[best]['dollars_saved'])}, {saved}"
        verdict = f"{title}: {best}, which would have saved {saved} of {bill}."
        if to_run:
            yield f"{verdict} Start your agent with:"
            commands = [f"run {agent}" for agent in to_run]
        else:
            yield f"{verdict} Run this, and point your agent at the address that it prints:"
            commands = [f"serve --upstream {UPSTREAMS.get(report['provider'], 'YOUR_API_URL')}"]
        for command in commands:
            yield f"{COMMAND}hashedcontext {command} --mode {best}{flags}"
    elif modes:
        yield f"{title}: none. No mode saves {WORTH_IT:.0%} of {bill}, so none is worth using."
    else:
        yield f"{title}: none. Nothing could be replayed, so what a mode would save is unknown."
    for mode, row in report["rewrite_thinking"].items():
        if (share := share_saved(row, basis)) >= best_share + WORTH_IT and row != modes[mode]:
            yield (
                f"{mode}{FORCED} would save {percent(share)}, but the newest Claude models answer "
                "HTTP 400 if earlier messages change. For those models, run this again with "
                "--drop-thinking."
            )


def notes(report: Report, *, priced: bool) -> Iterator[str]:
    """Paragraphs on what the figures leave out."""
    if unpriced := report["unpriced"]:
        names = [
            "logs that name no model" if entry["model"] == UNNAMED else printable(entry["model"])
            for entry in unpriced[:MAX_MODELS]
        ]
        more = f" and {len(unpriced) - MAX_MODELS} more" if len(unpriced) > MAX_MODELS else ""
        left_out = "Their output is" if priced else "They are"
        yield (
            f"No list price for {', '.join(names)}{more}: "
            f"{sum(entry['tokens'] for entry in unpriced):,} tokens, in and out. {left_out} not in the "
            "cost. To price them, run this on only their logs, with --prices "
            "INPUT,CACHED,WRITE,OUTPUT. That flag replaces the prices of every model."
        )
        if report["torn_lines"] and any(entry["model"] == UNNAMED for entry in unpriced):
            yield "The model's name may have been on an incomplete line."
    recorded = report["recorded"]
    if standard := recorded["priced_as_standard"]:
        yield (
            f"Priced as standard: {counted(standard, 'request')} for priority, fast, flex or batch "
            "service. The price list has no rate for that service on that day, so your invoice will differ."
        )
    if report["output_price_assumed"] and recorded["spent_on"]["output"]:
        yield (
            "You gave no price for output, so it costs the same multiple of input as in the price "
            "list. If you gave ratios and not prices, only the percentages are meaningful."
        )
    if (undated := recorded["undated_requests"]) and not priced:
        yield f"Priced as of today: {counted(undated, 'request')} with no time in the log."
    if report["not_understood"] and recorded["dollars"] and report["modes"]:
        yield "Conversations that were not understood are in the bill. Their saving counts as zero."
    if (estimated := report["estimated"])["requests"] and not estimated["conversations"]:
        yield f"Left out: {counted(estimated['requests'], 'request')} with no usage in the log."
    if repeated := report["repeated_requests"]:
        yield f"Left out: {counted(repeated, 'repeated request')}, copied by forked or resumed sessions."
    if torn := report["torn_lines"]:
        lines = counted(sum(entry["lines"] for entry in torn), "incomplete line")
        yield f"Left out: {lines} in {counted(len(torn), 'file')}. Use --json to list the files."
    if malformed := report["malformed"]:
        records = counted(sum(entry["records"] for entry in malformed), "malformed record")
        files = counted(len(malformed), "file")
        yield f"Left out, in whole or in part: {records} in {files}. Use --json to list the files."
    if copied := report["copied_markers"]:
        yield (
            f"The agents copied {copied:,} of our markers into their tool calls. "
            "Check the files that they wrote."
        )
    yield "A replay cannot say whether an agent would still solve its task."
