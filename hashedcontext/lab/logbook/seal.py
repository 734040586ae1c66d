"""Sealing a plan, and amending it with a reason."""

import itertools
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from msgspec.structs import asdict

from hashedcontext.lab.errors import PreregError, Unavailable
from hashedcontext.lab.files import digest_of_value
from hashedcontext.lab.inputs import candidates, corpus, programs, revisions
from hashedcontext.lab.inputs.turns import LOOKING, turn
from hashedcontext.lab.logbook import (
    changes,
    looks,
    predecessors,
    provenance,
    timestamps,
    versioning,
)
from hashedcontext.lab.logbook.entries import Amendment, Change, Seal
from hashedcontext.lab.logbook.store import Logbook, digested, now
from hashedcontext.lab.plans.planfile import PlanFile
from hashedcontext.lab.plans.power import refuse_hopeless
from hashedcontext.lab.plans.scales import RECORDED, recorded_plans

S = TypeVar("S", Seal, Amendment)


def seal(root: Path, file: PlanFile, authority: str | None = None) -> tuple[Seal, bool]:
    """The plan's entry, and whether it is new. The authority at that URL dates it, new or not."""
    if entry := in_force(root, file):
        if authority:
            timestamps.store(entry, timestamps.request(authority, digested(entry)))
        return entry, False
    refuse_hopeless(file)
    return _written(root, _new_seal(root, file, []), authority), True


def amend(root: Path, file: PlanFile, why: str, authority: str | None = None) -> Amendment:
    """Record the edits to a sealed plan, its local corpora or its code, with their reason."""
    name, history = file.document.name, Logbook(root).plans(file.study)
    if not history:
        raise PreregError(
            f"{name}: this is a draft, so you can edit it without an amendment. When it is ready, "
            f"run: prereg seal {name}"
        )
    if not why.strip():
        raise PreregError(f'{name}: an amendment needs a reason. Give one with --why "...".')
    refuse_hopeless(file)
    old, new = history[-1], _new_seal(root, file, history)
    edits = _edits(old, file)
    edits += changes.of_fields(pinned_digests(root, old), new.digests, "digests.")
    same_code = changes.with_amendment(old, new) == [] and not changes.source_not_in_seal(old, new)
    if same_code and not edits:
        raise PreregError(
            f"{name}: nothing has changed since the plan was sealed. Edit it first, then amend."
        )
    # Data that was pending and has arrived may have been read, though no run has measured it.
    arrived = _pending_labels(old).intersection(new.digests)
    had_run = any(not look.is_rehearsal for look in new.looks)
    after_data = bool(arrived) or had_run or _has_data(root, file.study)
    amendment = Amendment(**asdict(new), why=why.strip(), changes=edits, after_data=after_data)
    return _written(root, amendment, authority)


def _has_data(root: Path, study: str) -> bool:
    logbook = Logbook(root)
    if any(run.measured for scale in logbook.scales(study) for run in logbook.runs(study, scale)):
        return True
    # A clone may lack the runs that an entry tells of.
    history = logbook.plans(study)
    if any(not look.is_rehearsal for look in looks.told_by(history)):
        return True
    # The finished replicates and items of an interrupted run are data too.
    for scale, testbed in itertools.product(RECORDED, ("", "@*")):
        if any(root.glob(f"results/{scale}/{study}{testbed}/*/*/progress/*/*/*.jsonl")):
            return True
    return any(
        not looks.is_recorded(root, replicate.parents[1])
        for scale in RECORDED
        for testbed in ("", "@*")
        for replicate in root.glob(f"results/{scale}/{study}{testbed}/*/*/*/*.json")
    )


def _written(root: Path, entry: S, authority: str | None) -> S:
    """The token comes first, so that an authority which fails leaves nothing."""
    token = timestamps.request(authority, digested(entry)) if authority else None
    stored = Logbook(root).write(entry)
    if token:
        timestamps.store(stored, token)
    return stored


def in_force(root: Path, file: PlanFile) -> Seal | None:
    """The entry that a plan matches, or None for a draft. An edited plan is an error."""
    history = Logbook(root).plans(file.study)
    if not history:
        return None
    if edits := _edits(history[-1], file):
        name, line = file.document.name, file.document.line_of(edits[0].field.split("."))
        raise PreregError(
            f"{name}:{line}: the plan was edited after it was sealed:\n"
            + "".join(f"  {edit}\n" for edit in edits[:20])
            + f'Undo the edit, or record it: prereg amend {name} --why "..."'
        )
    return history[-1]


