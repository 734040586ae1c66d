"""What a design can and cannot show, worked out before any data."""

import math
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

from hashedcontext.lab.errors import listed
from hashedcontext.lab.plans.plan import Corpus, Hypothesis, Plan
from hashedcontext.lab.plans.planfile import PlanFile
from hashedcontext.lab.plans.scales import RECORDED, place, plan_at, recorded_plans
from hashedcontext.lab.plans.selection import can_run, compared, sweeps
from hashedcontext.lab.stats import rates
from hashedcontext.lab.stats.signtest import HALF, exact, holm, wins_needed

CHANCES = (0.8, 0.9, 0.99)
SCOPES = {
    "replicates": "these seeds on this machine",
    "seeds": "seeds in general",
    "cells": "cells like these",
}


def refuse_hopeless(file: PlanFile) -> None:
    """Refuse a hypothesis that could not be confirmed even if every pair went its way."""
    said = set()
    for testbed, scale, plan in recorded_plans(file.written):
        alpha, family = exact(plan.design.alpha), _family(plan)
        best = [
            _smallest_p(plan, claim, _pairs(plan, claim)) if can_run(plan, claim) else Fraction(1)
            for claim in family.values()
        ]
        for (name, claim), p, corrected in zip(family.items(), best, holm(best), strict=True):
            adjusted = corrected * _looks(plan)
            if adjusted <= alpha or not can_run(plan, claim) or name in said:
                continue
            said.add(name)
            level = alpha / sum(other >= p for other in best) / _looks(plan)
            looks = f" and {_looks(plan)} looks" if plan.design.looks else ""
            needed = _pairs_needed(plan, claim, level)
            correction, fewer_claims = "", ""
            if adjusted != p:
                correction = (
                    f", or {float(adjusted):.3g} after Holm's correction in a family of "
                    f"{len(family)}{looks}"
                )
                fewer_claims = ", or test fewer claims"
            file.document.complain(
                ("hypotheses", name, "pairs"),
                f'hypothesis "{name}" can never reach alpha = {plan.design.alpha} at {place(testbed, scale)}: '
                f"with n = {_pairs(plan, claim)} {claim.pairs} the smallest p is {float(p):.3g}"
                f"{correction}. It needs n = {needed}. {_remedy(plan, claim)}{fewer_claims}.",
            )
    file.document.raise_faults()


def _remedy(plan: Plan, claim: Hypothesis) -> str:
    if claim.pairs == "replicates":
        return "Add seeds or invocations"
    if claim.pairs == "cells":
        return "Add cells"
    return f"Add seeds to the list in `design: {{seeds: {list(plan.design.seeds)}}}`"


def describe(file: PlanFile) -> Iterator[str]:
    """The lines that `prereg check` prints: trials, tests, power and notes."""
    plans = {scale: plan_at(file.written, scale) for scale in ("smoke", *RECORDED)}
    yield "  Trials: " + ", ".join(f"{p.count_trials():,} at {s} scale" for s, p in plans.items())
    for testbed in plans["standard"].testbeds:
        counts = {s: plan_at(file.written, s, testbed=testbed).count_trials() for s in plans}
        yield f"  Trials on {testbed}: " + ", ".join(
            f"{n:,} at {s} scale" for s, n in counts.items()
        )
    tests = {scale: list(_describe_tests(plans[scale])) for scale in RECORDED}
    if tests["standard"] == tests["paper"]:
        tests = {"standard and paper": tests["paper"]}
    for scale, lines in tests.items():
        if lines:
            yield f"  At {scale} scale:"
            yield from lines
    yield from (f"  Note: {note}" for note in dict.fromkeys(_notes(file, plans)))


def _describe_tests(plan: Plan) -> Iterator[str]:
    groups: dict[str, list[str]] = {}
    for name, claim in plan.hypotheses.items():
        groups.setdefault(_describe_test(plan, claim), []).append(name)
    for text, names in groups.items():
        yield f"    {listed(names, 4)}\n      {text}"


def _describe_test(plan: Plan, claim: Hypothesis) -> str:
    from scipy.special import bdtrc

    if not can_run(plan, claim):
        return "Not run: this scale lacks an arm or a cell that the claim needs."
    if claim.pairs == "none":
        return (
            "No test: the total is compared with the bound. The result applies only to this data."
        )
    family = len(_family(plan))
    level = strictest_level(plan)
    strictest = f"at alpha = {plan.design.alpha}"
    if family > 1:
        strictest = f"at the strictest level of Holm's correction, {plan.design.alpha}/{family}"
    if plan.design.looks:
        strictest += f", shared by {_looks(plan)} looks"
    n, fewest = _pairs(plan, claim), _pairs_needed(plan, claim, level)
    if not claim.paired:
        size = f"{n} seeds" if n else "items"
        return (
            f"It compares independent groups of {size}. Each group needs at least {fewest}, "
            f"{strictest}."
        )
    if n is None:
        return (
            f"It pairs {claim.pairs}, and their number is not known before the run.\n      Even if "
            f"every pair wins, it needs {fewest} pairs, {strictest}."
        )
    wins = wins_needed(n, level)
    scope = SCOPES[claim.pairs]
    smallest = _smallest_p(plan, claim, n)
    opening = f"{n} pairs. The result applies to {scope}. The smallest possible p is {float(smallest):.3g}."
    if claim.tests_mean:
        return f"{opening}\n      The mean needs at least {fewest} pairs {strictest}."
    if wins > n:
        return f"{opening} No number of wins is enough for a sign test {strictest}."
    power = ",\n      ".join(
        f"{bdtrc(wins - 1, n, chance):.0%} if pairs win {chance:.0%} of the time"
        for chance in CHANCES
    )
    if claim.metric in plan.metrics_of("binary") and claim.pairs == "seeds":
        opening += (
            "\n      The next lines assume that each seed yields items. If each seed gives a "
            "single right or wrong answer, the smallest p is "
            f"{float(_smallest_rate_p(claim, n)):.3g}."
        )
    return (
        f"{opening}\n      A pair wins if it meets the bound.\n      The claim needs {wins} "
        f"wins of {n} {strictest}.\n      The power, or the chance to confirm it, is\n      "
        f"{power}."
    )


