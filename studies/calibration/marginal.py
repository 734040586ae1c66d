"""The cost of one more process. Run by path, this measures pyperf's workers in their environment."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

STARTS = (1, 16)


def marginal_seconds(start: Callable[[int], object]) -> float:
    """The extra time of many starts over that of one, so that no fixed cost counts. Best of three."""

    def seconds(count: int) -> float:
        begun = time.perf_counter()
        start(count)
        return time.perf_counter() - begun

    few, many = (min(seconds(count) for _ in range(3)) for count in STARTS)
    return (many - few) / (STARTS[1] - STARTS[0])


def _pyperf_workers(count: int) -> None:
    """At its cheapest: one value of one loop, with no calibration and no warm-up."""
    script = Path(os.environ["PREREG_SCRATCH"], "nothing.py")
    script.write_text("import pyperf\npyperf.Runner().bench_func('nothing', int)")
    options = [f"--processes={count}", "--values=1", "--loops=1", "--warmups=0", "--quiet"]
    subprocess.run([sys.executable, script, *options], check=True)


if __name__ == "__main__":
    Path(os.environ["PREREG_OUT"]).write_text(
        json.dumps({"seconds": marginal_seconds(_pyperf_workers)})
    )
