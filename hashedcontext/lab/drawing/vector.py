"""A figure as SVG and as PDF: small enough to commit, and the same bytes on every processor.

Logarithms and matrix products differ in their last bits between processors, and Matplotlib writes
up to ten decimals. So coordinates are rounded on the way out.
"""

import io
import re
from collections.abc import Callable
from functools import partial
from typing import Any
from unittest import mock

from fontTools import subset
from matplotlib.backends import backend_pdf
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

# Sums of round lengths often fall exactly between two roundings, where the last bit would decide.
OFF_TIES = 3e-9
# A PDF places each glyph itself, and cutting these tables down takes half the time of a figure.
SHAPING_TABLES = ("GSUB", "GPOS", "GDEF", "MATH", "kern")
TAG = re.compile(r"<[^<>]*>")
COORDINATES = re.compile(r'( (?:d|x|y|width|height)="|translate\(|rotate\()([^")]*)')
UNTURNED = re.compile(r' transform="rotate\(0 [^)]*\)"')
HASHED_NAME = re.compile(r'(?<=["#])[mp][0-9a-f]{10}(?=[")])')
STYLE = re.compile(r' style="([^"]*)"')


def svg(figure: Figure, box: Bbox) -> bytes:
    """The part of the figure within the box, as SVG."""
    text = _saved(figure, box, "svg", "Date").decode()
    text = re.sub(r"<!DOCTYPE[^>]*>|<metadata>.*?</metadata>", "", text, count=2, flags=re.DOTALL)
    # Matplotlib names every group by its kind and number, and nothing refers to those names.
    text = re.sub(r'<g id="(?:line2d|text|patch|[xy]tick)_\d+">', "<g>", text)
    text = re.sub(r">\s*\n\s*<", "><", text)
    return _with_short_tags(text).encode()


def pdf(figure: Figure, box: Bbox) -> bytes:
    """The part of the figure within the box, as PDF."""
    write: Callable[[Any], bytes] = backend_pdf.pdfRepr

    def rounding(value: Any) -> Any:
        return write(round(value + OFF_TIES, 4) if isinstance(value, float) else value)

    options = partial(subset.Options, drop_tables=[*subset.Options().drop_tables, *SHAPING_TABLES])
    with (
        mock.patch.object(backend_pdf, "pdfRepr", rounding),
        mock.patch.object(subset, "Options", options),
    ):
        return _saved(figure, box, "pdf", "CreationDate")


def _saved(figure: Figure, box: Bbox, suffix: str, date: str) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format=suffix, bbox_inches=box, metadata={date: None, "Creator": None})
    return buffer.getvalue()


def _with_short_tags(text: str) -> str:
    """Every dot repeats its style and the name of its marker, so both are numbered."""
    classes: dict[str, str] = {}
    names: dict[str, str] = {}

    def as_class(style: re.Match[str]) -> str:
        name = classes.setdefault(style[1], f"s{len(classes)}")
        return f' class="{name}"'

    def numbered(name: re.Match[str]) -> str:
        return names.setdefault(name[0], f"n{len(names)}")

    def shortened(found: re.Match[str]) -> str:
        tag = COORDINATES.sub(_shorter, found[0])
        tag = UNTURNED.sub("", tag)
        tag = STYLE.sub(as_class, tag)
        return HASHED_NAME.sub(numbered, tag)

    text = TAG.sub(shortened, text)
    rules = "".join(f".{name}{{{style}}}" for style, name in classes.items())
    return text.replace("</style>", f"{rules}</style>", 1)


def _shorter(found: re.Match[str]) -> str:
    def rounded(number: re.Match[str]) -> str:
        return f"{round(float(number[0]) + OFF_TIES, 2) + 0:.10g}"

    # A path needs no spaces around its commands.
    numbers = " ".join(found[2].split()).replace(" L ", "L")
    return found[1] + re.sub(r"-?\d+(?:\.\d+)?(?:e-?\d+)?", rounded, numbers)
