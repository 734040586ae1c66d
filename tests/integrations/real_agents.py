"""Real agents under `hashedcontext run`, and Claude Code with the hook, before a scripted upstream.

    python -m tests.integrations.real_agents DIR [NAME...] [--keep FOLDER]

It installs them into DIR, and runs each at its default model and settings, with an empty home and a
dummy key, in a network namespace that has only loopback. That needs Linux, `npm`, `unshare` and `ip`.
With --keep there is no gateway, and each agent's home and requests are left in FOLDER, with the
shape of its longest request, which is what tests/wire/agents holds.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.chats import results
from tests.integrations.real_clouds import Upstream
from tests.integrations.real_setups import NEW, SETUPS, SOURCE, TASK, claude_code

# With an older Node.js than 22, npm takes older releases of pi and Qwen Code.
NPM = [
    "@anthropic-ai/claude-code",
    "@earendil-works/pi-coding-agent",
    "@github/copilot",
    "@google/gemini-cli",
    "@openai/codex",
    "@qwen-code/qwen-code",
    "cline",
    "opencode-ai",
]
PYPI = ["mini-swe-agent"]
# The first two hold programs that their packages link only if install scripts are allowed.
PROGRAMS = [
    "node_modules/@anthropic-ai/claude-code-linux-x64",
    "node_modules/opencode-linux-x64/bin",
    "node_modules/.bin",
    "venv/bin",
]
HASHEDCONTEXT = Path(sys.executable).with_name("hashedcontext")
HOOK = "claude_code_hook"


class Trial:
    """One agent, in a home and a project of its own."""

    def __init__(self, set_up, programs, scratch, upstream):
        self.home, self.file = Path(scratch, "home"), Path(scratch, "project/app.py")
        self.setup, self.upstream = set_up(upstream.url, str(self.file)), upstream
        self.home.mkdir()
        for path, settings in {**self.setup.files, self.file: SOURCE}.items():
            (path := self.home / path).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(settings if isinstance(settings, str) else json.dumps(settings))
        path = os.pathsep.join([*(str(programs / name) for name in PROGRAMS), os.environ["PATH"]])
        self.environment = {"HOME": str(self.home), "PATH": path, "DO_NOT_TRACK": "1"}
        self.environment |= self.setup.environment
        upstream.script = lambda body: reply_to(body, self.setup.calls)

    def start(self, *command):
        """Gives the requests that it makes, and keeps the end of what it says."""
        before = len(self.upstream.requests)
        done = subprocess.run(
            ["timeout", "--kill-after=5", "120", *command],
            cwd=self.file.parent,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        self.status, self.said = done.returncode, done.stdout[-2000:] + done.stderr[-2000:]
        return self.upstream.requests[before:]

    def finished(self):
        return self.status == 0 and NEW in self.file.read_text() and not self.setup.calls


def reply_to(body, calls):
    """An agent's own side requests, as for a title, offer no tools."""
    if body.get("tools") or any("tools" in item for item in body.get("input", [])):
        return calls.pop(0) if calls else "Done."
    wants_json = body.get("generationConfig", {}).get("responseMimeType") == "application/json"
    return (
        json.dumps({"complexity_reasoning": "", "complexity_score": 90}) if wants_json else "Done."
    )


def last_results(requests):
    """Of the request that holds the most."""
    bodies = [json.loads(seen.body) for seen in requests if seen.body.startswith(b"{")]
    return max(map(results, bodies), key=len, default=[])


def under_run(trial):
    def start(command, task):
        return last_results(trial.start(HASHEDCONTEXT, "run", command[0], "--", *command[1:], task))

    sent = start(trial.setup.command, TASK)
    settings = "".join((trial.home / path).read_text() for path in trial.setup.files)
    checks = {
        "finished": trial.finished(),
        "shortened": "[SAME " in "".join(sent),
        "said so": "tokens" in trial.said.splitlines()[-1].partition("HashedContext: ")[2],
        "left no address": "/http_127.0.0.1" not in settings,
    }
    if trial.setup.resume and all(checks.values()):
        resumed = start(trial.setup.resume, "Go on.")
        if trial.setup.command[0] == "copilot":
            # It saves a shorter wording of the failed edit's error than it sent.
            del sent[1], resumed[1]
        checks["resumed alike"] = resumed == sent
    return checks


