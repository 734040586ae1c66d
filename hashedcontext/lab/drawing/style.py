"""How every figure looks, and is laid out so that the same data gives the same bytes."""

import re
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from hashedcontext.lab.drawing import vector

# Okabe and Ito's palette, which the commonest kinds of colour blindness leave distinct, and then
# Paul Tol's olive, wine, grey and indigo.
COLOURS = (
    "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000",
    "#999933", "#882255", "#BBBBBB", "#332288",
)  # fmt: skip
MARKERS = "osD^vP"
SETTINGS: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 9,
    "figure.constrained_layout.use": True,
    # The first comes with Matplotlib. A browser that lacks it takes the second, which is as wide.
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 9,
    "grid.color": "#E4E4E4",
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "prereg",
    # Layout measures text as it would be rastered, and hinting makes that narrower than in SVG.
    "text.hinting": "none",
}


@contextmanager
def house_style() -> Iterator[None]:
    """Ours on top of Matplotlib's defaults, whatever the user's matplotlibrc says."""
    with matplotlib.style.context(["default", SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def plain(text: str, width: int = 0) -> str:
    """A user's text, which Matplotlib must not read as mathematics."""
    text = "".join(character if character.isprintable() else " " for character in text)
    return (_wrapped(text, width) if width else text).replace("$", r"\$")


def _wrapped(text: str, width: int) -> str:
    """A factor stays on one line with its level, where they fit."""

    def tied(found: re.Match[str]) -> str:
        return found[0].replace(" ", "\0") if len(found[0]) <= width else found[0]

    return textwrap.fill(re.sub(r"(?<!\S)\S+ = \S+", tied, text), width).replace("\0", " ")


def rounded(value: float) -> float:
    """Six digits: more than a figure shows, and fewer than differ between machines."""
    return float(f"{value:.6g}")


# With this setting on, saving one file would switch the layout back on for the next.
@matplotlib.rc_context({"figure.constrained_layout.use": False})
def render(figure: Figure, marks: list[str]) -> dict[str, bytes]:
    """The figure as SVG and PDF, with its marks beneath."""
    if marks:
        text = plain("  ·  ".join(marks), int(figure.get_figwidth() * 16))
        figure.text(0.5, -0.01, text, ha="center", va="top", size=7.5, color="#555555")
    # Laid out once and rounded, since the solver's last digits vary from run to run.
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)
    for axes in figure.axes:
        left, bottom, width, height = (
            round(edge, 4) for edge in axes.get_position(original=True).bounds
        )
        axes.set_position((left, bottom, width, height))
        axes.set_in_layout(True)
    box = figure.get_tightbbox().padded(0.05).frozen()
    box.set_points(box.get_points().round(2))
    return {"svg": vector.svg(figure, box), "pdf": vector.pdf(figure, box)}
