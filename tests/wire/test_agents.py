"""What real agents send at their default settings. `tests/integrations/real_agents.py` records it.

Each reads a file, fails to edit it, reads it again, edits it, prints it and searches it.
"""

import json
import re
from pathlib import Path

import pytest

from hashedcontext import Context, Prices
from hashedcontext.wire import format_of
from tests.chats import MODES, READINGS
from tests.promises.test_sent import without_breakpoints

AGENTS = ["claude_code", "cline", "codex", "gemini_cli", "opencode", "pi", "qwen_code"]


def sent_by(agent):
    return json.loads((Path(__file__).with_name("agents") / f"{agent}.json").read_text())


def outputs(body):
    """Of each call, its last text."""
    seen = format_of(body)(body, READINGS).observations
    return list({each.turn: each.wrapping.around(each.text) for each in seen}.values())


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("agent", AGENTS)
def test_every_turn_restores(agent, mode):
    body = sent_by(agent)
    context, key = Context(mode, prices=Prices(1, 1), kept=1), format_of(body).KEY
    for length in range(1, len(body[key]) + 1):
        turn = {**body, key: body[key][:length]}
        restored = context.restore(context.compress(turn))
        assert restored == turn or (
            mode in ("a", "archive") and without_breakpoints(restored) == without_breakpoints(turn)
        )


@pytest.mark.parametrize("mode", ["dedup", "fold"])
@pytest.mark.parametrize("agent", AGENTS)
def test_a_printed_file_is_shortened_but_not_the_read_after_a_failed_edit(agent, mode):
    body = sent_by(agent)
    given, sent = outputs(body), outputs(Context(mode).compress(body))
    assert sent[2] == given[2]
    assert "[SAME " in sent[4] and len(sent[4]) < len(given[4]) / 4


@pytest.mark.parametrize("agent", AGENTS)
def test_only_the_failed_edit_counts_as_one(agent):
    body = sent_by(agent)
    seen = format_of(body)(body, READINGS).observations
    assert {each.turn for each in seen if each.call.edits} == {2, 4}
    assert {each.turn for each in seen if each.failed} == {2}


@pytest.mark.parametrize("agent", ["claude_code", "opencode"])
def test_a_first_read_is_folded(agent):
    first = outputs(Context("fold").compress(sent_by(agent)))[0]
    assert "numbers left out" in first and '\n    return value * 0 + len("0")\n' in first


@pytest.mark.parametrize("agent", ["cline", "codex"])
def test_a_first_read_keeps_the_numbers_that_its_agent_needs(agent):
    first = outputs(Context("fold").compress(sent_by(agent)))[0]
    assert re.search(r"\n +5(\t| \| )    return value \* 1 ", first)


@pytest.mark.parametrize("agent", ["cline", "codex"])
def test_json_stays_json_in_dedup(agent):
    assert "[SAME " in str(json.loads(outputs(Context().compress(sent_by(agent)))[4]))


@pytest.mark.parametrize("agent", AGENTS)
def test_thinking_is_bound_on_the_default_models_that_bind_it(agent):
    result = Context("archive").rewrite(sent_by(agent))
    assert result.mode == ("fold" if agent in ("claude_code", "cline", "pi") else "archive")


def test_codex_offers_its_shell_in_an_item():
    body = sent_by("codex")
    assert "tools" not in body and format_of(body)(body, READINGS).transcript().lookup == "shell"
