"""Which tool calls read a whole file, and which change one."""

import json
import posixpath
import re
from typing import NamedTuple

READ_TOOLS = frozenset({"read_file", "read", "view", "view_file"})
EDIT_TOOLS = frozenset(
    {
        "apply_patch",
        "create",
        "create_file",
        "delete_file",
        "edit",
        "edit_file",
        "insert",
        "multiedit",
        "patch",
        "replace",
        "replace_in_file",
        "search_replace",
        "str_replace",
        "undo_edit",
        "write",
        "write_file",
        "write_to_file",
    }
)
# These name their action in a `command` argument.
EDITORS = frozenset({"str_replace_editor", "str_replace_based_edit_tool"})
PATH_ARGUMENTS = ("path", "file_path", "filePath", "absolute_path", "target_file", "filename")
_PATCHED = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: ([^\r\n]+)", re.MULTILINE)
# Chat Completions has no flag for a call that failed, so this goes by how tools word it.
_FAILURE = re.compile(
    r"(?:<tool_use_error>|(?:\w{0,30}Error|error|ERROR|ENOENT|EACCES)[: ]|Failed to |Cannot |No such file"
    r"|File not found|File does not exist|Permission denied)[^\n]{0,1000}\n?"
)


class Action(NamedTuple):
    read: str | None = None
    edited: tuple[str, ...] = ()


NOTHING = Action()


def is_failure(result: str) -> bool:
    """Whether a read's result is one line of error, which must not displace the file's text."""
    return _FAILURE.fullmatch(result) is not None


def action_of(name: str, arguments: str) -> Action:
    """What a call does to files. A call that is not understood does nothing."""
    name = name.lower()
    if name not in READ_TOOLS and name not in EDIT_TOOLS and name not in EDITORS:
        return NOTHING
    try:
        parsed = json.loads(arguments)
    except (ValueError, RecursionError):
        parsed = {"input": arguments}
    if not isinstance(parsed, dict):
        return NOTHING
    given = {key: value for key, value in parsed.items() if value is not None}
    if name in EDITORS:
        name = str(given.pop("command", ""))
    paths = [given[key] for key in PATH_ARGUMENTS if isinstance(given.get(key), str)]
    # Any further argument may select a range, and a range is not the file.
    if name in READ_TOOLS and len(paths) == len(given) == 1:
        return Action(read=posixpath.normpath(paths[0]))
    if name in EDIT_TOOLS:
        paths = paths or [
            p for v in given.values() if isinstance(v, str) for p in _PATCHED.findall(v)
        ]
        return Action(edited=tuple(map(posixpath.normpath, paths)))
    return NOTHING
