"""What a tool call does, from its name and arguments."""

import json
import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import Any

from hashedcontext.rewrite import markers
from hashedcontext.rewrite.observation import Call
from hashedcontext.wire import shell
from hashedcontext.wire.table import Tool

LABEL = 36
BRIEF_NAME, FULL_NAME = 54, 300
LOGS = (".log", ".out", ".output")
PASSAGE = 80
MAX_DEPTH = 4
REMARKS = ("description", "explanation", "task_progress")
# References named these by the tool before we knew their arguments, and must still restore.
LABELLED_BY_TOOL = ("editor", "read_files", "run_commands")
# The agents that have these read tools can also insert or replace text by line number.
EDITED_BY_NUMBER = (
    "read_files",
    "str_replace_based_edit_tool",
    "str_replace_editor",
    "view",
    "view_file",
)
_LISTS = re.compile(r"grep|glob|search_(?:code|file)|list_(?:dir|file)|\A(?:ls|find|list)\Z")
# What these return is more of a command's output.
_POLLS = ("bashoutput", "read_background_output", "write_stdin")
# A program that may print a file, other than what a pipe hands it.
_PRINTS = re.compile(
    r"(?i)(?<!\| )(?<![\w./|-])(?:/(?:usr/)?bin/)?"
    r"(?:cat|tac|sed|nl|head|tail|awk|bat|batcat|less|more|type|get-content|jq|yq|xargs"
    r"|cut|sort|uniq|pr|expand|tr|fold|paste|column|strings|diff|show|cat-file|blame|json\.tool"
    r"|python3? -c?|node -[ep]?|(?:python3?|node|ruby)(?= ?<<)|perl|tools\.\w+)(?![\w.-])"
)
_SEARCHES = re.compile(r"(?<!\|)(?<!\| )\b(?:[ef]?grep|rg|ag|ack)\b")


def call_of(tools: Mapping[str, Tool], name: str, arguments: Any) -> Call:
    given = {key: value for key, value in parsed(arguments).items() if value is not None}
    strings = list(strings_in(given))
    call = Call(
        label=_label(name),
        written="\n".join(text for text in strings if len(text) >= PASSAGE and "\n" in text),
        markers=sum(map(markers.count, strings)),
        size=len(name) + sum(len(key) + 6 for key in given) + sum(map(len, strings)),
    )
    spelt, name, action = name, name.lower(), given.get("command")
    words = [spelt, *(_argument(key, value) for key, value in given.items() if key not in REMARKS)]
    call = call._replace(names=_names(" ".join(filter(None, words))))
    if name.endswith(markers.LOOKUP_TOOL):
        return call._replace(lookup=str(given.get("digest")).strip().lower())
    if isinstance(action, str) and (tool := tools.get(f"{name}.{action[:80]}")):
        del given["command"]
    elif not (tool := tools.get(name)):
        lists = bool(_LISTS.search(name))
        return call._replace(verbatim=not (lists or name in _POLLS), searches=lists)
    call = call._replace(numbers_unneeded=tool.kind == "reads" and name not in EDITED_BY_NUMBER)
    known = _known(call, tool, given, strings)
    return known._replace(label=call.label) if name in LABELLED_BY_TOOL else known


def _known(call: Call, tool: Tool, given: dict[str, Any], strings: list[str]) -> Call:
    value = next((given.pop(key) for key in tool.arguments if key in given), None)
    if tool.kind == "shells":
        return _shell(call, value, given.get("workdir"), several="commands" in tool.arguments[:1])
    path = posixpath.normpath(value) if isinstance(value, str) else None
    if tool.kind == "edits":
        paths = (
            [path] if path else [posixpath.normpath(p) for s in strings for p in shell.patched(s)]
        )
        return call._replace(label=_file_label(paths[0]), edits=tuple(paths)) if paths else call
    if tool.kind == "reads" and path:
        selected = [f"{key}={str(given[key])[:80]}" for key in sorted(given) if key not in REMARKS]
        return _read(call, path, " ".join(selected))
    if tool.kind == "reads" and isinstance(value, list):
        files = [file.get("path") if isinstance(file, dict) else file for file in value]
        reads = tuple(posixpath.normpath(file) for file in files if isinstance(file, str))
        return call._replace(target=call.names[-1], reads=reads)
    return call._replace(asks=tool.kind == "asks")


def _argument(key: str, value: Any) -> str:
    """As a name shows it. What an edit replaces is no part of a name."""
    if str(key).lower().startswith(("old", "new", "edits", "content")):
        return ""
    if isinstance(value, str | list | dict):
        return " ".join(text[:FULL_NAME] for text in strings_in(value))
    return f"{key}={value}"


def _names(whole: str) -> tuple[str, str]:
    """Calls that begin alike mostly differ at their ends, in a path or a range."""
    words = " ".join(whole[: 4 * FULL_NAME].replace("`", "'").split())
    return _without_middle(words, BRIEF_NAME), _without_middle(words, FULL_NAME)


def _without_middle(text: str, length: int) -> str:
    head = length // 3
    return text if len(text) <= length + 3 else f"{text[:head]}...{text[head - length :]}"


def parsed(arguments: Any) -> dict[str, Any]:
    """Free text, which a custom tool takes instead of JSON, counts as the argument `input`."""
    if isinstance(arguments, str):
        try:
            arguments = json.loads(arguments)
        except (ValueError, RecursionError):
            return {"input": arguments}
    return arguments if isinstance(arguments, dict) else {"input": arguments}


def strings_in(value: Any, depth: int = MAX_DEPTH) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif depth and isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from strings_in(inner, depth - 1)


def _shell(call: Call, command: Any, folder: Any, *, several: bool) -> Call:
    words = ["\n".join(strings_in(command))] if several else list(strings_in(command, 1))
    # Codex gives an argument vector, which is nearly always `bash -lc LINE`.
    line = words[2] if len(words) == 3 and words[1] in ("-c", "-lc") else " ".join(words)
    found = shell.effects(line, folder if isinstance(folder, str) else "")
    call = call._replace(
        shell=True,
        edits=found.edits,
        lookup=found.lookup,
        names=_names(found.gist) if found.gist else call.names,
        verbatim=_may_print_a_file(found) or len(line) > shell.MAX_PARSED,
        searches=bool(_SEARCHES.search(found.gist)),
    )
    if found.shows and not several:
        return _read(call, found.reads[0], found.range)
    return call._replace(label=_label(found.gist) or call.label, target=line, reads=found.reads)


def _may_print_a_file(found: shell.Effects) -> bool:
    """A log does not count, since nobody edits one."""
    logs = sum(path.endswith(LOGS) for path in found.reads)
    return len(found.reads) > logs or len(_PRINTS.findall(found.gist)) > logs


def _read(call: Call, path: str, selected: str) -> Call:
    return call._replace(
        label=_file_label(path),
        target=f"{path} ({selected})" if selected else path,
        reads=(path,),
        shows="range" if selected else "file",
    )


def _file_label(path: str) -> str:
    """As many of its last parts as fit."""
    if len(path) > LABEL and (part := re.search(r"[/\\].+", path[3 - LABEL :])):
        return _label("..." + part[0])
    return _label(re.split(r"[/\\]", path[-200:])[-1] if len(path) > LABEL else path)


def _label(text: str) -> str:
    text = " ".join(text[: 4 * LABEL].replace("`", "'").split())
    return text if len(text) <= LABEL else text[:LABEL].rstrip() + "..."
