"""The `prereg` command. Each command imports what it needs, so that `--help` answers at once."""

import shlex
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hashedcontext.lab.errors import PreregError, listed, without_traceback
from hashedcontext.lab.kits.commands import commands as kit_commands

if TYPE_CHECKING:
    from hashedcontext.lab.logbook.entries import Seal
    from hashedcontext.lab.plans.planfile import PlanFile

app = typer.Typer(
    help="Pre-register a study: record your claims and tests before you see the "
    "data.\n\nStart with `prereg new DIR`. Edit the plan, check it, and seal it. Then run the "
    "study with `snakemake --cores all`.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
)
PLAN = "A plan's file, or the name of its study."
Authority = Annotated[
    str | None,
    typer.Option(
        metavar="URL",
        help="Get proof of the date from this timestamp authority (RFC 3161). It "
        "receives only a digest and a random number.",
    ),
]


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("hashedcontext"))
        raise typer.Exit


@app.callback()
def options(
    _: Annotated[
        bool, typer.Option("--version", callback=_version, help="Print the version.")
    ] = False,
) -> None:
    pass


@app.command()
def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder for the new project.")],
    commands: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[CMD]...", help="The commands for --compare. Put each one in quotes."
        ),
    ] = None,
    compare: Annotated[
        bool,
        typer.Option(
            "--compare",
            help="Write a plan that compares the commands' speed, instead of the example.",
        ),
    ] = False,
    paper: Annotated[
        bool,
        typer.Option("--paper", help="Write HashedContext's own studies, instead of the example."),
    ] = False,
) -> None:
    """Create a project with an example study."""
    from hashedcontext.lab import scaffold

    if compare != bool(commands) or (compare and paper):
        raise PreregError("To time commands, write: prereg new DIR --compare 'CMD' 'CMD'")
    studies = scaffold.new(folder.absolute(), paper=paper, commands=commands)
    steps = [f"cd {shlex.quote(str(folder))}"]
    if compare:
        steps += [
            "snakemake --cores all    # a pilot; the commands run in this folder",
            "prereg check",
        ]
    elif not paper:
        steps += [
            f"prereg check    # after you edit prereg/{studies[0]}.yaml",
            "snakemake --cores all --config scale=smoke",
            "snakemake --cores all    # a pilot, for tuning",
        ]
    if not paper:
        steps.append(f"prereg seal {studies[0]}    # this is permanent")
    what = "these sealed plans" if paper else "the draft"
    print(f"Wrote {folder}, with {what}: {', '.join(studies)}. Next:")
    print(*(f"  {step}" for step in [*steps, "snakemake --cores all"]), sep="\n")


@app.command()
def check(
    plans: Annotated[list[str] | None, typer.Argument(metavar="[PLAN]...", help=PLAN)] = None,
) -> None:
    """Validate plans, and say what each design can show.

    With no PLAN, it checks every plan. After a pilot, it also estimates how many seeds you need.
    """
    from hashedcontext.lab.logbook.seal import in_force
    from hashedcontext.lab.plans import planfile, power
    from hashedcontext.lab.review import needs

    def one(root: Path, file: "PlanFile") -> None:
        power.refuse_hopeless(file)
        print(f"{file.document.name}: valid", *power.describe(file), sep="\n")
        for line in needs.describe(root, file):
            print(line)
        for warning in _warnings(root, file):
            print(f"  Warning: {warning}")
        try:
            in_force(root, file)
        except PreregError as error:
            print(textwrap.indent(f"Warning: {error}", "  "))

    if not (names := plans or list(planfile.find(_root()))):
        raise PreregError("There is no plan in prereg/. `prereg new DIR` writes an example.")
    _for_each(names, one, anywhere=True)


@app.command()
def seal(
    plans: Annotated[list[str], typer.Argument(metavar="PLAN...", help=PLAN)],
    timestamp: Authority = None,
) -> None:
    """Record plans in the logbook, before you run them.

    After this, any change to a plan needs `prereg amend`.
    """
    from hashedcontext.lab.inputs.revisions import git
    from hashedcontext.lab.logbook.seal import seal as seal_plan

    def one(root: Path, file: "PlanFile") -> None:
        entry, is_new = seal_plan(root, file, timestamp)
        print(
            f"{file.study} is {'' if is_new else 'already '}sealed: {entry.path.relative_to(root)}"
        )
        _announce(root, entry)
        for warning in _warnings(root, file):
            print(f"Warning: {warning}")
        if is_new and not timestamp:
            steps = "commit and push logbook/"
            if git(root, "rev-parse", "--git-dir") is None:
                steps = f"run `git init`, then {steps}"
            print(f"To prove when you sealed the plan, {steps} before you run it.")

    _for_each(plans, one)


