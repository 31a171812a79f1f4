"""Pictures of functions, and what all pictures share: colours, SVG text and saving."""

from __future__ import annotations

import io
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, Protocol, Self

import matplotlib
import numpy as np
from gmpy2 import mpq
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from graphs.disk import PathLike, write_atomically
from graphs.errors import InputError
from graphs.rationals import ONE, ZERO, Interval

# Okabe and Ito's colours, which readers with colour blindness can tell apart.
BLUE, ORANGE, GREEN, PURPLE = "#0072b2", "#d55e00", "#009e73", "#cc79a7"
INK, GREY, FAINT = "#22272e", "#7d8590", "#e6e9ed"
STYLES = ((BLUE, "-"), (ORANGE, "--"), (GREEN, "-."), (PURPLE, ":"))

_MARKED_BREAKPOINTS = 150
_EXACT_TICKS = 12
_COLUMNS = 1500  # a function with far more pieces is drawn as a band from least to greatest
# No date is stored, so that the same picture gives the same bytes.
_METADATA: dict[str, dict[str, None]] = {
    "png": {},
    "svg": dict.fromkeys(("Date", "Creator", "Format", "Type")),
    "pdf": {"CreationDate": None},
}


class Picture(Figure):
    """A matplotlib figure that Jupyter displays, with no pyplot state."""

    def _repr_svg_(self) -> str:
        return svg_text(self)


def new_figure(width: float = 6.4, height: float = 3.6) -> Picture:
    """An empty figure, with its size in inches."""
    return Picture(figsize=(width, height), layout="constrained", facecolor="white")


def svg_text(figure: Figure) -> str:
    """An ``<svg>`` element for an HTML page. It needs no font and no other file."""
    text = _rendered(figure, "svg").decode()
    return text[text.index("<svg") :]


def save_figure(figure: Figure, path: PathLike) -> None:
    """Write a PNG, SVG or PDF file, as the name's suffix says."""
    write_atomically(path, _rendered(figure, picture_format(path)))


def picture_format(path: PathLike) -> str:
    """The format that a file name asks for. Call it early, to refuse a name before long work."""
    suffix = Path(path).suffix.lower().removeprefix(".")
    if suffix not in _METADATA:
        raise InputError(f"{path}: the name of a picture must end in .png, .svg or .pdf")
    return suffix


class Plottable(Protocol):
    """What a picture reads of a ``PiecewiseLinear``, which imports this module to draw itself."""

    @property
    def domain(self) -> Interval: ...

    @property
    def breakpoints(self) -> Sequence[mpq]: ...

    @property
    def pieces(self) -> int: ...

    def restrict(self, low: mpq, high: mpq, /) -> Self: ...

    def __call__(self, x: mpq, /) -> mpq: ...

    def __iter__(self) -> Iterator[tuple[mpq | None, mpq | None, mpq, mpq]]:
        """Each piece's start, end, slope and intercept."""


def function_figure(
    functions: Plottable | Mapping[str, Plottable],
    *,
    title: str | None = None,
    variable: str = "x",
    size: tuple[float, float] = (6.4, 3.6),
) -> Picture:
    """One function with its breakpoints, or several by their labels."""
    if not isinstance(functions, Mapping):
        title = piece_count(functions) if title is None else title
        functions = {"": functions}
    figure = new_figure(*size)
    axes = figure.subplots()
    axes.locator_params("x", nbins=round(1.3 * size[0]))  # leaves room for long labels
    window = _window(list(functions.values()))
    for number, (label, function) in enumerate(functions.items()):
        turn, place = divmod(number, len(STYLES))  # each turn pairs colours and dashes anew
        colour, dashes = STYLES[place][0], STYLES[(place + turn) % len(STYLES)][1]
        named = f"{label} ({piece_count(function)})"
        _plot(axes, function.restrict(*window), named, colour, dashes)
    if len(functions) > 1:
        figure.legend(loc="outside lower center", ncols=2, frameon=False)
    else:
        _tick_breakpoints(axes, next(iter(functions.values())), window, size[0])
    axes.set_title(title or "", loc="left", color=INK, parse_math=False)
    axes.margins(x=0.01, y=0.08)
    style_axes(axes, variable)
    return figure