def with_hook(trial):
    def after(*calls):
        trial.setup.calls.extend(calls)
        return last_results(trial.start(*trial.setup.command, TASK))

    shutil.copy(trial.file, trial.file.with_name("another_module.py"))
    calls = [("Grep", {"pattern": "def step_", "output_mode": "content", "-n": True})]
    calls.append(("Bash", {"command": "grep -n step_ app.py another_module.py"}))
    trial.start(HASHEDCONTEXT, "hook", "claude-code", "--install")
    *plain, hits, shell_hits = after(*calls)
    checks = {
        "finished": trial.finished(),
        "folded": hits.startswith("[FOLDED: ") and shell_hits.startswith("[FOLDED: "),
        "referred to nothing": "[SAME " not in "".join(plain),
    }
    resumed = last_results(trial.start(*trial.setup.resume, "Go on."))
    checks["resumed alike"] = resumed == [*plain, hits, shell_hits]
    trial.start(HASHEDCONTEXT, "hook", "claude-code", "--uninstall")
    whole = after(*calls)
    checks["uninstalled"] = len(whole) == 2 and "[FOLDED: " not in "".join(whole)
    return checks


def shape_of(value, key=None, in_result=False):
    """A request as tests/wire/agents keeps it: without its makers' prose, schemas and telemetry."""
    if isinstance(value, list):
        return [shape_of(entry, key, in_result) for entry in value]
    if isinstance(value, dict):
        kind = str(value.get("type"))
        in_result |= "call" in kind or kind.startswith("tool_") or value.get("role") == "tool"
        in_result |= key in ("tool_calls", "functionCall", "functionResponse")
        return {
            name: shape_of(inner, name, in_result)
            for name, inner in value.items()
            if not name.endswith(("metadata", "passthrough", "chema", "parameters", "format"))
        }
    is_prose = isinstance(value, str) and (len(value) > 60 or key == "description")
    return "..." if is_prose and not in_result else value


def recorded(trial, folder):
    requests = trial.start(*trial.setup.command, TASK)
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(trial.home, folder / "home", symlinks=True)
    for number, seen in enumerate(requests):
        (folder / f"{number:02}.body").write_bytes(seen.body)
        head = {"target": seen.target, "headers": dict(seen.headers)}
        (folder / f"{number:02}.head").write_text(json.dumps(head))
    last = max((seen.body for seen in requests), key=len)
    shape = shape_of(json.loads(last.replace(bytes(trial.home.parent), b"")))
    folder.with_suffix(".json").write_text(json.dumps(shape, indent=1) + "\n")
    return {"finished": trial.finished()}


def passes(name, programs, keep):
    with tempfile.TemporaryDirectory() as scratch, Upstream() as upstream:
        trial = Trial(claude_code if name == HOOK else SETUPS[name], programs, scratch, upstream)
        if keep:
            checks = recorded(trial, keep / name)
        else:
            checks = with_hook(trial) if name == HOOK else under_run(trial)
    outcomes = [check if held else f"NOT {check}" for check, held in checks.items()]
    print(f"{name}: {', '.join(outcomes)}", flush=True)
    if not all(checks.values()):
        print(trial.said, flush=True)
    return all(checks.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda text: Path(text).absolute())
    parser.add_argument("names", nargs="*", default=[*SETUPS, HOOK])
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.isolated:
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
        outcomes = [passes(name, given.folder, given.keep) for name in given.names]
        sys.exit(not all(outcomes))
    if not (given.folder / "node_modules").exists():
        subprocess.run(["npm", "install", "--prefix", given.folder, *NPM], check=True)
    if "mini_swe_agent" in given.names and not (venv := given.folder / "venv").exists():
        subprocess.run([sys.executable, "-m", "uv", "venv", "-q", venv], check=True)
        install = [sys.executable, "-m", "uv", "pip", "install", "-q", "-p", venv]
        subprocess.run([*install, *PYPI], check=True)
    # In a process namespace too, so that no agent leaves a daemon behind.
    flags = ["--net", "--map-root-user", "--pid", "--fork", "--mount-proc"]
    os.execvp("unshare", ["unshare", *flags, sys.executable, *sys.orig_argv[1:], "--isolated"])


if __name__ == "__main__":
    main()