def pinned_digests(root: Path, entry: Seal) -> dict[str, str]:
    """Each corpus's digest by its label: as sealed or, if it was pending, as its first run found it."""
    pins: dict[str, str] = {}
    if awaited := _pending_labels(entry) - entry.digests.keys():
        runs = [run for scale in RECORDED for run in Logbook(root).runs(entry.study, scale)]
        for run in sorted(runs, key=lambda run: run.time, reverse=True):
            pins |= {label: digest for label, digest in run.pins.items() if label in awaited}
    return entry.digests | pins


def _pending_labels(entry: Seal) -> set[str]:
    plans = (plan for *_, plan in recorded_plans(entry.plan))
    sources = (s for plan in plans for s in corpus.named_by(plan, entry.manifest).values())
    return {source.label for source in sources if source.pending}


def _new_seal(root: Path, file: PlanFile, history: Sequence[Seal]) -> Seal:
    earlier = pinned_digests(root, history[-1]) if history else {}
    awaited = _pending_labels(history[-1]) if history else set()
    digests: dict[str, str] = {}
    for *_, plan in recorded_plans(file.written):
        for name, source in corpus.named_by(plan, file.manifest).items():
            if source.pending and source.label not in earlier:
                if not (source.path and (root / source.path).exists()):
                    continue
                if source.label not in awaited:
                    raise PreregError(
                        f"{file.document.name}:{file.document.line_of(('corpora', name))}: corpus "
                        f'"{name}" is pending, but {source.path} is already there. Remove "pending".'
                    )
            known = source.pinned or (None if source.path else earlier.get(source.label))
            try:
                if source.label not in digests:
                    digests[source.label] = known or corpus.pin(root, name, source)
            except Unavailable as reason:
                line = file.document.line_of(("corpora", name))
                raise PreregError(
                    f"{file.document.name}:{line}: the seal needs the digest of every corpus, and "
                    f"{reason} Or state its sha256 in the plan."
                ) from None
    code, all_source = _code(root, file, history)
    entry = Seal(
        study=file.study,
        time=now(),
        parents=Logbook(root).heads(file.study),
        plan_digest=digest_of_value(file.written),
        plan=file.written,
        manifest=file.manifest,
        digests=digests,
        code=code,
        all_source=all_source,
        revisions=_revisions(root, file),
        copy=provenance.copy_of(root),
        git_history=versioning.extent(root),
        deleted=versioning.deleted_from(root, file.study),
    )
    entry.looks = looks.untold(root, entry, file.written)
    entry.looks = predecessors.with_predecessors(root, entry)
    return entry


def _code(root: Path, file: PlanFile, history: Sequence[Seal]) -> tuple[dict[str, str], bool]:
    """The digests to seal, and whether they cover every source file."""
    plans = [plan for *_, plan in recorded_plans(file.written)]
    sources = (corpus.named_by(plan, file.manifest) for plan in plans)
    local_corpora = {path for named in sources for path in corpus.local_paths(named)}
    books = (Logbook(root), Logbook(root, scratch=True))
    runs = [run for book in books for run in looks.measured_runs(book, file.study)]
    used = {name for run in runs for name in changes.code_of(run) or ()}
    # The pilot that found a file may have run in another copy of the project.
    sealed = (name for entry in history for name in entry.code or ())
    used.update(filter(programs.is_program, sealed))
    # A replicate at work would take the files that we open for its own.
    with turn(root, LOOKING):
        return candidates.digests(root, plans, used, local_corpora)


def _revisions(root: Path, file: PlanFile) -> dict[str, str]:
    arms = (arm for *_, plan in recorded_plans(file.written) for arm in plan.arms.values())
    contents = {}
    for revision in sorted({arm.revision for arm in arms if arm.revision}):
        with suppress(Unavailable):  # Sealing warns of it.
            contents[revision] = revisions.contents_of(root, revisions.commit_of(root, revision))
    return contents


def _edits(sealed: Seal, file: PlanFile) -> list[Change]:
    return [
        *changes.of_fields(sealed.plan, file.written),
        *changes.of_fields(sealed.manifest, file.manifest, "manifest."),
    ]
