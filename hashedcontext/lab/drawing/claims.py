"""Verdicts for a paper and its readers: `claims.md` and `macros.tex`."""

import re

from hashedcontext.lab.drawing import history, tables
from hashedcontext.lab.drawing.typeset import Table, latex, markdown, show
from hashedcontext.lab.judging.findings import Finding

MACROS = r"""% Generated from the logbook. Quote a figure with \result{study}{hypothesis}{field}.
% Fields: estimate, percent, low, high, wins, pairs, p, p_adjusted, p_opposite, published, verdict,
% test, seeds, failed.
% A field that does not apply prints a dash, and an unknown name is an error.
\providecommand{\result}[3]{%
  \ifcsname result/\detokenize{#1/#2/#3}\endcsname
    \csname result/\detokenize{#1/#2/#3}\endcsname
  \else\ifcsname resultalias/\detokenize{#1/#2}\endcsname
    \csname resultalias/\detokenize{#1/#2}\endcsname{#3}%
  \else\PackageError{prereg}{No result \detokenize{#1/#2/#3}}{The names are in macros.tex.}\fi\fi}
\providecommand{\defineresult}[4]{\expandafter\def\csname result/\detokenize{#1/#2/#3}\endcsname{#4}}
\providecommand{\aliasresult}[4]{%
  \expandafter\def\csname resultalias/\detokenize{#1/#2}\endcsname{\result{#3}{#4}}}
"""


def claims(finding: Finding) -> str:
    """A study's part of `claims.md`."""
    rows = []
    for verdict in finding.verdicts:
        claim = finding.plan.hypotheses[verdict.hypothesis]
        rows.append([
            verdict.hypothesis, claim.claim, tables.bound(claim), show(verdict.estimate),
            tables.wins(verdict), tables.deciding_p(verdict),
            ": ".join(filter(None, [finding.label(verdict), tables.remark(verdict)])),
            tables.of_items(finding, claim),
        ])  # fmt: skip
    columns = ["Hypothesis", "Claim", "Bound", "Estimate", "Wins", "p (Holm)", "Verdict", "Items"]
    table = Table(columns, rows).without_empty("Items")
    paragraphs = [
        f"## {markdown(finding.title)}",
        *map(markdown, [finding.plan.question, *finding.marks]),
        *(
            markdown(f"{name.capitalize()}: {facts}")
            for name, facts in history.disclosures(finding)
        ),
    ]
    return "\n\n".join([*paragraphs, table.markdown("") if rows else ""])


def macros(finding: Finding) -> str:
    """A study's part of `macros.tex`."""
    lines = []
    for verdict in finding.verdicts:
        percent = None if verdict.estimate is None else 100 * verdict.estimate
        fields = {
            **{
                name: show(getattr(verdict, name))
                for name in ("estimate", "low", "high", "wins", "pairs")
            },
            "percent": "" if percent is None else f"{percent:.1f}".replace("-", "−"),
            "p": tables.probability(verdict.p),
            "p_adjusted": tables.probability(verdict.p_adjusted),
            "p_opposite": tables.probability(verdict.p_opposite),
            "published": show(finding.plan.hypotheses[verdict.hypothesis].published),
            "verdict": finding.label(verdict),
            "test": verdict.test,
            "seeds": show(verdict.seeds),
            "failed": ", ".join(f"{arm.arm} {arm.failed:,}" for arm in finding.failed_items),
        }
        bare, escaped = _spellings(finding.title, verdict.hypothesis)
        lines += [
            rf"\defineresult{bare}{{{field}}}{{{_number(text) or '--'}}}" + "\n"
            for field, text in fields.items()
        ]
        if escaped != bare:
            lines.append(rf"\aliasresult{escaped}{bare}" + "\n")
    return "".join(lines)


def _spellings(study: str, hypothesis: str) -> tuple[str, str]:
    """The two names as LaTeX arguments: with `_` and `&` left bare, and escaped throughout."""
    escaped = re.sub(r"[\\&%$#_{}^]", lambda match: latex(match[0]), " ".join(hypothesis.split()))
    bare = re.sub(r"\\([_&])", r"\1", escaped)
    return f"{{{study}}}{{{bare}}}", f"{{{latex(study)}}}{{{escaped}}}"


def _number(text: str) -> str:
    if match := re.fullmatch(r"(<?)(−?[\d.]+)e\+?(-?)0*(\d+)", text):
        less, digits, sign, power = match.groups()
        return rf"\ensuremath{{{less}{digits.replace('−', '-')}\times10^{{{sign}{power}}}}}"
    return latex(text)