def style_axes(axes: Axes, variable: str) -> None:
    """A faint grid, two spines, and the name of the horizontal axis."""
    axes.set_xlabel(variable, color=INK, style="italic")
    axes.grid(color=FAINT)
    axes.set_axisbelow(True)
    axes.tick_params(color=GREY, labelcolor=INK, labelsize=9)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(GREY)


def piece_count(function: Plottable) -> str:
    """Such as "1 piece" or "1,024 pieces"."""
    return f"{function.pieces:,} piece{'s' * (function.pieces != 1)}"


def _rendered(figure: Figure, kind: str) -> bytes:
    content = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "depthsep", "svg.fonttype": "path"}):
        figure.savefig(content, format=kind, dpi=160, metadata=_METADATA[kind])
    return content.getvalue()


def _window(functions: list[Plottable]) -> tuple[mpq, mpq]:
    """An interval with every breakpoint and finite end, and a stretch of each ray."""
    marks = [
        mark
        for function in functions
        for mark in (*function.domain, *function.breakpoints[:1], *function.breakpoints[-1:])
        if mark is not None
    ]
    low, high = min(marks, default=ZERO), max(marks, default=ZERO)
    margin = (high - low) / 6
    if margin <= abs(high) / 10**12:  # floats could not tell the marks apart
        margin = max(ONE, abs(high) / 10)
    has_left_ray, has_right_ray = (any(f.domain[end] is None for f in functions) for end in (0, 1))
    return low - margin * has_left_ray, high + margin * has_right_ray


def _plot(axes: Axes, function: Plottable, label: str, colour: str, dashes: str) -> None:
    xs: list[mpq] = [function.domain[0], *function.breakpoints, function.domain[1]]
    ys = [function(xs[0]), *(slope * end + intercept for _, end, slope, intercept in function)]
    if any(abs(bound(values)) > 10**300 for values in (xs, ys) for bound in (min, max)):
        raise InputError("the function has values past 1e300, which cannot be drawn")
    x, y = np.array(xs, dtype=float), np.array(ys, dtype=float)
    if function.pieces > 4 * _COLUMNS:
        axes.fill_between(*_band(x, y), color=colour, linewidth=0.8, label=label)
        return
    marked = function.pieces <= _MARKED_BREAKPOINTS
    axes.plot(x, y, dashes, color=colour, linewidth=1.6 if marked else 0.8, label=label)
    if marked:
        size = 5 if function.pieces <= 50 else 3
        axes.plot(x[1:-1], y[1:-1], "o", color=colour, markerfacecolor="white", markersize=size)


def _band(x: Any, y: Any) -> tuple[Any, Any, Any]:
    """The columns of the picture, with the least and the greatest value in each."""
    columns = np.linspace(x[0], x[-1], _COLUMNS)
    least = np.interp(columns, x, y)
    greatest = least.copy()
    column_of = np.searchsorted(columns, x).clip(max=_COLUMNS - 1)
    np.minimum.at(least, column_of, y)
    np.maximum.at(greatest, column_of, y)
    return columns, least, greatest


def _tick_breakpoints(
    axes: Axes, function: Plottable, window: tuple[mpq, mpq], inches: float
) -> None:
    """Label the axis with the exact breakpoints, if their labels fit."""
    if function.pieces > _EXACT_TICKS:
        return
    ends = (end for end in function.domain if end is not None)
    ticks = sorted([*function.breakpoints, *ends])
    if len(ticks) < 2:
        return
    character = (window[1] - window[0]) / round(11 * inches)
    if all(b - a > character * (len(f"{a}{b}") + 2) / 2 for a, b in pairwise(ticks)):
        labels = [str(tick).replace("-", "\N{MINUS SIGN}") for tick in ticks]
        axes.set_xticks([float(tick) for tick in ticks], labels)
