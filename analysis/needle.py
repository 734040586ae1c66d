"""Every rate is all or nothing, which the summary shows better than a plot."""

from typing import Any


def figures(records: Any) -> dict[str, Any]:
    return dict.fromkeys(["all_three", "file", "line"])
