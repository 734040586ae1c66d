import json
import sys

import pytest
from typer.testing import CliRunner

from hashedcontext.cli import app
from hashedcontext.integrations import RUNNING
from hashedcontext.modes import folds
from tests.chats import SOURCE

HITS = "\n".join(f"src/package/module.py:{n}:value_{n} = 1" for n in range(1, 30))
RECORDS = json.dumps([{"number": n, "state": {"open": True}} for n in range(30)], indent=4)
THEIRS = {"matcher": "Edit", "hooks": [{"type": "command", "command": "prettier"}]}


@pytest.fixture
def hook(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))
    monkeypatch.delenv(RUNNING, raising=False)
    monkeypatch.setattr(sys, "argv", ["/My Tools/hashedcontext"])
    return lambda *flags, event="": CliRunner().invoke(app, ["hook", "claude-code", *flags], event)


def event(tool, given, response):
    fields = {"tool_name": tool, "tool_input": given, "tool_response": response}
    return json.dumps({"hook_event_name": "PostToolUse", **fields})


def bash(command, output, **fields):
    response = {"stdout": output, "stderr": "", "interrupted": False, "isImage": False}
    return event("Bash", {"command": command}, response | fields)


@pytest.mark.parametrize(
    ("given", "path"),
    [
        (bash("grep -rn value src", HITS + "\ud800"), ["stdout"]),
        (event("Grep", {"pattern": "value"}, {"mode": "content", "content": HITS}), ["content"]),
        (event("mcp__hub__list_issues", {}, [{"type": "text", "text": RECORDS}]), [0, "text"]),
    ],
    ids=["hits", "Grep", "MCP"],
)
def test_a_result_is_folded_reversibly_and_the_same_each_time(hook, given, path):
    said = hook(event=given).stdout
    holder = response = json.loads(said)["hookSpecificOutput"]["updatedToolOutput"]
    for key in path[:-1]:
        holder = holder[key]
    text = holder[path[-1]]
    holder[path[-1]] = folds.unfolded(text)
    assert response == json.loads(given)["tool_response"] and len(text) < len(holder[path[-1]])
    assert hook(event=given).stdout == said


@pytest.mark.parametrize(
    "given",
    [
        bash("cat a.py a.py", SOURCE * 2),
        bash("cat hits.txt", HITS),
        bash("grep -rn value src", HITS, stderr="1:more"),
        bash("grep -rn value src", HITS, persistedOutputPath="/a"),
        event("Read", {"file_path": "a"}, {"type": "text", "file": {"content": HITS}}),
        event("Bash", None, "text"),
        event("mcp__a__b", {}, [7]),
        *("", "{", "[]", "[" * 10**5, b"\xff", bash("grep -rn value src", HITS * 10**4)),
    ],
    ids=range(13),
)
def test_anything_else_passes_as_it_is(hook, given):
    done = hook(event=given)
    assert (done.exit_code, done.stdout) == (0, "") and "value" not in done.stderr


def test_under_run_it_leaves_results_to_the_gateway(hook, monkeypatch):
    monkeypatch.setenv(RUNNING, "claude-code")
    assert hook(event=bash("grep -rn value src", HITS)).stdout == ""


@pytest.mark.parametrize("hooks", [{}, {"hooks": {"PostToolUse": [THEIRS], "Stop": []}}])
@pytest.mark.parametrize(("indent", "newline"), [(2, "\n"), ("\t", "\r\n")])
def test_installing_and_uninstalling_keep_the_rest(hook, tmp_path, hooks, indent, newline):
    text = json.dumps({"z": "é", **hooks, "a": [1.5]}, indent=indent, ensure_ascii=False) + "\n"
    (target := tmp_path / "linked.json").write_text(text, "utf-8", newline=newline)
    target.chmod(0o640)
    (tmp_path / "settings.json").symlink_to(target)
    before = target.read_bytes()
    assert "now in" in hook("--install").stdout and "already in" in hook("--install").stdout
    *others, ours = json.loads(target.read_bytes())["hooks"]["PostToolUse"]
    assert others == [THEIRS] * len(hooks)
    assert ours["hooks"][0]["command"] == "'/My Tools/hashedcontext' hook claude-code"
    assert "no longer in" in hook("--uninstall").stdout and "not in" in hook("--uninstall").stdout
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == (before, 0o640)


@pytest.mark.parametrize("disabled", [True, False])
def test_installing_warns_if_all_hooks_are_disabled(hook, tmp_path, disabled):
    (tmp_path / "settings.json").write_text(json.dumps({"disableAllHooks": disabled}))
    for _ in range(2):
        assert ("will not run the hook" in hook("--install").stderr) == disabled


def test_a_hook_from_another_place_is_replaced_and_its_neighbour_stays(hook, tmp_path):
    older = {"type": "command", "command": "/old/hashedcontext hook claude-code"}
    settings = {"hooks": {"PostToolUse": [THEIRS | {"hooks": [older, *THEIRS["hooks"]]}]}}
    (path := tmp_path / "settings.json").write_text(json.dumps(settings), "utf-8-sig")
    hook("--install")
    theirs, ours = json.loads(path.read_text())["hooks"]["PostToolUse"]
    assert theirs == THEIRS and "My Tools" in str(ours)


@pytest.mark.parametrize("text", ['{"a": 1} // Mine', "[]", '{"hooks": []}', '{"a":'])
def test_settings_that_would_lose_something_are_refused(hook, tmp_path, text):
    (path := tmp_path / "settings.json").write_text(text)
    error = hook("--install").exception
    assert isinstance(error, ValueError) and str(path) in str(error) and path.read_text() == text


@pytest.mark.parametrize("joint", [" && ", ";", " | ", "\n"])
def test_a_users_own_command_that_ends_in_ours_stays(hook, tmp_path, joint):
    command = {"type": "command", "command": f"audit{joint}hashedcontext hook claude-code"}
    text = json.dumps({"hooks": {"PostToolUse": [{"hooks": [command]}]}})
    (path := tmp_path / "settings.json").write_text(text)
    assert "not in" in hook("--uninstall").stdout and path.read_text() == text
