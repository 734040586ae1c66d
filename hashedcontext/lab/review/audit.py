"""`prereg audit`: a study's history, as a reviewer wants it."""

from collections.abc import Iterator
from pathlib import Path

from rich.text import Text

from hashedcontext.lab.drawing import history
from hashedcontext.lab.drawing.history import Event, when
from hashedcontext.lab.drawing.typeset import one_line, show
from hashedcontext.lab.errors import PreregError, listed, suggest
from hashedcontext.lab.inputs.changes import Today
from hashedcontext.lab.judging import findings
from hashedcontext.lab.logbook import looks, timestamps, versioning
from hashedcontext.lab.logbook.entries import Look, Run, Seal
from hashedcontext.lab.logbook.store import Logbook
from hashedcontext.lab.plans import planfile
from hashedcontext.lab.plans.scales import RECORDED, place
from hashedcontext.lab.review import staleness, status

NEVER_KNOWN = (
    (
        "Whether a pilot ran in another copy of the project, or had its records in results/ deleted "
        "before the next seal or run. Whether anyone saw the data outside the pipeline."
    ),
    (
        "Whether a pilot saw the same data in another format. Corpora are compared by their digests, "
        "and only a file's name decides whether any other file counts as data."
    ),
    "Whether another study asked the same question with other code and other arms.",
    (
        "Whether the newest run was deleted, together with results/, before any commit or later "
        "entry recorded it."
    ),
)
UNDATED = (
    "Whether the times are true. Except for timestamps, they come from the author's own clock."
)


def audit(root: Path, names: list[str]) -> list[Text]:
    """The lines for these studies, or for all, and then what they cannot show."""
    deleted = versioning.deleted(root)
    known = sorted({*status.studies(root), *(name.split("/")[1] for name in deleted)})
    for name in names:
        if name not in known:
            raise PreregError(f'There is no study "{name}". {suggest(name, known)}')
    commits, today, lines = versioning.first_commits(root), Today(root), list[Text]()
    for study in names or known:
        lines.append(Text(study, "bold"))
        for name in deleted:
            if name.split("/")[1] == study:
                lines.append(
                    _warning(f"This entry is in git's history, but was deleted: {name}", 2)
                )
        try:
            lines += _of_study(root, study, commits, today)
        except PreregError as error:
            lines += [_warning(line, 2) for line in str(error).splitlines()]
        lines.append(Text())
    limits = [*NEVER_KNOWN, versioning.limits(root), UNDATED]
    return [
        *lines,
        Text("What this audit cannot know", "bold"),
        *(Text(f"  - {t}") for t in limits),
    ]


def _of_study(
    root: Path, study: str, commits: dict[str, versioning.Commit], today: Today
) -> Iterator[Text]:
    logbook = Logbook(root)
    plans = logbook.plans(study)
    runs = [run for scale in logbook.scales(study) for run in logbook.runs(study, scale)]
    told = looks.told_by([*plans, *runs])
    local = [
        look for look in _in_results(root, study, plans) if look.id not in {t.id for t in told}
    ]
    events = {event.id: event for event in history.events(root, plans, runs, [*told, *local])}
    for look in local:
        events[look.id].details.append(
            "It is recorded only in results/. No logbook entry lists it yet."
        )
    for run in runs:
        verdicts = findings.judged(run, plans).verdicts if run.measured else []
        if estimates := [
            f"{v.hypothesis} = {show(v.estimate)}" for v in verdicts if v.estimate is not None
        ]:
            events[run.digest].details.insert(
                0, f"It showed {listed(estimates, history.MAX_NAMES)}."
            )
    for look in told:
        is_own_run = look.study == study and not look.is_rehearsal
        if look.recorded and is_own_run and all(run.digest != look.id for run in runs):
            events[look.id].warnings.append(
                "Its entry is not in this logbook. A later entry lists it."
            )
    for entry in plans:
        commit = commits.get(entry.path.relative_to(root).as_posix())
        _add_dating(events[entry.digest], root, entry, commit, runs)
    yield Text(f"  {one_line(plans[-1].plan['question']) if plans else 'It is not sealed.'}")
    for event in events.values():
        yield Text(f"  {when(event.time)}  {one_line(event.title)}")
        yield from (Text(f"      {one_line(text)}") for text in event.details)
        yield from (_warning(text, 4) for text in event.warnings)
    yield from _as_it_stands(root, study, today) if plans else ()


def _in_results(root: Path, study: str, plans: list[Seal]) -> list[Look]:
    if plans:
        pilots = looks.rehearsals(root, study, plans[-1].plan)
    else:
        pilots = looks.measured_runs(Logbook(root, scratch=True), study)
    finished = [looks.of_run(pilot, []) for pilot in pilots]
    return [*finished, *looks.told_by(pilots), *looks.unrecorded(root, study)]


def _add_dating(
    event: Event, root: Path, entry: Seal, commit: versioning.Commit | None, runs: list[Run]
) -> None:
    if entry.code is None:
        event.details.append(
            "The release that wrote it recorded no code and no pilots, so neither can be checked."
        )
    if commit:
        event.details.append(f"It was first committed in {commit.name}, on {when(commit.time)}.")
    began = looks.first_start(entry, runs)
    tokens = timestamps.tokens(root, entry)
    # An authority's time may have no fraction of a second, and git's has none.
    witness, time = ("timestamp", tokens[0].time) if tokens else ("commit", commit and commit.time)
    if began and time and time[:19] > began[:19]:
        event.warnings.append(f"Its {witness} is later than the start of its first run.")


def _as_it_stands(root: Path, study: str, today: Today) -> Iterator[Text]:
    for scale in RECORDED:
        for finding in findings.find_all(root, study, scale):
            if not finding.run:
                continue
            yield Text(
                f"  The report at {place(finding.testbed, scale)} shows run {finding.run.short}."
            )
            for other in finding.replications:
                assert other.run
                code = ", with other code" if other.has_other_code else ""
                yield Text(
                    f"      Run {other.run.short} replicates it, on {one_line(other.machine)}{code}."
                )
            disclosed = history.disclosures(finding)
            yield from (_warning(f"{name.capitalize()}: {facts}", 4) for name, facts in disclosed)
            if finding.amended_after_data:
                yield _warning("Amended after data.", 4)
            elif not disclosed and versioning.deleted_from(root, study):
                yield _warning("Its verdicts do not disclose the deleted entries above.", 4)
            elif not disclosed:
                yield Text("      There is nothing to disclose.")
            if changed := staleness.differences(root, finding, today):
                since = listed((f"{change.name} {change.what}" for change in changed), 8)
                yield _warning(f"Changes in this copy since that run: {since}.", 4)
    if study not in planfile.find(root):
        raise status.missing_plan(study)
    status.sealed_with_corpora(root, planfile.load_study(root, study))


def _warning(text: str, indent: int) -> Text:
    return Text(f"{' ' * indent}! {one_line(text)}", "yellow")
