"""Whether what a run used is still what the project has."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from hashedcontext.lab.files import digest_of_path, line_end_variants
from hashedcontext.lab.inputs import programs, project
from hashedcontext.lab.inputs.observing import Names
from hashedcontext.lab.inputs.uses import (
    CHANGED,
    EVERYTHING,
    FOUND,
    Use,
    Uses,
    digest_of_listing,
    digest_of_names,
    is_within,
    outputs,
)

# How ELF and Mach-O files begin.
EXECUTABLES = (b"\x7fELF", b"\xcf\xfa\xed\xfe")


class Difference(NamedTuple):
    """One reason why a run is stale."""

    name: str
    what: str
    found: str
    """How the run is known to depend on it."""

    def __str__(self) -> str:
        return f"{self.name} {self.what} ({self.found})"


class Today:
    """The project as it is now. It looks at each file once, however many runs ask."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._digests: dict[str, str | None] = {}

    @cached_property
    def contents(self) -> project.Contents:
        """Its folders and files."""
        return project.survey(self._root)

    def differences(
        self, uses: Uses, commands: list[str], *, here: bool = True, ignored: Collection[str] = ()
    ) -> list[Difference]:
        """`here` says that the run was made in this checkout. `ignored` files are never new.

        In another checkout a compiled file differs anyway, and its sources speak for it.
        """
        written = outputs(uses)
        found = [
            Difference(name, what, self._how(name, use))
            for name, use in uses.items()
            if (here or not self._is_compiled(name, use))
            and (what := self._change(name, use, written))
        ]
        # An edited program names other files, which would only be noise.
        if found:
            return found
        known = {*uses, *ignored}
        # Builds and replicates were observed apart. Their words together may spell other files.
        built = {name: use for name, use in uses.items() if use.how == "built"}
        measured = {name: use for name, use in uses.items() if use.how != "built"}
        named = sorted(
            {
                name
                for part in (built, measured)
                for name in Names(self._root, commands, part).among(self.contents.files)
            }
        )
        new = [name for name in named if name not in known and not is_within(name, written)]
        return [Difference(n, "is new", FOUND["named"]) for n in new if not is_within(n, ignored)]

    def differences_in_bytes(self, code: dict[str, str]) -> Iterator[Difference]:
        """For a run of the first release, which recorded the SHA-256 of the files that it found."""
        for name, digest in code.items():
            path, found = self._root / name, "found by reading the study's source"
            if name.endswith(".so"):
                continue
            if not path.is_file():
                yield Difference(name, "is gone", found)
            elif digest_of_path(path) == digest:
                continue
            elif not (name.endswith(".py") and digest in line_end_variants(path)):
                yield Difference(name, "changed", found)

    def _is_compiled(self, name: str, use: Use) -> bool:
        """Whether it is a library or a program that was made from sources which count too."""
        path = self._root / name
        if use.how != "made" or name.endswith(".so"):
            return use.how == "made"
        with suppress(OSError), path.open("rb") as file:
            return file.read(4) in EXECUTABLES
        return False

    def _how(self, name: str, use: Use) -> str:
        return FOUND["assumed" if name == EVERYTHING else use.how]

    def _change(self, name: str, use: Use, written: set[str]) -> str | None:
        if use.how == "written":
            return None
        if use.digest == CHANGED:
            return f"{CHANGED}; a trial should write only to $PREREG_SCRATCH"
        if use.how == "listed":
            same = digest_of_listing(name, self.contents, written) == use.digest
            return None if same else "matches other files, or other sizes"
        if use.how == "matched":
            names = list(self.contents.files)
            if name != EVERYTHING:
                names = project.matching(self._root, name, self.contents)
            return None if digest_of_names(names, written) == use.digest else "matches other files"
        if not (self._root / name).is_file():
            return None if use.how == "made" else "is gone"
        if use.how == "present" or self._digest(name) == use.digest:
            return None
        if use.digest in line_end_variants(self._root / name):
            return "has other line endings, such as git's core.autocrlf writes"
        return "changed"

    def _digest(self, name: str) -> str | None:
        if name not in self._digests:
            try:
                self._digests[name] = programs.digest_of(self._root / name)
            except OSError:
                self._digests[name] = None
        return self._digests[name]
