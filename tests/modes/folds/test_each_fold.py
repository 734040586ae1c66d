"""Each fold's notation, and that whatever surrounds or breaks into its kind of text restores."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hashedcontext.modes import folds
from hashedcontext.modes.folds import (
    additions,
    beginnings,
    diff_headers,
    headers,
    hits,
    indentation,
    listings,
    numbers,
    prefixes,
    records,
    repeats,
    strings,
)
from tests.chats import READINGS

FOLDER = "/home/someone/work/project/source"
READ = "a read tool"
RUN = "Chunk ID: 4a\nWall time: 0.5 seconds\nProcess exited with code 1\nOriginal token count: "


def lines(form, values):
    return "".join(form.format(value) + "\n" for value in values)


# For each fold: a command or READ, its output, and how that begins once it is folded.
EXAMPLES = {
    numbers: (
        READ,
        lines("{0:6}→x{0} = some_code()", [*range(8, 12), *range(50, 80)]),
        "[FOLDED: line numbers left out. Lines begin: 60 `x60 = some_code`, 70 `x70 = some_code`]\n"
        "     8→x8 = some_code()\nx9 = some_code()\nx10 = some_code()\n    11→x11 = some_code()\n"
        "    50→x50 = some_code()\nx51 = some_code()\n",
    ),
    hits: (
        "rg -n -B1 x",
        lines("src/a-1.py-{0}1-before\nsrc/a-1.py:{0}2:x\n--", range(1, 9)) + "b.py:7:x",
        "[FOLDED: hits under their file]\nsrc/a-1.py:\n11-before\n12:x\n--\n21-before\n",
    ),
    listings: (
        "git status --short",
        lines(" M src/package/{}.py", range(20)),
        "[FOLDED: dir/{a,b} is a line each]\n M src/package/{0.py,1.py,",
    ),
    prefixes: (
        "make",
        lines(f"{{0}} errors in {FOLDER}/{{0}}/a.c", range(10)),
        f"[FOLDED: § is {FOLDER}]\n0 errors in §/0/a.c\n",
    ),
    beginnings: (
        "gh run view --log",
        lines("test\tRun it\t2026-01-01 10:00:{:02} done", range(20)),
        "[FOLDED: shared beginnings]\n[the next 20 lines begin `test\tRun it\t2026-01-01 `]\n10:00:00 done\n",
    ),
    repeats: (
        "./wait",
        "waiting for the server\n" * 12 + "up",
        "[FOLDED: repeated lines counted]\nwaiting for the server\n[11 more of that line]\nup",
    ),
    records: (
        "tail -n 20 a.log",
        lines('{{"time":{},"level":"information","tags":["a",{{"b":"}}"}}]}}', range(20)),
        records.WORDING + '{"time":0,"level":"information","tags":["a",{"b":"}"}]}\n^{"time":1}\n',
    ),
    diff_headers: (
        "git diff",
        lines(
            "diff --git a/{0}.py b/{0}.py\nindex 1a..2b 100644\n--- a/{0}.py\n+++ b/{0}.py\n@@ -1 +1 @@\n-a",
            ["first", "second", "third"],
        ),
        "[FOLDED: diff headers]\ndiff first.py\nindex 1a..2b 100644\n@@ -1 +1 @@\n-a\ndiff second.py\n",
    ),
    additions: (
        "git diff",
        "a.py\n@@ -0,0 +1,90 @@\n" + lines("+line {}", range(90)),
        "[FOLDED: diff signs]\na.py\n@@ -0,0 +1,90 @@\n[+ on the next 90 lines]\nline 0\n",
    ),
    indentation: (
        "gh api user",
        json.dumps({f"key {n}": [1.0, {}, "a: [b], c"] for n in range(9)}, indent=2) + "\n",
        '[FOLDED: JSON indented by 2]\n{"key 0":[1.0,{},"a: [b], c"],',
    ),
    strings: (
        "gh api file",
        json.dumps({"text": lines('print("é {}")', range(30)), "size": 1}),
        '[FOLDED: JSON strings unescaped in ```]\n{"text": ``` ascii\nprint("é 0")\n',
    ),
    headers: ("make", f"{RUN}2\nOutput:\nfailed", "[exit 1 0.5s 4a]\nfailed"),
}
EACH = pytest.mark.parametrize("fold", EXAMPLES, ids=lambda fold: fold.__name__.split(".")[-1])
INTRUDERS = st.sampled_from(
    [
        *[
            "\n",
            "\r",
            "\\",
            '"',
            "`",
            "```",
            "§",
            "\ud800",
            "\t",
            " ",
            "{",
            "}",
            ",",
            ":",
            "-",
            "+",
            "/",
            "7",
        ],
        *[
            "\n12:x\n",
            "\n9\t",
            "\n--\n",
            "\nsrc/b.py:\n",
            "\na/{b,c}\n",
            "\n^{}\n",
            "\n[end]\n",
            "\n{}\n",
        ],
        *["\n[2 more of that line]\n", "\n[+ on the next 1 lines]\n", "\ndiff a\nindex 1\n"],
        *["\n[the next 1 lines begin `a`]\n", f"{numbers.WORDING}]\n", "[exit 0 1s]\n"],
    ]
) | st.text(max_size=3)


def call(command):
    if command == READ:
        return READINGS.call("read", {"path": "a.py"})
    return READINGS.call("bash", {"command": command})


def test_every_fold_has_an_example():
    assert set(EXAMPLES) == {strings, *folds.FOLDS}


@EACH
def test_notation(fold):
    command, text, beginning = EXAMPLES[fold]
    shorter = folds.folded(text, call(command))
    assert shorter[: len(beginning)] == beginning and folds.unfolded(shorter) == text


@EACH
@settings(max_examples=60)
@given(
    changes=st.lists(st.tuples(st.floats(0, 1), INTRUDERS), max_size=4),
    other=st.sampled_from([None, *EXAMPLES]),
)
def test_it_restores_and_never_lengthens(fold, changes, other):
    command, text, _ = EXAMPLES[fold]
    text += EXAMPLES[other][1] if other else ""
    for place, intruder in changes:
        at = round(place * len(text))
        text = text[:at] + intruder + text[at:]
    shorter = folds.folded(text, call(command))
    assert folds.unfolded(shorter) == text and len(shorter) <= len(folds.escaped(text))


@pytest.mark.parametrize("form", ["{:6}→", "{}\t", "{}: ", "{:3} | ", "{:6}|"])
@pytest.mark.parametrize("first", [1, 95, 995])
def test_each_tools_numbers_are_folded_also_around_lines_that_look_numbered(form, first):
    bodies = ["\tindented", "", "3\tthree", "4: four", "code\r"] * 12
    text = "".join(f"{form.format(n)}{body}\n" for n, body in enumerate(bodies, first)) + "(End)"
    shorter = folds.folded(text, READINGS.call("read", {"path": "a.py"}))
    assert shorter.startswith(numbers.WORDING) and folds.unfolded(shorter) == text


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("bash", {"command": "nl -ba a.py"}),
        ("bash", {"command": "cat -n a.py"}),
        ("bash", {"command": "grep -n -A40 total a.py"}),
        ("Grep", {"pattern": "total", "path": "a.py"}),
        ("read_files", {"files": [{"path": "a.py"}]}),
        ("str_replace_editor", {"command": "view", "path": "a.py"}),
        ("str_replace_based_edit_tool", {"command": "view", "path": "a.py"}),
        ("view", {"path": "a.py"}),
        ("mcp__ide__open", {"path": "a.py"}),
    ],
)
@pytest.mark.parametrize("form", ["{0:6}\ttotal_{0} += step()", "{0}:total_{0} += step()"])
def test_numbers_stay_if_the_agent_asked_for_them_or_may_edit_by_them(tool, arguments, form):
    text = lines(form, range(1, 60))
    assert folds.folded(text, READINGS.call(tool, arguments)) == text
    assert folds.folded(text, call(READ)).startswith(numbers.WORDING)


def folded_read(bodies):
    text = "".join(f"{number:6}\t{body}\n" for number, body in enumerate(bodies, 1))
    shorter = folds.folded(text, READINGS.call("read", {"path": "a.py"}))
    assert folds.unfolded(shorter) == text
    return shorter.split("\n", 1)


def test_no_number_interrupts_the_text_that_an_edit_would_copy():
    bodies = [f"    total_{number} += step({number})" for number in range(1, 41)]
    legend, body = folded_read(bodies)
    assert "\n".join(bodies[:-1]) in body
    assert legend.endswith(": 10 `total_10 += step`, 20 `total_20 += step`, 30 `total_30 += step`]")


@pytest.mark.parametrize(
    "unfit", ["", "pass", "total_1 += step(2)", "[SAME 80 lines]", "`quoted` in prose"]
)
def test_the_legend_names_the_next_line_where_the_tenth_could_mislead(unfit):
    bodies = [f"total_{number} += step({number})" for number in range(1, 21)]
    bodies[9] = unfit
    assert folded_read(bodies)[0].endswith("Lines begin: 11 `total_11 += step`]")


def test_lines_that_all_begin_alike_keep_every_tenth_number():
    legend, body = folded_read(["the very same line"] * 40)
    assert legend == f"{numbers.WORDING}]"
    assert re.findall(r"\d+", body) == ["1", "10", "20", "30", "40"]


@pytest.mark.parametrize(
    ("text", "shorter"),
    [
        (f"{RUN}900\nOutput:\ncut", "[exit 1 0.5s 900 tokens 4a]\ncut"),
        (
            RUN.replace("exited with code", "running with session ID") + "0\nOutput:\n",
            "[running 0.5s session_id 1 4a]\n",
        ),
        (
            '{"chunk_id":"4a","wall_time_seconds":6e-6,"exit_code":0,"original_token_count":1,"output":"a\\n"}',
            "[exit 0 6e-6s id 4a]\na\n",
        ),
        ('{"output":"a","metadata":{"exit_code":0,"duration_seconds":0.1}}', "[exit 0 0.1s]\na"),
        ("Exit code: 2\nWall time: 1 seconds\nOutput:\na", "[exit 2 1s wall]\na"),
        ("Script completed\nWall time 0.2 seconds\nOutput:\n", "[completed 0.2s]\n"),
    ],
)
def test_each_of_codexs_headers(text, shorter):
    assert folds.folded(text, call("make")) == shorter and folds.unfolded(shorter) == text


def test_hits_are_grouped_also_before_another_searchs_bare_numbers():
    text = lines("src/package/module.py:{}0:x", range(1, 20)) + "7:from another file\n"
    shorter = folds.folded(text, call("rg -n x; rg -n x b.py"))
    assert shorter.endswith("\n190:x\n[end]\n7:from another file\n")
    apart = text.replace("7:from", "The next search:\n\n7:from")
    assert "\n190:x\n[end]\nThe next" in folds.folded(apart, call("rg -n x; rg -n x b.py"))


def test_a_path_in_a_line_that_a_search_quotes_stays():
    text = lines(f'{FOLDER}/{{}}.py:1:open("{FOLDER}/data/a")', range(10))
    assert folds.folded(text, call("rg -n open")).endswith(f'\n§/9.py:1:open("{FOLDER}/data/a")\n')
