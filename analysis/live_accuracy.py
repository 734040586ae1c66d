"""Right answers, the pairs that disagree, and what so many cases can show."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy import stats

from hashedcontext.lab.stats.resampling import reweighted

SHORT, TAGS = ("reread", "number", "near", "line", "edit"), ("chain", "needle", "reference")
CHANCE = {"chain": 0.25, "needle": 0.25, "reference": 0.5}
ALPHA, TAGS_MARGIN, SHORT_MARGIN, LEAD_OVER_BLIND = 0.05, 0.05, 0.1, 0.2
LINE_LEAD_OVER_BLIND = 0.1


def figures(records: Any) -> dict[str, Any]:
    items, level = records.items, ALPHA / len(records.verdicts)
    right = {kind: outcomes(items, kind, records.colours) for kind in SHORT + TAGS if kind in items}
    powers: dict[str, float] = {}
    if "reread" in right:
        cases = right["reread"].index.unique("case")
        powers |= short_power(len(cases), len(right["reread"]) // len(cases), level)
    if "chain" in right:
        powers |= tags_power(len(right["chain"]), level)
    return {
        "answers": (
            answers(right),
            "Right answers. Gained and lost are the questions on which an arm and append-only "
            "disagree. McNemar's p is exact, two-sided and uncorrected: a large one does not show "
            "equality. It is left out where questions share a history.",
        ),
        "power": (
            pd.DataFrame({"Claim": list(powers), "Power": [f"{p:.0%}" for p in powers.values()]}),
            "The chance that so many cases give the right verdict, at Holm's strictest level. "
            "Only the rows about a guess are exact. The others are normal approximations.",
        ),
        "wall_seconds": None,
        # A case's score has only three values, so a row for each case shows nothing.
        **{f"pairs-{name}": None for name in records.verdicts.index},
        **{
            kind: (
                rates(table, kind, records.colours),
                f"Right answers to {len(table)} {kind} questions on "
                f"{len(table.index.unique('case'))} histories, with 95% intervals.",
            )
            for kind, table in right.items()
        },
    }


def outcomes(items: pd.DataFrame, kind: str, arms: dict[str, str]) -> pd.DataFrame:
    """A row a question, by its case and its item, and a column for each arm that was asked it."""
    asked = items.dropna(subset=kind)
    asked = asked.assign(case=asked.cluster if kind in SHORT else asked["item"])
    table = asked.pivot(index=["case", "item"], columns="arm", values=kind).astype(int)
    return table[[arm for arm in arms if arm in table]]


def answers(right: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Each arm's right answers, and McNemar's exact test against append-only."""
    rows = []
    for kind, table in right.items():
        for arm, column in table.items():
            change = column - table.append_only
            gained, lost = int((change > 0).sum()), int((change < 0).sum())
            p = stats.binomtest(gained, gained + lost).pvalue if gained + lost else 1.0
            paired = [gained, lost, float(f"{p:.3g}") if kind in TAGS else None]
            if arm == "append_only":
                paired = [None] * 3
            rows.append([kind, arm, len(column), int(column.sum()), *paired])
    columns = ["Question", "Arm", "Asked", "Right", "Gained", "Lost", "McNemar's p"]
    return pd.DataFrame(rows, columns=columns, dtype=object)


def rates(right: pd.DataFrame, kind: str, colours: dict[str, str]) -> Figure:
    """Each arm's share of right answers to one kind of question, with 95% intervals."""
    figure = Figure((5, 2.4))
    axes = figure.subplots()
    label = f"Right answers to the {kind} question"
    if kind in CHANCE:
        axes.axvline(CHANCE[kind], color="#555555", linewidth=0.8, dashes=(3, 2))
        label += " (dashed: a guess)"
    for row, (arm, column) in enumerate(right.items()):
        low, high = interval(column)
        axes.hlines(row, round(low, 4), round(high, 4), color=colours[arm])
        axes.plot(round(column.mean(), 4), row, "o", color=colours[arm])
    axes.set_yticks(range(right.shape[1]), right.columns)
    axes.set(xlim=(-0.02, 1.02), ylim=(right.shape[1] - 0.5, -0.5), xlabel=label)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return figure


def interval(right: pd.Series) -> tuple[float, float]:
    """Clopper and Pearson's interval, or Gaffke's if a case has several questions."""
    cases = right.groupby("case")
    if cases.ngroups == len(right):
        return tuple(stats.binomtest(int(right.sum()), len(right)).proportion_ci())
    lows, highs = reweighted(cases.sum().tolist(), cases.size().tolist(), [0, 1])
    return float(np.quantile(lows, ALPHA / 2)), float(np.quantile(highs, 1 - ALPHA / 2))


def short_power(cases: int, each: int, level: float) -> dict[str, float]:
    """Power lies between two extremes: a case's questions are independent, or all come out alike."""
    within = "of questions is shown to be less than 10 points behind"
    truths = {
        "An arm 50 points ahead is shown to be over 20 ahead": (0.55, 0.05, LEAD_OVER_BLIND),
        "An arm 35 points ahead is shown to be over 10 ahead": (0.35, 0, LINE_LEAD_OVER_BLIND),
        f"An equal arm that disagrees in 2% {within}": (0.01, 0.01, -SHORT_MARGIN),
        f"An equal arm that disagrees in 10% {within}": (0.05, 0.05, -SHORT_MARGIN),
        f"An equal arm that disagrees in 20% {within}": (0.1, 0.1, -SHORT_MARGIN),
        "An arm 30 points behind is shown to be over 10 behind": (0.35, 0.05, SHORT_MARGIN),
    }
    return {
        f"{truth}, in {cases} cases of {each} {how} questions": clustered_power(
            cases, independent, *shares, level
        )
        for truth, shares in truths.items()
        for how, independent in (("independent", each), ("fully correlated", 1))
    }


def clustered_power(
    cases: int, each: int, ahead: float, behind: float, bound: float, level: float
) -> float:
    """The power of Gaffke's test that a difference is above `bound`.

    On each independent question, the first arm alone is right with the chance `ahead`, and the
    second alone with the chance `behind`.
    """
    chances = np.ones(1)
    for _ in range(each):
        chances = np.convolve(chances, [behind, 1 - ahead - behind, ahead])
    # A typical sample: the cases' totals at evenly spaced quantiles.
    totals = np.cumsum(chances).searchsorted((np.arange(cases) + 0.5) / cases) - each
    (thresholds,) = reweighted(totals.tolist(), [each] * cases, [-1])
    needed = totals.mean() / each - np.quantile(thresholds, level)
    error = ((ahead + behind - (ahead - behind) ** 2) / (cases * each)) ** 0.5
    return float(stats.norm.cdf((ahead - behind - bound - needed) / error))


def tags_power(cases: int, level: float) -> dict[str, float]:
    """The chance that so many cases of the tags quiz confirm each of several true claims."""
    rows = {}
    for chance in (0.25, 0.5):
        for rate in (0.6, 0.9):
            claim = f"A model that is right {rate:.0%} of the time beats a guess of {chance:.0%}"
            rows[claim] = stats.binom.sf(stats.binom.isf(level, cases, chance), cases, rate)
    spread = (0.1 / cases) ** 0.5
    claim = "An equal arm, which disagrees in a tenth of cases, is less than 5 points behind"
    rows[claim] = stats.norm.cdf(TAGS_MARGIN / spread - stats.norm.isf(level))
    return {f"{claim}, in {cases} cases of the tags quiz": power for claim, power in rows.items()}
