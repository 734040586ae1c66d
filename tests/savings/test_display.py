import json
import sys

import pytest

from hashedcontext import cli
from hashedcontext.cli.savings import RECOMMENDED
from hashedcontext.logs import folders
from hashedcontext.modes import MODES
from hashedcontext.savings import display
from tests.agent_logs import Claude, Codex, claude, lines, report, text, usage

VARIABLES = """CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME QWEN_HOME PI_CODING_AGENT_DIR CLINE_DIR
XDG_CONFIG_HOME XDG_DATA_HOME APPDATA"""


@pytest.fixture
def screen(capsys):
    def shown(found):
        display.show(found, "", RECOMMENDED)
        return " ".join(capsys.readouterr().out.split())

    return shown


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """With an empty home, and none of the agents' variables."""
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in VARIABLES.split():
        monkeypatch.delenv(name, raising=False)
    assert all(folder.path.is_relative_to(tmp_path) for folder in folders.usual())

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["hashedcontext", "savings", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return stop.value.code, capsys.readouterr().out

    return run


def save(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def test_it_leads_with_money_and_gives_the_command(tmp_path, screen):
    said = screen(report(tmp_path, claude("abab")))
    assert said.startswith("Spent: $0.0850 at list prices")
    assert "hashedcontext run claude-code --mode dedup" in said
    assert "The modes a and b are from the preprint" in said


def test_an_agent_that_run_cannot_start_is_pointed_at_serve(tmp_path, capsys):
    display.show(report(tmp_path, claude("abab")), "", runnable=())
    assert "serve --upstream https://api.anthropic.com --mode dedup" in capsys.readouterr().out


def test_it_says_when_to_change_nothing_or_something_else(tmp_path, screen):
    assert "Recommendation: none" in (steady := screen(report(tmp_path, claude("ab"))))
    assert "PROMPT_CACHING" not in steady and "missed the cache" not in steady
    assert "ENABLE_PROMPT_CACHING_1H=1" in screen(report(tmp_path, claude("abc", pause=400)))
    assert "FORCE_PROMPT_CACHING_5M=1" in screen(report(tmp_path, claude("abc", lifetime=3600)))
    uncached = Claude().reads("a", counts=usage(plain=10_000)).done(usage(plain=12_024))
    assert "missed the cache" in screen(report(tmp_path, uncached))


def test_it_says_when_the_log_undercounts_its_output(tmp_path, screen):
    log = Claude().reply([{"type": "text", "text": text("essay", 10_000)}], output=1)
    said = screen(report(tmp_path, log.records))
    assert said.index("about $0.15 more") < said.index("Cache reads")


def test_with_no_price_it_shows_no_dollars(tmp_path, screen):
    said = screen(report(tmp_path, claude("aa", model="house-model-7")))
    assert "$" not in said and "No list price for house-model-7" in said


def test_it_fits_80_columns_with_more_modes_and_long_names(tmp_path, monkeypatch, command):
    monkeypatch.setitem(MODES, "another", MODES["dedup"])
    folder = tmp_path / ("長い名前" * 20)
    thinker = Claude(model="claude-opus-5-5").reads("a", thinking=50).reads("a")
    save(folder / "claude", lines(thinker.done(usage(plain=9 * 10**7))) + b"{torn\n")
    save(folder / "codex", lines(Codex().asks("Go.").answers(5000).records))
    save(folder / "odd", lines(claude("a", name="odd", model="\x1b[31m" + "m" * 150)))
    save(
        folder / "chat", lines([{"role": role, "content": "Hi."} for role in ("user", "assistant")])
    )
    save(folder / "notes", b"No log.")
    status, said = command(folder, "--kept", "3", "--max-diffs-before-rebase", "5")
    assert not status and "\x1b" not in said
    assert max(map(display.cell_len, said.splitlines())) <= 80
    for words in (
        "Saved, by agent",
        "Estimate, not included",
        "1 incomplete line",
        "Skipped",
        "--rewrite-thinking",
    ):
        assert words in said


def test_the_command_has_the_flags_that_were_replayed(tmp_path, command):
    save(tmp_path / "log", lines(claude("abab")))
    _, said = command(tmp_path / "log", "--kept", "3", "--prices", "3,0.3,3.75,15")
    assert "--mode dedup --prices 3,0.3,3.75 --kept 3" in " ".join(said.replace("\\\n", "").split())


def test_with_no_path_it_reads_the_usual_folders_and_says_which(tmp_path, monkeypatch, command):
    assert "No conversation was found in the agents' usual folders" in command()[0]
    save(tmp_path / ".claude/projects/p/s.jsonl", lines(claude("a")))
    save(tmp_path / ".claude/projects/p/memory/notes.md", b"No log.")
    save(tmp_path / "moved/sessions/2026/r.jsonl", lines(Codex().asks("Go.").answers(5000).records))
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "moved"))
    assert command()[1].startswith(
        "Read 1 log in ~/.claude/projects\nRead 1 log in ~/moved/sessions\n"
    )
    found = json.loads(command("--json")[1])
    assert (found["turns"], found["skipped"]) == (3, [])


@pytest.mark.parametrize("prices", ["3,0.3,3.75,-1", "3,0.3,3.75,nan", "3,0.3,3.75,", "1,1,1,1,1"])
def test_a_wrong_price_for_output_is_refused(tmp_path, command, prices):
    assert "--prices cannot be" in command(tmp_path, "--prices", prices)[0]


