import csv
import errno
import re
import shutil
import subprocess

import pytest
from matplotlib.figure import Figure

from hashedcontext.lab.drawing import bounds, panels, plots, style, tables
from hashedcontext.lab.drawing.draw import draw
from hashedcontext.lab.drawing.palette import Palette
from hashedcontext.lab.judging import findings
from hashedcontext.lab.judging.verdicts import Verdict
from tests.projects import BARE, PLAN

NAME = "50%_faster & <b>#1</b> $x^$"
ARM = "=cmd|a_b"
SOURCE = f"""
def slow(trial):
    return {{"cost": 2 * trial.factors["n"] + trial.invocation**2, "curve": [1, 2, trial.invocation]}}
globals()[{ARM!r}] = lambda trial: {{"cost": 1}}
"""
ANALYSIS = """
from matplotlib.figure import Figure

def figures(records):
    figure = Figure((3, 2))
    figure.subplots().plot(records.trials.cost, color=records.colours["slow"])
    assert records.study("absent") is None
    table = records.study("race").trials.groupby("arm").cost.max()
    return {"../own": (figure, "Mine <i>."), "summary": table, "curve": None}
"""


@pytest.fixture
def measured(project):
    project.study(
        source=SOURCE,
        question="<script>alert(1)</script>?",
        note="Simulated $\\bad$",
        arms=[ARM, "slow"],
        factors={"n": [1, 100]},
        design={"seeds": [1], "invocations": 5},
        metrics={"cost": {"kind": "measured", "unit": "µs"}, "curve": "series"},
        hypotheses={NAME: PLAN["hypotheses"]["faster"] | {"ratio": f"{ARM} / slow"}},
        guards=None,
        controls=None,
    )
    project.seal()
    project.measure()
    return project


@pytest.mark.slow
def test_every_study_gets_its_files_and_users_text_stays_text(measured):
    assert draw(measured.root, "standard") == []
    folder = measured.root / "figures" / "standard"
    assert {path.name for path in (folder / "race").iterdir()} == {
        *(f"{name}.{suffix}" for name in ("bounds", "cost", "curve") for suffix in ("svg", "pdf")),
        *(
            f"{name}.{suffix}"
            for name in ("hypotheses", "summary")
            for suffix in ("md", "tex", "csv")
        ),
    }
    page = (folder / "report.html").read_text()
    assert "<script" not in page and "<b>#1" not in page
    assert not re.search(r"""(src|href)=["']?\w*:?//""", page)
    # The figures within it name their XML namespaces, which nothing fetches.
    assert "://" not in re.sub(r'xmlns(:xlink)?="http://www\.w3\.org/[\w/]+"', "", page)
    assert "invocations of one seed vary by" in page
    assert "Simulated" in (folder / "race" / "cost.svg").read_text()
    assert r"\<b\>" in (folder / "claims.md").read_text()
    with (folder / "race" / "summary.csv").open() as file:
        assert list(csv.reader(file))[1] == ["1", "'" + ARM, "1"]
    row = measured.verdicts()["race", NAME]
    assert (row["wins"], row["pairs"], row["p"], row["amended_after_data"]) == (5, 5, 1 / 32, False)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_macros_and_tables_compile(measured):
    draw(measured.root, "standard")
    bare = r"50\%_faster & <b>\#1</b> \$x\textasciicircum{}\$"
    escaped = bare.replace("_", r"\_").replace("&", r"\&")
    body = r"\input{figures/standard/race/hypotheses} \input{figures/standard/race/summary}"

    def compiles(name, field):
        quote = rf"\result{{race}}{{{name}}}{{{field}}}"
        quote += rf"\typeout{{quoted: {quote}}}"
        start = r"\documentclass{article}\input{figures/standard/macros}\begin{document}"
        measured.write("paper.tex", rf"{start} {quote} {body} \end{{document}}")
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
        return subprocess.run(command, cwd=measured.root, capture_output=True).returncode == 0

    for name in (bare, escaped):
        assert not compiles(name, "estimat")
        assert compiles(name, "wins")
        assert "quoted: 5\n" in (measured.root / "paper.log").read_text()


@pytest.mark.slow
def test_a_study_adds_its_own_and_a_broken_analysis_spares_the_rest(measured):
    measured.write("analysis/race.py", ANALYSIS)
    assert draw(measured.root, "standard") == []
    folder = measured.root / "figures" / "standard" / "race"
    assert (folder / "summary.csv").read_text() == f"arm,cost\n'{ARM},1\nslow,225\n"
    assert "Simulated" in (folder / "own.svg").read_text()
    assert (folder / "cost.svg").exists() and not (folder / "curve.svg").exists()
    measured.write("analysis/race.py", "def figures(records):\n    return records.trials['nope']")
    (error,) = draw(measured.root, "standard")
    assert error.startswith("analysis/race.py:2: KeyError")
    assert (folder / "cost.svg").exists() and not (folder / "own.svg").exists()


