import shlex
import shutil

import pytest

from hashedcontext.lab.drawing import history, registration
from hashedcontext.lab.errors import PreregError
from hashedcontext.lab.inputs import candidates
from hashedcontext.lab.judging import disclosures, findings
from hashedcontext.lab.logbook.entries import Look
from hashedcontext.lab.logbook.store import Logbook
from hashedcontext.lab.review import verify
from hashedcontext.lab.review.audit import audit
from hashedcontext.lab.review.gate import rulings
from tests.projects import REPOSITORY, Project

LARGER = {"scales": {"paper": {"factors": {"n": 2}}}}


def audited(project, *studies):
    return "\n".join(line.plain for line in audit(project.root, list(studies)))


def label(project, scale="standard"):
    finding = findings.find(project.root, "race", scale)
    return finding.label(finding.verdicts[0])


def test_the_honest_path_discloses_nothing(project, plan, edit_code):
    plan(below=0.5)
    project.measure()
    plan(below=0.8)
    edit_code()
    project.seal()
    edit_code("def slow", "# A comment\ndef slow")
    project.write("analysis/race.py", "x = 1")
    assert project.measure().disclosures == []
    said = audited(project)
    assert "!" not in said and "nothing to disclose" in said
    assert "Changed after it: hypotheses.faster.below: 0.5 → 0.8" in said
    assert "Code changed after it: studies/race.py" in said


def test_a_pilot_on_the_very_corpus_is_told_of_though_its_records_go(project, plan):
    plan(below=0.5, scales=None)
    project.seal()
    project.measure(pilot=True)
    plan(below=0.8, scales=None)
    amendment = project.amend()
    shutil.rmtree(project.root / "results")
    finding = project.measure()
    assert label(project) == "confirmed (no test; pilot saw the data)"
    assert history.timing(amendment, finding.history) == "after a pilot had seen the study's data"
    assert (
        "saw the corpus at test.txt, and showed faster = 0.6. "
        "The plan then changed: hypotheses.faster.below: 0.5 → 0.8."
    ) in project.status()
    assert "! hypotheses.faster.below: 0.5 → 0.8" in audited(project)
    assert rulings(project.root, [])[0].passed


@pytest.mark.parametrize("how", ["smoke", "seeds", "renamed", "stopped"])
def test_other_ways_to_see_the_data(project, plan, how):
    if how == "smoke":
        project.seal()
        project.measure(scale="smoke")
    elif how == "seeds":
        project.measure()
        plan(design={"seeds": [1000], "invocations": 1})
    elif how == "renamed":
        plan(name="trial", scales=None)
        project.measure("trial")
    else:
        plan(scales=None)
        project.measure()
        shutil.rmtree(project.root / "results/logbook")
    project.seal()
    assert project.measure().disclosures == ["pilot_saw_the_data"]


def test_a_pilot_after_the_run_is_only_in_the_audit(project, plan):
    project.seal()
    project.measure()
    project.measure(scale="smoke")
    assert label(project) == "confirmed (no test)"
    assert "recorded only in results/" in audited(project)


@pytest.mark.parametrize(
    ("piloted", "tested", "seen"),
    [
        ({"path a": "1"}, {"path b": "1"}, True),
        ({"path a": "1"}, {"path a": "2"}, False),
        ({"path data/": "1"}, {"path ./data/test.csv": "2"}, True),
        ({"path data": "1"}, {"path data2": "2"}, False),
        ({"model m": "1", "path dev": "2"}, {"model m": "1", "path test": "3"}, False),
    ],
)
def test_what_counts_as_the_same_data(piloted, tested, seen):
    pilot = Look("id", "race", "pilot", "2026", [1000], piloted)
    assert bool(disclosures.exposure(pilot, tested, [1])) == seen


def test_each_scale_tells_of_the_other_and_a_deleted_one_is_still_told_of(project, plan):
    plan(**LARGER)
    project.seal()
    project.measure(scale="paper")
    assert label(project) == "not run (other looks: refuted at paper scale)"
    assert project.measure().disclosures == ["other_looks"]
    assert label(project, "paper") == "refuted (no test; other looks: confirmed at standard scale)"
    said = audited(project)
    assert (
        "! The verdict changed: faster, refuted → confirmed" in said and "factors.n: 2 → 1" in said
    )
    shutil.rmtree(project.root / "logbook/race/paper")
    assert label(project) == "confirmed (no test; other looks: refuted at paper scale)"
    assert "! Its entry is not in this logbook" in audited(project)


def test_code_that_changed_since_the_seal_is_named_until_it_is_amended(project, plan, edit_code):
    project.seal()
    project.write("studies/helper.py", "TEN = 12")
    edit_code('{"cost": 10}', '{"cost": __import__("studies.helper").helper.TEN}')
    finding = project.measure()
    assert finding.disclosures == ["code_changed_since_seal"]
    assert finding.disclosed.changed_code == ["studies/helper.py", "studies/race.py"]
    assert project.amend("A typo.").changes == []
    assert project.measure().disclosures == []
    assert "! Code changed: studies/helper.py, studies/race.py" in audited(project)


