"""Pre-registered, reproducible experiments: a sealed plan becomes verdicts and figures.

`RULES` is the one public name: the Snakefile that a project uses as a module.
"""

from hashedcontext.lab.files import shipped

RULES = str(shipped("workflow") / "Snakefile")

__all__ = ["RULES"]