def _notes(file: PlanFile, plans: dict[str, Plan]) -> Iterator[str]:
    pilot = plan_at(file.written, "standard", pilot=True)
    for scale in RECORDED:
        plan = plans[scale]
        live = [c for c in plan.controls.values() if plan.cells_of(c.arm, c.where)]
        for name in [*plan.guards, *plan.metrics_of("answer")]:
            if name not in {control.trips for control in live}:
                kind = "guard" if name in plan.guards else "answer"
                yield f'{kind} "{name}" has no control, so nothing shows that it can fail.'
        for key, what in (("pilot", "pilot"), ("smoke", "smoke run")):
            corpora = pilot.corpora if key == "pilot" else plans[key].corpora
            if seen := [name for name, c in plan.corpora.items() if corpora.get(name, "") == c]:
                yield (
                    f"a {what} would see the study's own data ({listed(seen)}), and the verdicts "
                    f"would disclose that. To avoid it, give scales.{key} other corpora."
                )
        if plan.design.failures and plan.design.failures.then == "wrong":
            zeros = listed(list(plan.metrics_of("binary")))
            yield f"a failed item counts as 0 in {zeros}. If 0 is the good value, use then: drop."
        if plan.design.looks and not _first_look_can_decide(plan):
            yield (
                f"the look at {plan.design.looks[0]} seeds is too early to decide anything, but "
                "still uses its share of alpha."
            )
        if plan.design.invocations == 1 and plan.metrics_of("exact"):
            yield f"with one invocation at {scale} scale, nothing checks that exact metrics repeat."
        for name, corpus in plan.corpora.items():
            if isinstance(corpus, Corpus) and Path(corpus.path or "").is_absolute():
                yield f'corpus "{name}" has an absolute path, which the seal will show.'
    for testbed, scale, plan in recorded_plans(file.written):
        claims = plan.hypotheses.items()
        if lost := [n for n, c in claims if can_run(plans[scale], c) and not can_run(plan, c)]:
            yield (
                f"the testbed {testbed} cannot test {listed(lost, 4)}, because it lacks an arm or "
                "a cell."
            )
    if not plans["standard"].hypotheses:
        yield "there is no hypothesis, so the study takes measurements but tests nothing."


def strictest_level(plan: Plan) -> Fraction:
    """The least p that one of its hypotheses may have to reach."""
    return exact(plan.design.alpha) / max(len(_family(plan)), 1) / _looks(plan)


def _looks(plan: Plan) -> int:
    return len(plan.design.looks or [None])


def _first_look_can_decide(plan: Plan) -> bool:
    assert plan.design.looks
    seeds, level = plan.design.looks[0], exact(plan.design.alpha) / _looks(plan)
    counts = {"seeds": seeds, "replicates": seeds * plan.design.invocations}
    return any(_smallest_p(plan, c, counts.get(c.pairs)) <= level for c in _family(plan).values())


def _family(plan: Plan) -> dict[str, Hypothesis]:
    return {name: claim for name, claim in plan.hypotheses.items() if claim.pairs != "none"}


def _pairs(plan: Plan, claim: Hypothesis) -> int | None:
    if claim.pairs == "cells":
        return len(sweeps(plan, claim) if claim.slope else compared(plan, claim))
    return {"replicates": len(plan.replicates), "seeds": len(plan.design.seeds)}.get(claim.pairs)


def _smallest_p(plan: Plan, claim: Hypothesis, n: int | None) -> Fraction:
    if n is None:
        return Fraction(0)
    paired_draws = claim.paired and claim.pairs_items and claim.metric in plan.metrics_of("binary")
    if paired_draws and claim.pairs == "clusters" and claim.difference:
        return max(
            (Fraction(1 + sign * exact(bound)) / 2) ** n
            for sign, bound in zip((1, -1), claim.bounds, strict=True)
            if bound is not None
        )
    if claim.tests_mean and not paired_draws:
        # Imported here, so that other plans do not load NumPy.
        from hashedcontext.lab.stats import resampling

        if claim.paired:
            return resampling.smallest_p(2**n, 2**resampling.MAX_EXACT_PAIRS)
        return resampling.smallest_p(math.comb(2 * n, n), resampling.MAX_EXACT_PERMUTATIONS)
    if claim.metric not in plan.metrics_of("binary") or claim.pairs == "cells":
        return HALF**n
    # A seed that yields items has a rate of its own, and those are sign-tested.
    return min(_smallest_rate_p(claim, n), HALF**n if claim.pairs == "seeds" else Fraction(1))


def _smallest_rate_p(claim: Hypothesis, n: int) -> Fraction:
    low, high = (None if bound is None else exact(bound) for bound in claim.bounds)
    sides = []
    if low is not None:
        sides.append(rates.difference_above(n, 0, n, low) if claim.difference else low**n)
    if high is not None:
        sides.append(
            rates.difference_above(n, 0, n, -high) if claim.difference else (1 - high) ** n
        )
    return max(sides)


def _pairs_needed(plan: Plan, claim: Hypothesis, level: Fraction) -> str:
    enough = (n for n in range(1, 2001) if _smallest_p(plan, claim, n) <= level)
    return str(next(enough, "over 2,000"))
