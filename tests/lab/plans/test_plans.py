import json

import jsonschema
import pytest
import yaml

from hashedcontext.lab import scaffold
from hashedcontext.lab.errors import PreregError
from hashedcontext.lab.plans import guards, reference, yamlfile
from hashedcontext.lab.plans.scales import plan_at
from tests.projects import PLAN, REPOSITORY

EXAMPLE = (scaffold.TEMPLATES / "example" / "prereg" / "sorting.yaml").read_text()
FASTER = PLAN["hypotheses"]["faster"]


def load_text(project, text, name="sorting.yaml"):
    project.write("studies/sorting.py", "")
    project.write(f"prereg/{name}", "").write_bytes(
        text if isinstance(text, bytes) else text.encode()
    )
    return project.load("sorting")


def refusal(action):
    with pytest.raises(PreregError) as caught:
        action()
    return str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_a_plan_means_the_same_however_it_was_saved(project, encoding):
    saved = EXAMPLE.replace("\n", "\r\n").rstrip().encode(encoding)
    assert load_text(project, saved, "sorting.yml").written == yaml.safe_load(EXAMPLE)


def test_scalars_mean_what_was_meant(project):
    path = project.write(
        "x.yaml", "a: [no, on, 1e5, 1e-3, 010, 1_000, 12:30, 2026-01-02, '7', True, ~]"
    )
    expected = ["no", "on", 100000, 0.001, 10, 1000, "12:30", "2026-01-02", "7", True, None]
    assert json.dumps(yamlfile.read(path, "x").data["a"]) == json.dumps(expected)


def test_merge_keys_and_aliases(project):
    path = project.write("x.yaml", "a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}")
    assert yamlfile.read(path, "x").data["b"] == {"x": 1, "y": 3}


def test_every_fault_is_reported_at_once_with_its_line_and_nearest_name(project):
    edits = {
        "key / comparator": ("key / comparater", 'Did you mean "comparator"?'),
        "invocations: 3": ("invocation: 3", 'Did you mean "invocations"?'),
        "calls <= size": ("call <= size", 'Did you mean "calls"?'),
        "trips: order": ("trips: ordre", 'Did you mean "order"?'),
        "    below: 0.5": ("    below: 0.5\n    below: 0.6", "repeated"),
        "{size: [100]}": ("{size: []}", "at least 1"),
    }
    text = EXAMPLE
    for old, (new, _) in edits.items():
        text = text.replace(old, new)
    lines = refusal(lambda: load_text(project, text)).splitlines()
    assert len(lines) == len(edits)
    for new, hint in edits.values():
        number = text.count("\n", 0, text.index(new) + len(new)) + 1
        assert any(
            line.startswith(f"prereg/sorting.yaml:{number}: ") and hint in line for line in lines
        )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 2}, "reads format 1"),
        ({"question": None}, 'lacks "question"'),
        ({"arms": ["fast", "slow", "fast"]}, "twice"),
        ({"code": "studies/rase.py"}, 'Did you mean "studies/race.py"?'),
        ({"code": "../race.py"}, "inside the project"),
        ({"metrics": {"cost": "measure", "calls": "exact"}}, 'Did you mean "measured"?'),
        ({"metrics": {"cost": "exact", "calls": "exact"}}, "only a measured metric"),
        ({"design": {"memory": 512}}, "Give a unit"),
        ({"design": {"seeds": [1, 1]}}, "twice"),
        ({"design": {"seeds": 3}}, "must be a list"),
        ({"corpora": ["flask"]}, "is not in corpora/manifest.yaml"),
        ({"corpora": {"c": {"pypi": "flask"}}}, "Pin it"),
        ({"corpora": {"c": {"paht": "data"}}}, 'Did you mean "path"?'),
        ({"hypotheses": {"h": FASTER | {"above": 0}}}, "exactly one of: below, above, between"),
        ({"hypotheses": {"h": FASTER | {"where": {"size": 1}}}}, 'factor "size"'),
        ({"hypotheses": {"h": FASTER | {"given": "h"}}}, "depends on itself"),
        ({"hypotheses": {"h": FASTER | {"ratio": "fast"}}}, "two different arms"),
        ({"controls": {"c": {"arm": "slow", "fault": "f", "trips": "few"}}}, "does not guard"),
        ({"scales": {"paper": {"hypotheses": {}}}}, "cannot change"),
        ({"scales": {"pilot": {"design": {"seeds": [42]}}}}, "own seed 42"),
        ({"guards": {"few": {"holds": "calls = 1"}}}, "Compare with =="),
        (
            {
                "factors": [{"x": 1}, {"y": 2}],
                "controls": {"c": PLAN["controls"]["twice"] | {"where": {"x": 1, "y": 2}}},
            },
            "selects no cell",
        ),
        ({"scales": {"papre": {}}}, 'Did you mean "paper"?'),
        ({"factors": {name: list(range(100)) for name in "abcdef"}}, "over the limit of 1,000,000"),
    ],
)
def test_a_fault_is_reported_once(project, changes, message):
    project.study(**changes)
    (line,) = refusal(project.load).splitlines()
    assert message in line and line.startswith("prereg/race.yaml:")


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        pytest.param("# " + "x" * 1_000_000, "1 MB", id="large"),
        pytest.param(BOMB, "100,000 values", id="bomb"),
        pytest.param("a: " + "[" * 100_000, "20 levels", id="deep"),
        ("a: &a [*a]", "not defined yet"),
        ("a: !!python/object/apply:os.getcwd []", "not allowed"),
        ("a:\n\tb: 1", ":2: this is not YAML"),
        ("a: 1\n---\nb: 2", "second document"),
        (b"a: caf\xe9", "Save the file as UTF-8"),
        ("", "a plan is a mapping"),
        ("factors: {python: [3.9, 3.10]}", 'Write "3.10" in quotes'),
    ],
)
def test_files_that_are_refused(project, text, message):
    assert message in refusal(lambda: load_text(project, text))


