import copy
import subprocess

import pytest
from chats import SOURCE, edit, read, request
from hypothesis import given, settings
from hypothesis import strategies as st

from hashedcontext import Context, Vault, diff, markers
from hashedcontext.memo import Memo

DIGEST = "0" * 64
AWKWARD = [
    *["\n", "\r\n", "\r", "\\", "\ud800", "\udc00", "\u2028", "\0", "Error: ", "@@ -1,1 +1,1 @@\n"],
    *["[HASH_STUB]", "\\[FILE_DIFF]", "[/LIVE_FILE]", "[/FILE_DIFF]", diff.NO_NEWLINE],
    markers.stub("a", DIGEST, markers.CACHED),
    markers.file_diff("a", DIGEST, "@@ -1,1 +1,1 @@\n-a\n+b\n"),
    markers.live_file("a", DIGEST, markers.CURRENT, "text"),
]
pieces = st.sampled_from(AWKWARD) | st.text(st.characters(exclude_categories=()), max_size=6)
short = st.lists(pieces, max_size=5).map("".join)
# Small changes around a long common body, so that diffs are worth sending.
long = st.tuples(short, st.sampled_from([SOURCE, SOURCE.replace("\n", "\r\n")]), short).map("".join)
paths = st.sampled_from(["a.py", "a.py", "b\n.py"])
steps = st.lists(
    st.one_of(
        st.builds(read, paths, long),
        st.builds(read, paths, long | short),
        st.builds(edit, paths),
        st.tuples(st.just("bash"), st.just({}), short),
        st.builds(read, paths, st.lists(st.fixed_dictionaries({"text": short}), max_size=2)),
        short,
    ),
    max_size=10,
)
limits = st.sampled_from([0, 1, 10, None])


@pytest.fixture(scope="module")
def vault(tmp_path_factory):
    return Vault(tmp_path_factory.mktemp("vault") / "vault.db")


@pytest.mark.parametrize("mode", "ab")
@settings(max_examples=200)
@given(steps=steps, limit=limits)
def test_every_conversation_round_trips(vault, mode, steps, limit):
    body = request(*steps)
    before = copy.deepcopy(body)
    sent = Context(mode, vault, max_diffs_before_rebase=limit).compress(body)
    assert body == before
    assert Context(mode, vault).restore(sent) == body


@settings(max_examples=150)
@given(steps=steps, limit=limits)
def test_mode_b_extends_each_prompt_and_needs_no_vault(vault, steps, limit):
    empty = Vault(vault.path.with_name("empty.db"))
    warm = Context("b", vault, max_diffs_before_rebase=limit)
    last = []
    for turn in range(len(steps) + 1):
        body = request(*steps[:turn])
        sent = warm.compress(body)
        assert sent["messages"][: len(last)] == last
        assert Context("b", empty).restore(sent) == body
        last = sent["messages"]
    assert Context("b", vault, max_diffs_before_rebase=limit).compress(body) == sent
    assert not empty.path.exists()


lines = st.lists(st.sampled_from(["a\n", "b\n", "c\r\n", "\n", "d", *AWKWARD]), max_size=30)


@settings(max_examples=400)
@given(old=lines.map("".join), new=lines.map("".join))
def test_a_diff_applies(old, new):
    assert diff.apply(old, diff.unified(old, new)) == new


def test_git_applies_our_diffs(tmp_path):
    new = "top\n" + SOURCE.replace("value_9 ", "x").replace("value_60", "y\nz") + "end"
    (tmp_path / "f").write_text(SOURCE)
    patch = "--- a/f\n+++ b/f\n" + diff.unified(SOURCE, new)
    subprocess.run(["git", "apply"], input=patch, text=True, cwd=tmp_path, check=True)
    assert (tmp_path / "f").read_text() == new


def test_a_span_too_large_to_align_is_replaced(monkeypatch):
    monkeypatch.setattr(diff, "MAX_LINE_PAIRS", 10)
    new = SOURCE.replace("value_9 ", "x").replace("value_60", "y")
    hunks = diff.unified(SOURCE, new)
    assert hunks.count("@@ -") == 1
    assert diff.apply(SOURCE, hunks) == new


def test_a_memo_is_bounded_and_keeps_what_is_in_use():
    computed = []
    memo = Memo(lambda key: computed.append(key) or key.upper(), len, budget=2000)
    for number in range(500):
        assert (memo[f"k{number}"], memo["hot"]) == (f"K{number}", "HOT")
    assert len(memo) <= 11
    assert computed.count("hot") == 1
