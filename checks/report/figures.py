"""Exhibits as pictures: inline SVG for the page, and SVG and PDF files for documents."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import cycle, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
from markupsafe import Markup

from checks.audit.wording import plain
from checks.report.notation import typeset
from graphs.disk import write_atomically
from graphs.drawing import pictures
from graphs.drawing.diagram import network_figure
from graphs.drawing.pictures import Picture
from graphs.errors import InputError
from graphs.functions.pwl import PiecewiseLinear
from graphs.partition.budget import Budget
from graphs.partition.domain import Domain
from graphs.partition.picture import partition_figure
from graphs.partition.program import Program
from theorems.exhibits import Diagram, Growth, Plot, Regions

_PANEL, _ALONE = (3.3, 2.3), (4.6, 2.8)  # inches, for one of several pictures and for a single one
_WIDEST_ON_PAPER = 6.5  # inches. A wider picture would print labels of less than 6 points.
_CLOSEST_MARKS = 50  # Breakpoints that are closer than this part of the axis run into each other.
_MARKS_AN_INCH = 10
_SETTINGS: dict[Any, Any] = {"text.parse_math": False, "axes.titlesize": 10}
# Each is wider than the last and hollow, so that counts which agree hide none of them.
_MARKERS: list[dict[str, Any]] = [
    {"marker": "o", "markersize": 4},
    {"marker": "s", "markersize": 7.5, "fillstyle": "none"},
    {"marker": "o", "markersize": 13, "fillstyle": "none", "markeredgewidth": 1.6},
    {"marker": "D", "markersize": 13, "fillstyle": "none"},
]
_LEGEND_CHARACTERS = 66  # across a figure
_WIDE_RANGE = 100  # counts that grow by more than this factor get a logarithmic axis
# The page's stylesheet sets these, so that pictures follow its light and dark themes.
_THEMED = {
    "#ffffff": "card",
    "#d6e9f7": "wash",
    pictures.INK: "ink",
    pictures.FAINT: "faint",
    pictures.BLUE: "blue",
    pictures.ORANGE: "orange",
}


class Panel(NamedTuple):
    """One picture of an exhibit."""

    svg: Markup
    inches: float  # its width
    file: str  # relative to the report's folder, without a suffix

    @property
    def is_wide(self) -> bool:
        """Whether it is too wide to be read on paper."""
        return self.inches > _WIDEST_ON_PAPER


class Drawing(NamedTuple):
    """An exhibit's pictures, or the reason why it has none."""

    caption: str
    panels: list[Panel]
    refusal: str = ""


def drawn(exhibit: Plot | Diagram | Regions | Growth, folder: Path, name: str) -> Drawing:
    """Draw an exhibit, and write its files. No other exhibit of the page may have this name."""
    with matplotlib.rc_context(_SETTINGS):
        try:
            figures = list(_figures(exhibit))
        except (InputError, OverflowError) as error:
            return Drawing(exhibit.caption, [], str(error))
        files = [f"figures/{name}-{number}" for number in range(1, len(figures) + 1)]
        panels = [_panel(*pair, folder) for pair in zip(figures, files, strict=True)]
    return Drawing(exhibit.caption, panels)


def _figures(exhibit: Plot | Diagram | Regions | Growth) -> Iterator[Picture]:
    if isinstance(exhibit, Diagram):
        yield network_figure(exhibit.network)
    elif isinstance(exhibit, Regions):
        program = Program(exhibit.network)
        yield partition_figure(program, Domain.box(2), Budget(), "", joined=exhibit.joined)
    elif isinstance(exhibit, Growth):
        yield _growth_figure(exhibit)
    elif exhibit.overlaid and len(exhibit.functions) > 1:
        labelled = {_label(label): function for label, function in exhibit.functions.items()}
        yield _with_output_named(pictures.function_figure(labelled, size=_ALONE))
    else:
        size = _PANEL if len(exhibit.functions) > 1 else _ALONE
        for label, function in exhibit.functions.items():
            parts = dict.fromkeys(filter(None, [_label(label), pictures.piece_count(function)]))
            draw = _spread_figure if _is_crowded(function) else pictures.function_figure
            yield _with_output_named(draw(function, title=": ".join(parts), size=size))


