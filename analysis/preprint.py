"""Every claim of the preprint, from whichever study tests it."""

from typing import Any

import pandas as pd

STUDIES = ("fleet", "serving", "needle", "costs", "gateway")
# These bounds are on a total over three seeds, and the table gives one seed's mean.
TOTALS = ("latency_compaction", "latency_a", "latency_b")
ELSEWHERE = {
    "With 10 diffs a live model answers 27 of 30, against 29 append-only.": "It needs a live model.",
    "One conversation with a hosted model cut its prompt by 57.7% at turn 4.": "No hosted model is used.",
}


def claims(records: Any) -> pd.DataFrame:
    rows = []
    for name in STUDIES:
        if not (study := records.study(name)):
            rows.append((name, "All of its claims.", None, None, "not run"))
            continue
        for hypothesis, verdict in study.verdicts[study.verdicts.published.notna()].iterrows():
            share = 3 if hypothesis in TOTALS else 1
            measured = None if pd.isna(verdict.estimate) else verdict.estimate / share
            label = f"{name} (simulated)" if name == "serving" else name
            rows.append((label, verdict.claim, verdict.published / share, measured, verdict.label))
    rows += [
        ("", f"{claim} {why}", None, None, "not replicated") for claim, why in ELSEWHERE.items()
    ]
    return pd.DataFrame(rows, columns=["Study", "Claim", "Published", "Measured", "Verdict"])
