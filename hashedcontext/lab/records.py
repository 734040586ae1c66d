"""A study's own tables and figures: what `analysis/STUDY.py` is given, and what it may return."""

import sys
import types
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from matplotlib.figure import Figure

from hashedcontext.lab import findings, style
from hashedcontext.lab.errors import PreregError
from hashedcontext.lab.findings import Finding
from hashedcontext.lab.outcomes import Outcome
from hashedcontext.lab.palette import Palette
from hashedcontext.lab.plan import flatten, level_label
from hashedcontext.lab.provenance import scrub
from hashedcontext.lab.trial import cause_of
from hashedcontext.lab.typeset import Table

if TYPE_CHECKING:
    import pandas as pd

Made = tuple[str, dict[str, bytes] | Table, str]
"""A name, a rendered figure or a table, and a caption."""


class Records:
    """The run that the figures show, without its controls and its crashed or skipped trials."""

    def __init__(self, root: Path, finding: Finding, palette: Palette) -> None:
        self._root, self._finding, self._palette = root, finding, palette
        self.scale: str = finding.shelf
        self.colours: dict[str, str] = {
            arm: look["color"] for arm, look in palette.looks(finding.plan.arms).items()
        }
        """Each arm's colour, in the plan's order."""

    @cached_property
    def trials(self) -> "pd.DataFrame":
        """A row a trial: `arm`, `seed`, `invocation`, the factors, and the metrics.

        Items are summed; a binary metric gives their rate.
        """
        kinds = {name: metric.kind for name, metric in self._finding.plan.metrics.items()}

        def summed(outcome: Outcome) -> dict[str, Any]:
            return {
                name: sum(column) / len(column) if kinds[name] == "binary" else sum(column)
                for name, column in outcome.items.items()
                if kinds.get(name) in ("measured", "exact", "binary")
                and not any(isinstance(value, str) for value in column)
            }

        return _frame([keys | o.whole | summed(o) for keys, o in self._outcomes()])

    @cached_property
    def items(self) -> "pd.DataFrame":
        """A row for each item of each trial: as `trials`, with `item` and the items' metrics."""
        import pandas as pd

        parts = [pd.DataFrame(keys | o.items) for keys, o in self._outcomes() if o.items]
        return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()

    @cached_property
    def verdicts(self) -> "pd.DataFrame":
        """A row a hypothesis, indexed by name: the fields of `verdicts.json`, and `claim`,
        `published` and `label`, which is the verdict with its flags."""
        finding, claims = self._finding, self._finding.plan.hypotheses
        rows = [
            finding.as_json(v)
            | {"claim": claims[v.hypothesis].claim, "published": claims[v.hypothesis].published}
            | {"label": finding.word(v)}
            for v in finding.verdicts
        ]
        return _frame(rows).set_index("hypothesis") if rows else _frame([])

    def study(self, name: str) -> "Records | None":
        """Another study's records at this scale, or `study@testbed`'s, if it has measured anything."""
        study, _, testbed = name.partition("@")
        other = findings.find(self._root, study, self.scale, testbed)
        return Records(self._root, other, self._palette) if other and other.measured else None

    def _outcomes(self) -> Iterator[tuple[dict[str, Any], Outcome]]:
        for outcome in self._finding.outcomes:
            if outcome.status == "ok" and not outcome.control:
                cell = flatten(self._finding.plan.cells[outcome.cell])
                levels = {
                    k: level_label(v) if isinstance(v, dict | list) else v for k, v in cell.items()
                }
                keys = {"arm": outcome.arm, "seed": outcome.seed, "invocation": outcome.invocation}
                yield keys | levels, outcome


def own_exhibits(root: Path, finding: Finding, palette: Palette) -> dict[str, Made | None]:
    """The study's own figures and tables by name; None withdraws a standard one."""
    path = root / "analysis" / f"{finding.study}.py"
    # An analysis is written for a sound run, and would only fail again on what a crash left.
    crashed = any(outcome.status == "crashed" for outcome in finding.outcomes)
    if not path.is_file() or not finding.measured or crashed:
        return {}
    if str(root) not in sys.path:
        sys.path.insert(0, str(root))
    sys.dont_write_bytecode = True
    module = types.ModuleType(f"analysis.{finding.study}")
    module.__file__, module.__package__ = str(path), "analysis"
    sys.modules[module.__name__] = module
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
        made = module.figures(Records(root, finding, palette))
        if not isinstance(made, Mapping):
            raise TypeError(
                "figures(records) must return a mapping from names to figures and tables"
            )
        return {
            str(name): None if value is None else _exhibit(str(name), value, finding)
            for name, value in made.items()
        }
    except (Exception, SystemExit) as error:
        cause = scrub(cause_of(error, str(root)), {"": root})
        place = "" if cause.startswith("analysis/") else f"analysis/{path.name}: "
        raise PreregError(
            f"{place}{cause}. Mend it, then redraw with the target `figures`."
        ) from None


def _exhibit(name: str, value: Any, finding: Finding) -> Made:
    import pandas as pd

    made, caption = value if isinstance(value, tuple) else (value, "")
    if isinstance(made, Figure):
        return name, style.render(made, finding.marks), str(caption)
    if not isinstance(made, pd.DataFrame | pd.Series):
        raise TypeError(f'"{name}" is a {type(made).__name__}, not a Figure or a DataFrame')
    frame = pd.DataFrame(made)
    if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index(allow_duplicates=True)
    columns = [
        " ".join(map(str, c)).strip() if isinstance(c, tuple) else str(c) for c in frame.columns
    ]
    rows = [
        [v if type(v) in (int, float) else None if pd.isna(v) is True else str(v) for v in row]
        for row in frame.to_dict("split", index=False)["data"]
    ]
    return name, Table(columns, rows), str(caption)


def _frame(rows: list[dict[str, Any]]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(rows)