@pytest.mark.parametrize(
    "reply",
    [
        {"tool_calls": [{"id": "c", "function": {"name": "bash", "arguments": "{}"}}]},
        {"content": "<tool_call>ls</tool_call>"},
        {"content": "Let me look.\n```bash\nls\n```"},
    ],
)
def test_calls_with_no_results_are_not_understood_rather_than_saving_nothing(tmp_path, reply):
    turn = [{"role": "user", "content": "a.py b.py"}, {"role": "assistant"} | reply]
    found = report(tmp_path, [{"messages": turn * 5}])
    assert (found["conversations"], found["not_understood"], found["modes"]) == (0, 1, {})
    assert found["skipped"][0]["reason"].startswith("not understood: it has 4 tool calls")


def test_a_history_far_beyond_its_recorded_total_is_not_understood(tmp_path):
    history = [{"role": "user", "content": text("a")}, {"role": "assistant", "content": "Yes."}]
    logs = [
        [{"history": history, "info": {"model_stats": {"tokens_sent": n}}}] for n in (900, 1900)
    ]
    found = report(tmp_path, *logs)
    assert (found["conversations"], found["not_understood"]) == (1, 1)


def test_prose_is_no_call(tmp_path):
    log = Claude()
    for _ in range(5):
        log.reply([{"type": "text", "text": "Action: email Bob\n<invoke>"}])
        log.add("user", {"role": "user", "content": "Go on."})
    assert report(tmp_path, log.records)["turns"] == 5


def test_what_is_not_understood_keeps_its_bill_and_shows_no_saving(tmp_path, screen):
    records = claude("ab")
    for record in records[2::2]:
        record["message"]["content"] = "Go on."
    said = screen(report(tmp_path, records))
    assert said.startswith("Spent: $0.06") and "not understood" in said
    assert "Would have saved" not in said and "is unknown" in said


def test_each_agent_has_its_own_advice_and_no_estimate_outweighs_it(tmp_path, screen):
    codex = (
        Codex().asks("Go.").runs(text("a"), 5000).runs(text("a"), 7000, 5000).answers(9000, 7000)
    )
    chat = [{"role": role, "content": text("a", 50_000)} for role in ("user", "assistant")]
    found = report(tmp_path, claude("bcd"), codex.records, chat)
    said = screen(found)
    assert "for claude-code: none" in said and "for codex: dedup" in said
    assert "run codex --mode dedup" in said and "run claude-code" not in said
    assert found["recommendation_basis"] == "recorded"


def test_a_mode_is_recommended_for_gemini_cli(tmp_path, screen):
    log = [{"sessionId": "s", "projectHash": "p"}]
    for id in "1234":
        result = [{"functionResponse": {"id": id, "response": {"output": text("a")}}}]
        call = {"id": id, "name": "read_file", "args": {"file_path": "a"}, "result": result}
        log.append({"id": id, "type": "gemini", "content": "", "toolCalls": [call]})
    found = report(tmp_path, log)
    assert found["modes"]["dedup"]["bill"] < 0.9 and found["recommendation"] == "b"
    assert "hashedcontext run gemini-cli --mode b" in screen(found)


def test_another_agent_has_its_own_command_and_not_claude_codes_setting(tmp_path, screen):
    log = [{"type": "session", "cwd": "/"}]
    for record in claude("aaaa", lifetime=3600):
        message, sent = record["message"], record["timestamp"]
        if counts := message.get("usage"):
            written = counts["cache_creation_input_tokens"]
            message |= {"provider": "anthropic", "timestamp": sent}
            counts |= {"cacheRead": counts["cache_read_input_tokens"]}
            counts |= {"cacheWrite": written, "cacheWrite1h": written}
        log.append({"type": "message", "message": message})
    said = screen(report(tmp_path, log))
    assert "See whether pi has a setting" in said and "PROMPT_CACHING" not in said
    assert "hashedcontext run pi --mode" in said


def test_the_command_is_broken_only_between_words(tmp_path, capsys):
    path = "/home/me/" + "my papers/" * 9
    display.show(report(tmp_path, claude("abab")), f" --tools '{path}'")
    assert f"--tools \\\n        '{path}'\n" in capsys.readouterr().out


def test_with_no_logs_it_says_where_it_looked(command):
    assert "No logs in ~/.claude/projects" in command()[1]


def test_the_tables_explain_their_rows_and_keep_their_digits(tmp_path, screen):
    said = screen(report(tmp_path, Claude().reads("a", thinking=50).reads("a").done()))
    assert '"At worst" is the share' in said
    assert "At worst dedup $" in said
    assert "Cache reads $0.0066" in said and "expired $0.0000" in said


@pytest.mark.parametrize(
    ("model", "bound"), [("claude-opus-5-5", True), ("claude-opus-4-6", False)]
)
def test_it_names_the_mode_that_stands_in_where_thinking_is_bound(tmp_path, screen, model, bound):
    log = Claude(model=model).reads("a", thinking=50).reads("a").done()
    assert (
        "`a` acts as `dedup` and `archive` acts as `fold`" in screen(report(tmp_path, log))
    ) == bound