def test_source_that_a_large_projects_seal_lacks_is_not_called_changed(
    project, plan, edit_code, monkeypatch
):
    monkeypatch.setattr(candidates, "FEW_SOURCES", 0)
    project.write("plugins/ten.py", "TEN = 10")
    # Spelt backwards, so that only a run can find it.
    plugin = '__import__("importlib").import_module("net.snigulp"[::-1])'
    edit_code('{"cost": 10}', f'{{"cost": {plugin}.TEN}}')
    project.seal()
    finding = project.measure()
    assert finding.disclosures == ["code_not_in_seal"]
    assert finding.disclosed.code_not_in_seal == ["plugins/ten.py"]
    project.amend("To list the plugin.")
    said = audited(project)
    assert "! The seal has no digest of plugins/ten.py" in said and "Code changed" not in said
    assert "Code sealed for the first time: plugins/ten.py" in said
    project.write("plugins/ten.py", "TEN = 12")
    assert project.measure().disclosures == ["code_changed_since_seal"]


def test_an_amendment_in_a_fresh_clone_keeps_the_source_that_a_pilot_found(
    project, plan, edit_code, monkeypatch
):
    monkeypatch.setattr(candidates, "FEW_SOURCES", 0)
    project.write("plugins/ten.py", "TEN = 10")
    plugin = '__import__("importlib").import_module("net.snigulp"[::-1])'
    edit_code('{"cost": 10}', f'{{"cost": {plugin}.TEN}}')
    project.measure()
    project.seal()
    shutil.rmtree(project.root / "results")
    edit_code(".TEN}", ".TEN + 0}")
    assert "plugins/ten.py" in project.amend("An edit elsewhere.").code


def test_a_second_path_to_sealed_code_is_no_change(project, plan):
    project.seal()
    (project.root / "linked").symlink_to("studies")
    finding = project.measure()
    assert "linked/race.py" in finding.run.code and finding.disclosures == []


def test_a_revision_that_moved_is_changed_code(project, plan, edit_code):
    plan(arms={"fast": None, "slow": {"revision": "peer"}})
    project.git("init")
    project.commit()
    project.git("branch", "peer")
    project.seal()
    edit_code()
    project.commit()
    project.git("branch", "--force", "peer")
    edit_code("11", "10")
    assert project.measure().disclosed.changed_code == ["revision peer"]


def test_a_large_project_seals_what_its_code_names(project, plan, edit_code, monkeypatch):
    monkeypatch.setattr(candidates, "FEW_SOURCES", 2)
    edit_code("def slow", "from tools import first\ndef slow")
    project.write("tools/first.py", "from . import second\nTABLE = 'table.csv'")
    for name in ("tools/second.py", "tools/native.c", "tools/unused.py", "table.csv"):
        project.write(name, "")
    named = {"studies/race.py", "tools/first.py", "tools/second.py", "tools/native.c", "table.csv"}
    assert set(project.seal().code) == named


def test_a_logbook_that_was_deleted_and_sealed_again(project, plan, tmp_path):
    project.write(".gitignore", "results/")
    project.git("init")
    plan(below=0.5)
    first = project.seal()
    project.measure()
    project.commit()
    shutil.rmtree(project.root / "logbook")
    plan(below=0.8)
    project.seal()
    assert project.measure().disclosures == ["other_looks"]
    project.commit()
    assert (
        f"! This entry is in git's history, but was deleted: logbook/race/{first.path.name}"
        in audited(project)
    )
    project.git("clone", "--depth=1", project.root.as_uri(), str(tmp_path / "shallow"))
    said = audited(Project(tmp_path / "shallow"))
    assert "shallow clone" in said and "Its entry was deleted. Git's history had it." in said


def test_the_audit_of_the_first_release_says_what_it_cannot_know(tmp_path):
    old = Project(shutil.copytree(REPOSITORY / "tests/formats/1/project", tmp_path / "old"))
    said = audited(old, "race")
    assert "recorded no code and no pilots" in said and "no git history" in said
    assert all(run.short in said for run in Logbook(old.root).runs("race", "standard"))
    with pytest.raises(PreregError, match='Did you mean "race"'):
        audited(old, "rase")


def test_a_pilot_is_told_of_at_every_scale_though_its_records_go(project, plan):
    plan(**LARGER)
    project.seal()
    project.measure(pilot=True)
    project.measure()
    shutil.rmtree(project.root / "results")
    assert project.measure(scale="paper").disclosures == ["pilot_saw_the_data", "other_looks"]


def test_a_stopped_pilot_is_told_of_though_the_next_clears_it_away(project, plan):
    plan(scales=None)
    project.measure()
    shutil.rmtree(project.root / "results/logbook")
    plan()
    project.measure()
    project.seal()
    assert project.measure().disclosures == ["pilot_saw_the_data"]