def _label(text: str) -> str:
    return plain(typeset(text))


def _with_output_named(figure: Picture) -> Picture:
    figure.axes[0].set_ylabel("output", color=pictures.INK)
    return figure


def _is_crowded(function: PiecewiseLinear) -> bool:
    points = function.breakpoints
    return any(_CLOSEST_MARKS * (b - a) < points[-1] - points[0] for a, b in pairwise(points))


def _spread_figure(function: PiecewiseLinear, *, title: str, size: tuple[float, float]) -> Picture:
    """The function with its breakpoints evenly spaced, so that each piece can be seen."""
    points, (low, high) = function.breakpoints, function.domain
    first = 2 * points[0] - points[1] if low is None else low
    last = 2 * points[-1] - points[-2] if high is None else high
    heights = [float(function(x)) for x in (first, *points, last)]
    figure = pictures.new_figure(*size)
    axes = figure.subplots()
    marker = "o" if function.pieces <= _MARKS_AN_INCH * size[0] else ""
    marks: dict[str, Any] = {"markevery": slice(1, -1), "markersize": 3, "markerfacecolor": "white"}
    axes.plot(heights, color=pictures.BLUE, linewidth=1.1, marker=marker, **marks)
    axes.locator_params("x", integer=True)
    axes.set_title(title, loc="left", color=pictures.INK)
    pictures.style_axes(axes, "breakpoints, evenly spaced")
    return figure


def _growth_figure(growth: Growth) -> Picture:
    figure = pictures.new_figure(*_ALONE)
    axes = figure.subplots()
    styles = zip(cycle(pictures.STYLES), cycle(_MARKERS))
    for (label, series), ((colour, dashes), marker) in zip(
        growth.series.items(), styles, strict=False
    ):
        sizes = sorted(series)
        counts = [float(series[size]) for size in sizes]
        line = dashes if len(sizes) > 1 else "none"
        axes.plot(sizes, counts, color=colour, linestyle=line, label=plain(label), **marker)
    least, greatest = axes.dataLim.intervaly
    if 0 < _WIDE_RANGE * least < greatest:
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter("{x:,.10g}")
        axes.minorticks_off()
    else:
        axes.locator_params("y", integer=True)
    axes.locator_params("x", integer=True)
    pictures.style_axes(axes, plain(growth.letter))
    axes.set_ylabel("pieces", color=pictures.INK)
    columns = max(1, _LEGEND_CHARACTERS // (max(map(len, growth.series), default=0) + 6))
    figure.legend(loc="outside lower center", ncols=columns, frameon=False, fontsize=9)
    return figure


def _panel(figure: Picture, file: str, folder: Path) -> Panel:
    # Saving a figure that has a layout engine draws it twice, so it is laid out once beforehand.
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)
    svg = pictures.svg_text(figure)
    write_atomically(folder / f"{file}.svg", svg)
    pictures.save_figure(figure, folder / f"{file}.pdf")
    return Panel(_inlined(svg, file.removeprefix("figures/")), figure.get_figwidth(), file)


def _inlined(svg: str, prefix: str) -> Markup:
    """A smaller SVG in the page's colours, whose ids and styles reach nothing outside it.

    Text is drawn as outlines, so labels occur only in the comments, which are dropped.
    """
    svg = re.sub(r"<!--.*?-->|<(metadata|style)\b.*?</\1>", "", svg, flags=re.DOTALL)
    svg = re.sub(r' (xmlns(:\w+)?="[^"]*"|id="[\w.]+_\d+")', "", svg)
    svg = re.sub(r'( id="|href="#|url\(#)', rf"\g<1>{prefix}-", svg.replace("xlink:href", "href"))
    svg = re.sub(r"(?<=\d\d\.\d\d)\d+", "", svg)
    for colour, variable in _THEMED.items():
        svg = svg.replace(f": {colour}", f":var(--{variable})")
    return Markup(re.sub(r"\s+", " ", svg).replace("> <", "><"))