@pytest.mark.parametrize(
    "text",
    [
        "__import__('os').getcwd() == x",
        "x.__class__.__name__ == 1",
        "[x for x in y]",
        "(lambda: x)() > 1",
        "x == 'a' * 9",
        "x[0] > 1",
        "(y := x) > 1",
        "max(x) > 1",
        "x + 1",
        "1 < 2",
        "-" * 400 + "x > 1",
    ],
)
def test_a_guard_can_run_no_other_code(text):
    with pytest.raises(ValueError):
        guards.parse(text)


def test_guard_arithmetic():
    guard = guards.parse("0 < calls <= 2 * ceil(log2(size.n)) + max(1, abs(-3)) and not calls % 2")
    assert [guard.holds({"calls": c, "size.n": 1000}) for c in (0, 22, 23, 24)] == [
        False,
        True,
        False,
        False,
    ]
    with pytest.raises(OverflowError):
        guards.parse("x < 9 ** 9 ** 9").holds({"x": 1})


def test_scales_merge_mappings_and_replace_lists():
    written = PLAN | {
        "factors": {"size": [1, 2], "kind": ["x"]},
        "scales": {
            "paper": {
                "factors": {"size": [3]},
                "arms": {"peer": "true"},
                "design": {"invocations": 1},
            }
        },
    }
    paper, smoke = plan_at(written, "paper"), plan_at(written, "smoke")
    assert (paper.cells, list(paper.arms)) == ([{"size": 3, "kind": "x"}], ["fast", "slow", "peer"])
    assert (paper.replicates, smoke.replicates) == ([(42, 1), (43, 1), (44, 1)], [(1000, 1)])
    assert plan_at(written, "paper", pilot=True).design.seeds == [1000, 1001, 1002]
    piloted = written | {"scales": {"pilot": {"factors": {"size": [9]}}}}
    assert plan_at(piloted, "paper", pilot=True).cells[0]["size"] == 9


def test_a_design_that_cannot_reach_alpha_is_refused_with_the_n_it_needs(project):
    project.study(hypotheses={"h": FASTER | {"pairs": "seeds"}})
    said = refusal(project.seal)
    assert "0.125. It needs n = 5. Add seeds to the list in `design: {seeds: [42, 43, 44]}`" in said
    project.study(hypotheses={f"h{n}": dict(FASTER) for n in range(26)})
    assert "It needs n = 10" in refusal(project.seal)
    project.study(hypotheses={f"h{n}": dict(FASTER) for n in range(25)})
    assert project.seal().kind == "seal"


def test_check_says_what_the_design_can_show(project):
    project.study(source="def fast(t): ...", controls=None, corpora={"own": {"path": "data"}})
    said = project.command("prereg", "check")
    for fact in (
        "18 at standard",
        "0.00195",
        "8 wins of 9",
        '"slow" would crash',
        "77% if pairs win 90% of the time",
        '"few" has no control',
        "own data (own)",
    ):
        assert fact in said


def test_the_published_schema_and_reference_are_the_models():
    assert (REPOSITORY / "docs" / "plan.md").read_text() == reference.page()
    assert (REPOSITORY / "docs" / "plan.schema.json").read_text() == reference.schema()


def test_the_schema_accepts_our_plans_and_refuses_a_misspelt_key():
    validator = jsonschema.Draft202012Validator(json.loads(reference.schema()))
    plans = [*REPOSITORY.glob("prereg/*"), *REPOSITORY.glob("docs/examples/prereg/*")]
    for plan in [yaml.safe_load(EXAMPLE), *(yamlfile.read(path, "x").data for path in plans)]:
        validator.validate(plan)
    assert not validator.is_valid(PLAN | {"hypotheses": {"h": FASTER | {"abve": 1}}})
