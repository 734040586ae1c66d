"""The arms agree request by request or the run is inadmissible, so their totals need no plot."""

from typing import Any


def figures(records: Any) -> dict[str, Any]:
    return {"hit_tokens": None}
