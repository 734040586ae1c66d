"""Which files count as new to a run."""

from hashedcontext.lab.inputs import programs
from hashedcontext.lab.inputs.changes import Today
from hashedcontext.lab.inputs.uses import Use


def test_a_path_that_a_build_and_a_trial_spell_only_together_is_not_new(project):
    project.write("tools/build.sh", "echo built")
    project.write("tools/table.csv", "1")
    project.write("study.py", 'NAME = "table.csv"')
    uses = {
        name: Use(how, programs.digest_of(project.root / name))
        for name, how in {"tools/build.sh": "built", "study.py": "read"}.items()
    }
    assert Today(project.root).differences(uses, []) == []
    project.write("table.csv", "2")
    (difference,) = Today(project.root).differences(uses, [])
    assert (difference.name, difference.what) == ("table.csv", "is new")