@app.command()
def amend(
    plan: Annotated[str, typer.Argument(metavar="PLAN", help=PLAN)],
    why: Annotated[
        str, typer.Option(metavar="TEXT", help="The reason for the edit. The report shows it.")
    ],
    timestamp: Authority = None,
) -> None:
    """Record an edit to a sealed plan or its code."""
    from hashedcontext.lab.drawing.history import edits_of
    from hashedcontext.lab.logbook.seal import amend as amend_plan
    from hashedcontext.lab.logbook.store import Logbook

    def one(root: Path, file: "PlanFile") -> None:
        entry = amend_plan(root, file, why, timestamp)
        print(f"{file.study} is amended: {entry.path.relative_to(root)}")
        for edit in edits_of(entry, Logbook(root).plans(file.study)):
            print(f"  {edit}")
        _announce(root, entry)
        if entry.after_data:
            print(
                'The study has already run, so its verdicts will be flagged "amended after data".'
            )

    _for_each([plan], one)


@app.command()
def status() -> None:
    """Show each study's state and verdicts.

    A run is "stale" if its plan, or a file that it used, has changed since it ran.
    """
    from hashedcontext.lab.drawing import terminal
    from hashedcontext.lab.inputs.changes import Today
    from hashedcontext.lab.review.status import lines_for, studies

    root = _root()
    today = Today(root)
    for study in studies(root):
        terminal.say(*lines_for(root, study, today))


@app.command()
def gate(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[STUDY[:HYPOTHESIS]]...",
            help="The studies or hypotheses to check. The default is all of them.",
        ),
    ] = None,
) -> None:
    """Fail unless every hypothesis is confirmed, for use in CI.

    It exits with 0 only if each hypothesis is confirmed by a run of the current plan, code and
    inputs. It measures nothing.
    """
    from hashedcontext.lab.review.gate import rulings

    found = rulings(_root(), names or [])
    for ruling in found:
        print(f"{'pass' if ruling.passed else 'FAIL'}  {ruling.subject}: {ruling.why}")
    if not all(ruling.passed for ruling in found):
        raise typer.Exit(1)


@app.command()
def verify(
    trust: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            help="Check the timestamps' signatures against the root certificates in "
            "this PEM file. You can repeat this option.",
        ),
    ] = None,
) -> None:
    """Check that the logbook and sealed plans are unchanged.

    It fails if a logbook entry was altered or deleted, or if a plan differs from its seal.
    """
    from hashedcontext.lab.review.verify import datings
    from hashedcontext.lab.review.verify import faults as find_faults

    root = _root()
    if faults := list(dict.fromkeys(find_faults(root))):
        raise PreregError("\n".join(faults))
    for line in datings(root, trust or []):
        print(line)
    entries = sum(1 for _ in root.glob("logbook/**/[!.]*.json"))
    print(
        f"The logbook is intact, and every sealed plan matches its seal. Entries checked: {entries}."
    )


@app.command()
def audit(
    studies: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[STUDY]...", help="The studies to show. The default is all of them."
        ),
    ] = None,
) -> None:
    """Show each study's full history, for a reviewer.

    It lists every seal, amendment, pilot and run, and what changed between them. A "!" marks each
    line that a reviewer should not miss.
    """
    from hashedcontext.lab.drawing import terminal
    from hashedcontext.lab.review.audit import audit as lines_for

    terminal.say(*lines_for(_root(), studies or []))


@app.command()
def export(
    study: Annotated[
        str, typer.Argument(metavar="STUDY", help="The study's name, or STUDY@testbed.")
    ],
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="The file to write: a .csv or a .parquet.")
    ],
    scale: Annotated[str, typer.Option(metavar="NAME", help="The scale of the run.")] = "standard",
    run: Annotated[
        str | None,
        typer.Option(metavar="DIGEST", help="Export this run, instead of the one in the report."),
    ] = None,
    trials: Annotated[
        bool,
        typer.Option("--trials", help="Write one row for each trial, with its items combined."),
    ] = False,
) -> None:
    """Write a run's measurements as CSV or Parquet.

    The file has one row for each item. A trial with no items has one row of its own.
    """
    from hashedcontext.lab.review.export import is_export, measured, rows_of, write
    from hashedcontext.lab.review.targets import require_free

    finding = measured(_root(), study, scale, run)
    rows = rows_of(finding, trials=trials)
    require_free(_root(), file, "export", is_export)
    write(file, rows)
    assert finding.run
    print(
        f"Wrote {len(rows):,} rows of run {finding.run.short}, at {finding.output_scale} scale, to {file}."
    )
    if others := sum(bool(o.status != "ok" or o.control) for o in finding.outcomes):
        print(f"Left out: {others:,} trials that were controls, crashed or were skipped.")
    if finding.problems:
        print(f"Warning: this run is inadmissible: {finding.problems[0]}")