def test_a_full_disk_leaves_no_half_written_entry(project, monkeypatch):
    project.study()

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr("os.fsync", full)
        project.seal()
    assert project.snapshot("logbook") == {}


def test_many_points_are_summarised():
    assert len(panels.thinned(range(1000))) == 1000
    assert panels.thinned(range(100_001)) == list(range(0, 100_001, 1000))


@pytest.mark.slow
def test_no_text_of_a_figure_is_cut_off(measured):
    finding = findings.find(measured.root, "race", "standard")
    looks = Palette(measured.root).looks(finding.plan.arms)
    with style.house_style():
        for _, figure, _ in plots.standard_figures(finding, looks):
            svg = style.render(figure, finding.marks)["svg"].decode()
            width = float(re.search(r'width="([\d.]+)pt"', svg)[1]) / 72
            texts = [text for axes in figure.axes for text in (*axes.texts, axes.yaxis.label)]
            boxes = [
                text.get_window_extent() for text in (*texts, *figure.texts) if text.get_text()
            ]
            assert (max(b.x1 for b in boxes) - min(b.x0 for b in boxes)) / figure.dpi < width


def test_an_arm_looks_the_same_in_every_study_and_unlike_those_beside_it(project):
    plans = {"one": ["x", "y"], "two": ["z", "y"], "three": ["z", "x", "w"]}
    for name, arms in plans.items():
        project.study(name, "def arm(trial): pass", **BARE | {"arms": arms})
        project.seal(name)
    palette = Palette(project.root)
    seen = {}
    for arms in plans.values():
        looks = palette.looks(arms)
        assert len({look["color"] for look in looks.values()}) == len(arms)
        assert all(seen.setdefault(arm, look) == look for arm, look in looks.items())
    assert seen["w"] == seen["y"]
    draft = palette.looks(["w", "y", "new"])
    assert len({look["color"] for look in draft.values()}) == 3 and draft["w"] == seen["w"]


def test_eleven_arms_have_eleven_colours(project):
    looks = Palette(project.root).looks(f"arm{n}" for n in range(11))
    assert len({look["color"] for look in looks.values()}) == 11


@pytest.mark.parametrize(
    ("word", "claimed", "opposite", "shown"),
    [
        ("confirmed", 0.002, 1.0, "0.002"),
        ("refuted", 1.0, 0.002, "0.002 (opposite)"),
        ("inconclusive", 0.09, 1.0, "0.09"),
        ("inconclusive", 1.0, 0.09, "0.09 (opposite)"),
        ("inconclusive", 1.0, 1.0, "1"),
        ("not run", None, None, ""),
    ],
)
def test_a_verdict_shows_the_p_of_the_test_that_came_nearer(word, claimed, opposite, shown):
    assert tables.deciding_p(Verdict("h", word, p_adjusted=claimed, p_opposite=opposite)) == shown


@pytest.mark.parametrize(("unit", "label"), [("cost", "cost"), ("s", "cost (s)")])
def test_an_axis_names_a_unit_once(project, unit, label):
    metrics = {"cost": {"kind": "measured", "unit": unit}}
    project.study(source="def arm(trial): return {'cost': 1}", **BARE | {"metrics": metrics})
    project.seal()
    project.measure()
    finding = findings.find(project.root, "race", "standard")
    looks = Palette(project.root).looks(finding.plan.arms)
    ((_, figure, _),) = plots.standard_figures(finding, looks)
    assert label in (figure.axes[0].get_xlabel(), figure.axes[0].get_ylabel())


def test_long_labels_of_two_claims_do_not_overlap(project):
    arm, metric = "a" * 80, "m" * 80
    claim = {"claim": "It is small.", "metric": metric, "arm": arm, "below": 2, "pairs": "none"}
    hypotheses = {letter * 80: claim for letter in "xy"}
    plan = BARE | {"arms": [arm], "metrics": {metric: "exact"}, "hypotheses": hypotheses}
    project.study(source=f"def arm(trial): return {{{metric!r}: 1}}", **plan)
    project.seal()
    project.measure()
    finding = findings.find(project.root, "race", "standard")
    ((_, figure, _),) = bounds.against_bounds(finding, Palette(project.root).looks([arm]))
    upper, lower = (axes.texts[0].get_window_extent() for axes in figure.axes)
    assert lower.y1 < upper.y0


def test_a_title_breaks_between_factors():
    assert style.plain("load = low, cache = false", 20) == "load = low,\ncache = false"
    assert style.plain("fingerprints = false", 14) == "fingerprints =\nfalse"


def test_panels_that_share_a_scale_leave_room_for_their_outermost_dots():
    low, high, empty = grid = list(Figure().subplots(1, 3))
    low.plot([0, 0], [100, 100.1], "o")
    high.plot([0, 0], [299.9, 300], "o")
    plots._share_scale(grid)
    assert low.get_ylim() == high.get_ylim() == empty.get_ylim() == (90, 310)
