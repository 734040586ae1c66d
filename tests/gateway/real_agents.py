"""Real agents through a real gateway to a scripted upstream: python tests/gateway/real_agents.py DIR

It installs them into DIR, and runs each with an empty home and a dummy key in a network namespace
that has only loopback. That needs Linux, `npm`, `unshare` and `ip`.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import scripted

NPM = ["@anthropic-ai/claude-code", "@openai/codex"]
PYPI = ["mini-swe-agent"]
SOURCE = "".join(f"def step_{n}(value):\n    return value * {n} + {n * n}\n\n" for n in range(60))
TASK = "Change step_30 in app.py, and check it."
COMMANDS = [
    "cat app.py",
    "sed -i 's/value \\* 30/value - 30/' app.py",
    "cat app.py",
    "nl -ba app.py",
]


def claude_code(folder, url, project):
    env = {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    path = {"file_path": str(project / "app.py")}
    change = {"old_string": "value * 30", "new_string": "value - 30"}
    calls = [
        ("Read", path),
        ("Edit", path | change),
        ("Bash", {"command": "cat app.py"}),
        ("Read", path | {"offset": 20, "limit": 120}),
    ]
    return (
        [folder / "node_modules/.bin/claude", "-p", TASK, "--allowedTools", "Read,Edit,Bash"],
        env,
        calls,
    )


def codex(folder, url, project):
    provider = f'{{name="hashedcontext", base_url="{url}/v1", env_key="OPENAI_API_KEY", wire_api="responses"}}'
    settings = [
        f"model_providers.hashedcontext={provider}",
        'model_provider="hashedcontext"',
        'model="gpt-5.5"',
    ]
    settings += [
        "analytics.enabled=false",
        "features.plugins=false",
        "check_for_update_on_startup=false",
    ]
    command = [
        folder / "node_modules/.bin/codex",
        "exec",
        "--skip-git-repo-check",
        "--sandbox",
        "danger-full-access",
    ]
    flags = [word for setting in settings for word in ("-c", setting)]
    return (
        [*command, *flags, TASK],
        {"OPENAI_API_KEY": "dummy"},
        [("exec_command", {"cmd": c}) for c in COMMANDS],
    )


def mini_swe_agent(folder, url, project):
    env = {
        "OPENAI_API_BASE": f"{url}/v1",
        "OPENAI_API_KEY": "dummy",
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    }
    env |= {"MSWEA_CONFIGURED": "true", "MSWEA_COST_TRACKING": "ignore_errors"}
    calls = [
        ("bash", {"command": c}) for c in (*COMMANDS, "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT")
    ]
    return (
        [folder / "venv/bin/mini", "-m", "openai/m", "-y", "--exit-immediately", "-t", TASK],
        env,
        calls,
    )


def run(agent, folder):
    with (
        tempfile.TemporaryDirectory() as scratch,
        scripted.Upstream() as upstream,
        scripted.gateway(upstream.url, scratch) as served,
    ):
        home, project = Path(scratch, "home"), Path(scratch, "project")
        home.mkdir()
        project.mkdir()
        (project / "app.py").write_text(SOURCE)
        command, env, calls = agent(folder, served.url, project)
        # An agent's own side requests, as for a title, offer no tools.
        upstream.script = lambda body: calls.pop(0) if calls and body.get("tools") else "Done."
        env |= {"HOME": str(home), "PATH": os.environ["PATH"], "DO_NOT_TRACK": "1"}
        options = {
            "cwd": project,
            "env": env,
            "stdin": subprocess.DEVNULL,
            "capture_output": True,
            "text": True,
        }
        done = subprocess.run(command, timeout=180, **options)
        references = max((seen.body.count(b"[SAME ") for seen in upstream.requests), default=0)
        edited = "value - 30" in (project / "app.py").read_text()
        version = subprocess.run(
            [command[0], "--version" if agent is not mini_swe_agent else "--help"], **options
        )
        report = {
            "status": done.returncode,
            "requests": len(upstream.requests),
            "references": references,
        }
        print(
            agent.__name__,
            json.dumps(report | {"edited": edited}),
            version.stdout.strip().partition("\n")[0],
        )
        passed = done.returncode == 0 and references and edited and not calls
        if not passed:
            print(done.stdout[-2000:], done.stderr[-2000:], served.log(), sep="\n")
        return passed


def main(folder, isolated=False):
    folder = Path(folder).absolute()
    if isolated:
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
        results = [run(agent, folder) for agent in (claude_code, codex, mini_swe_agent)]
        sys.exit(not all(results))
    if not (folder / "venv/bin/mini").exists():
        subprocess.run(["npm", "install", "--prefix", folder, *NPM], check=True)
        subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
        subprocess.run(
            [sys.executable, "-m", "uv", "pip", "install", "-q", "-p", folder / "venv", *PYPI],
            check=True,
        )
    os.execvp(
        "unshare",
        ["unshare", "--net", "--map-root-user", sys.executable, __file__, folder, "isolated"],
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
