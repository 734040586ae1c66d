"""The end of a pipeline: draw everything, say what was found, and only then fail."""

from pathlib import Path

from rich.text import Text

from hashedcontext.lab.drawing import closing, registration, terminal
from hashedcontext.lab.drawing.draw import draw
from hashedcontext.lab.errors import PreregError
from hashedcontext.lab.inputs.revisions import git
from hashedcontext.lab.judging import disclosures, findings
from hashedcontext.lab.judging.findings import OUTPUT_SCALES, Finding
from hashedcontext.lab.logbook import looks
from hashedcontext.lab.logbook.entries import Run
from hashedcontext.lab.logbook.store import Logbook
from hashedcontext.lab.plans import planfile
from hashedcontext.lab.plans.scales import RECORDED
from hashedcontext.lab.running import recording, results, stages
from hashedcontext.lab.running.settings import Settings
from hashedcontext.lab.running.study import Study


def conclude(root: Path, settings: Settings, target: str, names: list[str]) -> None:
    """Draw, and print these studies' verdicts. Raises if any is faulty or inadmissible."""
    plans = planfile.find(root)
    errors = [] if plans else ["There is no plan in prereg/. `prereg new DIR` writes an example."]
    studies: dict[str, Study] = {}
    for name in names:
        try:
            studies[name] = _recorded(Study.load(root, name, settings))
        except PreregError as error:
            errors.append(str(error))

    lines: list[Text | str] = []
    outlines: list[closing.Outline] = []

    def announce(finding: Finding) -> None:
        study = studies.get(finding.study)
        if study and (study.output_scale, study.testbed) == (finding.output_scale, finding.testbed):
            lines.extend(["", Text(f"{study.title} ({finding.output_scale})", "bold")])
            own = _made_here(study, finding)
            advice = _advice(study, own)
            lines.extend([*terminal.verdict_lines(finding), *advice])
            outlines.append(closing.outline(finding, advice))
            if problems := own.problems:
                errors.append(f"{study.title} is inadmissible: {problems[0]}")

    # A study that could not run this time still has its earlier runs drawn.
    wanted = {study.output_scale for study in studies.values()} | (
        set() if settings.pilot else {settings.scale}
    )
    for study in studies.values():
        wanted |= {scale for scale in RECORDED if _is_disclosed_at(study, scale)}
    output_scales = [
        output_scale
        for output_scale in OUTPUT_SCALES
        if output_scale in wanted and findings.has_runs(root, output_scale)
    ]
    registration.draw_all(root)
    for output_scale in output_scales:
        errors += draw(root, output_scale, announce)
    on_request = {
        name: findings.on_request(name, settings.scale)
        for name in plans
        if target == "run" and name not in names
    }
    if target == "run" and len(outlines) > 1 and len(lines) > closing.SCREEN_LINES:
        lines = ["", *closing.lines(outlines, on_request)]
    else:
        for name, reason in on_request.items():
            lines += ["", Text(name, "bold"), f"  Not run: {reason}"]
    if settings.testbed and not any(study.testbed for study in studies.values()):
        lines += ["", f'None of these studies has the testbed "{settings.testbed}".']
    # If every study was refused, a report has only earlier runs, and must not look like a result.
    if studies or not errors:
        lines += ["", *_report_lines(output_scales)]
    terminal.say(*lines, "")
    _fail_on(errors)


def redraw(root: Path) -> None:
    """Draw every sealed plan, and every scale that has runs."""
    registered = registration.draw_all(root)
    output_scales = [
        output_scale for output_scale in OUTPUT_SCALES if findings.has_runs(root, output_scale)
    ]
    errors = [error for output_scale in output_scales for error in draw(root, output_scale)]
    reports = _report_lines(output_scales)
    if registered:
        terminal.say(f"Registrations: {registration.FOLDER}/")
    terminal.say(*reports or ["No run is recorded yet, so there is no report to draw."])
    _fail_on(errors)


def _report_lines(output_scales: list[str]) -> list[str]:
    return [f"Report: figures/{output_scale}/report.html" for output_scale in output_scales]


def _is_disclosed_at(study: Study, scale: str) -> bool:
    """Whether the figures of another scale must tell of this study's runs."""
    if not study.recorded or scale == study.output_scale:
        return False
    logbook = Logbook(study.root)
    here = [run for run in logbook.runs(study.name, study.output_scale) if run.measured]
    there = [run for run in looks.measured_runs(logbook, study.name) if run.scale == scale]
    history = logbook.plans(study.name)
    shown: list[Run | None] = [*there] or [None]
    return any(disclosures.counts_at(scale, own, run, history) for own in here for run in shown)


def _recorded(study: Study) -> Study:
    """The study, once it is certain that the logbook has its run."""
    stages.require_unchanged(study, None)
    receipt = results.receipt(study)
    if receipt is None:
        raise PreregError(results.read_listing(study).error)
    done = results.read_receipt(receipt)
    if done.entry is None:
        raise PreregError(done.error)
    # A checkout or a deletion can take the entry and leave the receipt.
    if not (study.root / done.entry).exists():
        recording.record(study, receipt)
    return study


def _made_here(study: Study, finding: Finding) -> Finding:
    """Of the runs shown, the one that this pipeline recorded; or else the original."""
    receipt = results.receipt(study)
    assert receipt
    entry = study.root / str(results.read_receipt(receipt).entry)
    return next((f for f in finding.replications if f.run and f.run.path == entry), finding)


def _advice(study: Study, finding: Finding) -> list[str]:
    lines = []
    receipt = results.receipt(study)
    assert receipt and finding.run
    done = results.read_receipt(receipt)
    if finding.run.path != study.root / str(done.entry):
        lines.append(
            f"  These verdicts come from another run, recorded on {finding.run.time[:10]}."
        )
        lines += [
            f"  Not run this time: {cause}"
            for cause in dict.fromkeys(o.cause for o in done.skipped)
        ]
    if finding.has_other_code:
        lines.append(
            "  Your run has other code than the original, so it is shown beside the original. To "
            f'make it the study\'s next version, run `prereg amend {study.name} --why "..."` and '
            "measure again."
        )
    for scale in RECORDED:
        is_drawn = _is_disclosed_at(study, scale) and findings.has_runs(study.root, scale)
        if is_drawn and git(study.root, "check-ignore", str(done.entry)):
            lines.append(
                f"  figures/{scale}/ discloses this run, but git ignores it. Commit it with the "
                f"figures, so that a clone draws the same ones: git add --force {done.entry}"
            )
    if finding.output_scale == "smoke" and finding.measured and not finding.problems:
        ran = sum(outcome.status == "ok" for outcome in finding.outcomes)
        lines.append(f"  {ran:,} trials ran, and no check failed. A smoke run only tries the code.")
    if study.entry is None and finding.measured:
        lines.append(
            f"  This is a draft, so it ran as a pilot. To test its claims: prereg seal {study.name}"
        )
    return lines


def _fail_on(errors: list[str]) -> None:
    if errors:
        raise PreregError("\n".join(dict.fromkeys(errors)) + "\n")
