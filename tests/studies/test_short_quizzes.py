"""The short quiz of `live_accuracy`: its questions, its scoring and its analysis, with no server."""

from random import Random
from types import SimpleNamespace

import pandas as pd
import pytest

from analysis import live_accuracy as analysis
from corpora.workloads import short_quizzes
from studies.live_accuracy import Layout, answer_in, ask_with_opening, scores
from studies.shared.live.client import Answer

CODE = "".join(f"    setting_{chr(97 + row)} = load_value({row})\n" for row in range(25))


def test_answers_are_what_the_last_read_says():
    for seed in range(20):
        case = short_quizzes.case(CODE, 3, Random(seed))
        for question in (q for questions in case.values() for q in questions):
            read = question.history[-2]["content"].split("\n")
            assert all(read[number - 1].endswith(line) for number, line in question.lines.items())
        for question in case["number"]:
            assert question.text.endswith(CODE.split("\n")[int(question.answer) - 1].strip())
        for question, reverse in zip(case["number"], case["line"], strict=True):
            assert question.text.endswith(reverse.answer)
            assert f"line {question.answer} " in reverse.text
        assert all(f"{question.answer}\n" in CODE for question in case["edit"])
        assert all(f"{question.answer}\n" in CODE for question in case["reread"])


def test_a_question_is_skipped_only_where_another_arm_sends_the_same_prompt(tmp_path):
    case = short_quizzes.case(CODE, 1, Random(0))

    def prompts(arm):
        return {kind: Layout(tmp_path, arm).short_prompt(case[kind][0]) for kind in case}

    whole, dedup = prompts("append_only"), prompts("dedup")
    assert [kind for kind in case if dedup[kind] != whole[kind]] == ["reread"]
    assert prompts("archive") == prompts("fold")


@pytest.mark.parametrize(
    ("reply", "kind", "answer"),
    [
        ("That is line 12 of 20.", "number", "12"),
        ("I cannot tell.", "number", ""),
        ("It is:\n```python\n    a = 1\n```\nDone.", "line", "a = 1"),
        ("  a = 1", "line", "a = 1"),
        ("```\n    12\t    a = 1\n```", "line", "a = 1"),
        ("\n`a = 1`", "line", "a = 1"),
        ("Here:\n```python\n  a\n    b\n```\nDone.", "edit", "  a\n    b"),
        ("```\n  a\n    10\t  b```", "edit", "  a\n    10\t  b"),
        ("  a\n    b", "edit", "  a\n    b"),
    ],
)
def test_an_answer_is_taken_from_a_reply(reply, kind, answer):
    assert answer_in(reply, kind) == answer


def test_a_lines_own_backticks_do_not_make_its_copy_wrong():
    line = "``debug`` is ``True``"
    assert scores(answer_in(line, "line"), line, "line") == {"line": True}


def test_a_begun_line_counts_though_the_model_goes_on_after_its_code_block():
    (question,) = short_quizzes.case(CODE, 1, Random(0))["line"]
    reply = Answer(f"{question.answer}\n```\nThis", 1, truncated=True)
    client = SimpleNamespace(tokens=lambda prompt: [1], ask=lambda body: reply)
    assert answer_in(ask_with_opening(client, [], question).text, "line") == question.answer


@pytest.mark.parametrize(
    ("given", "exact", "near"),
    [
        ("12", True, True),
        ("11", False, True),
        ("13", False, True),
        ("14", False, False),
        ("", False, False),
    ],
)
def test_a_lines_number_is_near_if_it_is_off_by_one(given, exact, near):
    assert scores(given, "12", "number") == {"number": exact, "near": near}


def test_the_analysis_counts_both_quizzes_and_skips_questions_that_were_not_asked():
    rows = []
    for arm in ("append_only", "dedup"):
        whole = arm == "append_only"
        for index in range(6):
            short = {"item": f"s{index}", "cluster": f"c{index // 3}", "reread": whole or index < 2}
            rows.append({"arm": arm, **short, **({"number": True} if whole else {})})
            rows.append({"arm": arm, "item": f"t{index}", "chain": whole})
    colours = dict.fromkeys(("append_only", "dedup"), "black")
    drawn = analysis.figures(
        SimpleNamespace(
            items=pd.DataFrame(rows), colours=colours, verdicts=pd.DataFrame(index=range(29))
        )
    )
    assert drawn["answers"][0].to_numpy().tolist() == [
        ["reread", "append_only", 6, 6, None, None, None],
        ["reread", "dedup", 6, 2, 0, 4, None],
        ["number", "append_only", 6, 6, None, None, None],
        ["chain", "append_only", 6, 6, None, None, None],
        ["chain", "dedup", 6, 0, 0, 6, 0.0312],
    ]
    assert "6 reread questions on 2 histories" in drawn["reread"][1]