@app.command()
def archive(
    file: Annotated[Path, typer.Argument(metavar="FILE.zip", help="The archive to write.")],
    include: Annotated[
        list[str] | None,
        typer.Option(
            metavar="GLOB", help="Also pack these files. To pack a corpus, give its exact path."
        ),
    ] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Leave out these files.")
    ] = None,
    not_secret: Annotated[
        list[str] | None,
        typer.Option(metavar="GLOB", help="Pack these files, although they seem to hold a secret."),
    ] = None,
) -> None:
    """Pack the project into one zip file for publication.

    The file has the plans, logbook, code and figures. You can give it to Zenodo, OSF or an
    artifact committee.
    """
    from hashedcontext.lab.drawing.typeset import one_line
    from hashedcontext.lab.review.archive import write

    selection = write(_root(), file, include or [], exclude or [], not_secret or [])
    for name, reason in sorted(selection.left_out.items()):
        print(one_line(f"Left out {name}: {reason}."))
    for warning in selection.warnings:
        print(one_line(f"Warning: {warning}"))
    print(
        f"Wrote {file}, with {len(selection.files):,} of the project's files and its figures "
        "redrawn. Look through it before you publish it."
    )


def _announce(root: Path, entry: "Seal") -> None:
    """Draw a plan's registration, and say what else a new entry holds."""
    from hashedcontext.lab.drawing import history, registration
    from hashedcontext.lab.logbook import looks, timestamps

    for token in timestamps.tokens(root, entry):
        print(
            f"The timestamp authority dated it {history.when(token.time)}: "
            f"{token.path.relative_to(root)}"
        )
    pilots = looks.pilots_told_by([entry])
    if any(history.seen_by(pilot, entry) for pilot in pilots):
        print(
            "A pilot or a smoke run used the study's data, so the verdicts will say \"pilot saw "
            'the data".'
        )
    elif files := history.undeclared_data(pilots):
        print(
            f"A pilot or a smoke run read {listed(files)}. If the real run reads the same data, "
            'its verdicts will say "pilot saw the data".'
        )
    earlier = (look for look in entry.looks if not look.is_rehearsal)
    if entry.kind == "seal" and (names := sorted({look.study for look in earlier})):
        print(
            f"The study has already run under the name {listed(names)}, so its verdicts will say "
            '"other looks".'
        )
    print(f"Registration: {registration.draw(root, entry.study).relative_to(root)}")


def _warnings(root: Path, file: "PlanFile") -> list[str]:
    from hashedcontext.lab.inputs.missing import missing_code
    from hashedcontext.lab.review import sums

    return [*missing_code(root, file), *sums.warnings(root, file)]


def _root() -> Path:
    here = Path.cwd()
    for folder in (here, *here.parents):
        if (folder / "prereg").is_dir():
            return folder
    raise PreregError(
        f"{here} is not in a project: there is no prereg/ folder. To create one, run: prereg new DIR"
    )


def _for_each(
    names: list[str], action: Callable[[Path, "PlanFile"], None], *, anywhere: bool = False
) -> None:
    """Go through every plan, and only then report the faulty ones."""
    from hashedcontext.lab.plans import planfile

    errors = []
    for name in names:
        path = Path(name).absolute()
        try:
            if not (path.is_file() or "/" in name or path.suffix.lower() in (".yaml", ".yml")):
                action(_root(), planfile.load_study(_root(), name))
            elif path.parent.name == "prereg" and path.suffix.lower() in (".yaml", ".yml"):
                root = path.parent.parent.resolve()
                action(root, planfile.load_study(root, path.stem))
            elif anywhere:
                action(Path.cwd(), planfile.load(Path.cwd(), path))
            else:
                raise PreregError(
                    f"{name}: a plan is a .yaml file in the project's prereg/ folder. Move it there."
                )
        except PreregError as error:
            errors.append(str(error))
    if errors:
        raise PreregError("\n".join(errors))


app.add_typer(kit_commands(_root), name="kit")


def main() -> None:
    """The console script."""
    without_traceback(app)