def test_an_amendment_is_after_data_that_only_an_earlier_entry_tells_of(project, plan):
    project.seal()
    project.measure()
    plan(below=0.7)
    project.amend()
    for folder in ("results", "logbook/race/standard"):
        shutil.rmtree(project.root / folder)
    plan(below=0.9)
    assert project.amend().after_data


def test_the_audit_names_a_file_that_the_seal_did_not_know(project, plan, edit_code):
    edit_code('{"cost": 10}', '{"cost": int(open("".join(reversed("txt.reep"))).read())}')
    project.write("peer.txt", "5")
    project.seal()
    project.write("peer.txt", "10")
    project.measure()
    assert "The seal has no digest of peer.txt" in audited(project)


def registered(project, study="race"):
    return registration.draw(project.root, study).with_suffix(".md").read_text()


def test_a_deleted_logbook_reaches_the_verdict_the_gate_and_the_registration(project, plan):
    project.git("init")
    plan(below=0.5)
    project.seal()
    project.measure()
    project.commit()
    for folder in ("logbook", "results"):
        shutil.rmtree(project.root / folder)
    project.commit()
    plan(below=0.8)
    project.seal()
    project.measure()
    assert label(project) == "confirmed (no test; other looks: refuted at standard scale)"
    assert "The study had already run when it was sealed" in registered(project)
    (ruling,) = rulings(project.root, [])
    assert not ruling.passed and "entries were deleted" in ruling.why

    for fault in list(verify.faults(project.root)):
        project.git(*shlex.split(fault.partition("Restore it: git ")[2]))
    assert list(verify.faults(project.root)) == []
    (ruling,) = rulings(project.root, [])
    assert ruling.passed and "refuted" in ruling.why


def test_a_deleted_seal_is_in_the_registration(project, plan):
    project.git("init")
    project.seal()
    assert "history was absent" in registered(project)
    project.commit()
    shutil.rmtree(project.root / "logbook")
    project.seal()
    assert "Earlier entries of the study had been deleted" in registered(project)


def test_verify_sends_nobody_to_snakemake_for_a_run_that_it_cannot_record(project, plan):
    project.seal()
    project.measure().run.path.unlink()
    (fault,) = verify.faults(project.root)
    assert "`snakemake --cores 1 race --config scale=standard`" in fault
    shutil.rmtree(project.root / "logbook")
    plan(below=0.9)
    project.seal()
    (fault,) = verify.faults(project.root)
    assert "snakemake cannot record it again" in fault


@pytest.mark.parametrize("how", ["kept", "deleted", "seeds alone"])
def test_a_refuted_study_that_is_sealed_under_a_new_name(project, plan, edit_code, how):
    keys = {}
    if how == "seeds alone":
        edit_code('trial.corpus("data").read_text()', "6")
        keys = {"corpora": None, "scales": None}
    project.git("init")
    plan(below=0.5, **keys)
    project.seal()
    project.measure()
    shutil.copy(project.root / "studies/race.py", project.root / "studies/fresh.py")
    if how == "deleted":
        project.commit()
        for folder in ("logbook", "results", "prereg"):
            shutil.rmtree(project.root / folder)
    plan(name="fresh", below=0.8, **keys)
    project.seal("fresh")
    finding = project.measure("fresh")
    assert finding.label(finding.verdicts[0]) == (
        "confirmed (no test; other looks: refuted at standard scale, as race)"
    )
    assert "hypotheses.faster.below: 0.5 → 0.8" in project.status("fresh")
    assert "under the name race" in registered(project, "fresh")


def test_other_data_or_another_metric_makes_another_study(project, plan):
    project.seal()
    project.measure()
    project.write("new.txt", "5")
    plan(name="follow", corpora={"data": {"path": "new.txt"}})
    assert project.seal("follow").looks == []
    claim = {"claim": "Small.", "metric": "size", "arm": "fast", "below": 9, "pairs": "none"}
    plan(name="size", metrics={"size": "measured"}, hypotheses={"small": claim})
    assert project.seal("size").looks == []


@pytest.mark.parametrize(("piloted", "said"), [("test", ["pilot_saw_the_data"]), ("dev", [])])
def test_a_pilot_on_a_file_that_the_arm_opens_itself(project, plan, edit_code, piloted, said):
    read = "open('settings.yaml').read() + open(trial.factors['file'] + '.txt').read()"
    edit_code('trial.corpus("data").read_text()', read)
    project.write("settings.yaml", " ")
    scales = {"pilot": {"factors": {"n": 1, "file": piloted}}}
    plan(corpora=None, factors={"n": 1, "file": "test"}, scales=scales)
    project.measure()
    project.seal()
    assert f"They read {piloted}.txt, which the plan does not declare" in registered(project)
    assert project.measure().disclosures == said
    assert ("!" in audited(project)) == bool(said)
