"""Pictures of the regions in a plane, and of a classifier's decisions there."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import hsv_to_rgb
from matplotlib.patches import Patch

from graphs.drawing.pictures import INK, Picture, new_figure
from graphs.errors import InputError
from graphs.network import Network
from graphs.partition.arrays import Array, run_indices, run_starts
from graphs.partition.budget import Budget
from graphs.partition.cells import Batch
from graphs.partition.classes import Contest
from graphs.partition.domain import Domain
from graphs.partition.exact import ExactForms
from graphs.partition.joining import facets_of, linear_labels, shared_facets
from graphs.partition.leaves import Leaves, leaves_of
from graphs.partition.program import Program
from graphs.partition.subdivision import Subdivision

_MOST_VECTOR_CELLS = 5_000
_FARTHEST = 1e100
_GOLDEN_RATIO = (1 + 5**0.5) / 2
_SPANNING_POINTS = {"P": (0, 0), "Q": (1, 0), "R": (0, 1)}


class _Drawn(NamedTuple):
    window: Domain
    leaves: Sequence[Leaves]
    polygons: list[Array]
    sides: Array  # [facet, end, coordinate] in the order of the leaves' facets


def require_plane(domain: Domain) -> None:
    if (dimension := len(domain.free_axes())) != 2:
        raise InputError(
            f"only a plane can be drawn, and this domain has dimension {dimension}: leave two "
            "sides of the box open or give three points (for a line, see the command pieces)"
        )


def partition_figure(
    program: Program, domain: Domain, budget: Budget, title: str, *, joined: bool
) -> Picture:
    """Outline the activation regions. If ``joined``, each linear region has one colour."""
    window, leaves, polygons, _ = _cut_up(program, domain, budget)
    exact = ExactForms(program, window.chart, budget)
    labels = linear_labels(leaves, exact, budget) if joined else np.arange(len(polygons))
    figure, axes = _frame(domain, window, title)
    cells = PolyCollection(
        polygons,
        facecolors=_shades(len(polygons))[labels],
        edgecolors=INK,
        linewidths=_line_width(len(polygons)),
        rasterized=len(polygons) > _MOST_VECTOR_CELLS,
    )
    axes.add_collection(cells)
    return figure


def class_figure(
    network: Network, domain: Domain, budget: Budget, title: str, names: Sequence[str] | None = None
) -> Picture:
    """A colour for each class, faint lines between activation regions, and a bold boundary."""
    contest = Contest(network)
    count = len(contest.added_bits) + 1
    names = [f"class {number}" for number in range(count)] if names is None else names
    if len(names) != count:
        raise InputError(f"there are {count} classes, but {len(names)} names")
    window, leaves, polygons, sides = _cut_up(contest.program, domain, budget)
    patterns = np.concatenate([some.patterns for some in leaves])
    classes, own = contest.classes(patterns), contest.own_patterns(patterns)
    facets = facets_of(leaves, np.ones(len(patterns), dtype=bool), budget)
    shared = shared_facets(facets, patterns)
    (first, second), sides = facets.cells[shared].T, sides[shared[:, 0]]
    colours = (1 + colormaps["tab10"](range(count))[:, :3]) / 2 if count <= 10 else _shades(count)
    figure, axes = _frame(domain, window, title)
    fills = colours[classes]
    between_regions = list(sides[(own[first] != own[second]).any(axis=1)])
    for layer in (
        PolyCollection(polygons, facecolors=fills, edgecolors=fills, linewidths=0.3),
        LineCollection(between_regions, colors=INK, alpha=0.5, lw=_line_width(2 * len(polygons))),
    ):
        layer.set_rasterized(len(polygons) > _MOST_VECTOR_CELLS)
        axes.add_collection(layer)
    boundary = list(sides[classes[first] != classes[second]])
    axes.add_collection(LineCollection(boundary, colors=INK, lw=1.6, capstyle="round"))
    keys = [Patch(color=tuple(colours[k]), label=names[k]) for k in np.unique(classes)]
    figure.legend(handles=keys, loc="outside lower center", ncols=5, frameon=False)
    return figure


def _shades(count: int) -> Array:
    shades = np.random.default_rng(0).uniform((0, 0.15, 0.85), (1, 0.5, 1), (count, 3))
    shades[:, 0] = np.arange(count) * _GOLDEN_RATIO % 1  # hues that stay far apart
    return hsv_to_rgb(shades)


def _line_width(cells: int) -> float:
    return min(0.8, 12 / float(np.sqrt(cells)))


def _frame(domain: Domain, window: Domain, title: str) -> tuple[Picture, Axes]:
    """Empty axes for the window, with those of the points that span the plane that lie in it."""
    figure = new_figure(6.4, 6.4)
    axes = figure.subplots()
    names = ["st"[axis] if domain.through else f"input {axis}" for axis in domain.free_axes()]
    limits = np.array(window.bounds, dtype=float)
    axes.set(xlim=limits[0], ylim=limits[1], xlabel=names[0], ylabel=names[1])
    axes.set_title(title, loc="left", color=INK)
    for name, point in _SPANNING_POINTS.items() if domain.through else ():
        if (limits[:, 0] <= point).all() and (point <= limits[:, 1]).all():
            disc = {"boxstyle": "circle,pad=0.2", "facecolor": "white", "edgecolor": INK}
            axes.text(*point, name, color=INK, ha="center", va="center", bbox=disc, zorder=5)
    return figure, axes


def _cut_up(program: Program, domain: Domain, budget: Budget) -> _Drawn:
    def read(batch: Batch) -> tuple[Leaves, list[Array], Array]:
        sides = _places(batch)[batch.cells.facets()[2]].reshape(-1, 2, 2)
        return leaves_of(program, batch), _outlines(batch), sides

    window = _window(program, domain, budget)
    leaves, outlines, sides = zip(*Subdivision(program, window, budget).run(1, read), strict=True)
    return _Drawn(window, leaves, list(chain.from_iterable(outlines)), np.concatenate(sides))


def _window(program: Program, domain: Domain, budget: Budget) -> Domain:
    """Replace infinite ends by finite ones that take in all but the outlying vertices."""
    solid = domain.without_flat_sides()
    ends = [end for interval in solid.bounds for end in interval]
    if any(end is not None and abs(end) > _FARTHEST for end in ends):
        raise InputError(f"a box that reaches past {_FARTHEST} cannot be drawn")
    if solid.is_bounded:
        return solid
    places = np.concatenate(list(Subdivision(program, solid, budget).run(1, _places)))
    places = np.unique(places[(np.abs(places) <= _FARTHEST).all(axis=1)], axis=0)
    lows = np.quantile(places, 0.05, axis=0, method="lower")
    highs = np.quantile(places, 0.95, axis=0, method="higher")
    if domain.through:
        lows, highs = np.minimum(lows, 0), np.maximum(highs, 1)
    bounds = []
    for (low, high), least, most in zip(solid.bounds, lows, highs, strict=True):
        margin = mpq(max((most - least) / 4, abs(most) / 1e6) or 1)
        bounds.append(
            (
                mpq(least) - margin if low is None else low,
                mpq(most) + margin if high is None else high,
            )
        )
    return Domain(solid.chart, tuple(bounds))


def _places(batch: Batch) -> Array:
    places: Array = batch.points[:, :2] / batch.points[:, 2:3]
    return places


def _outlines(batch: Batch) -> list[Array]:
    """Each cell's corners, in order around it."""
    sizes = batch.cells.sizes
    corners = _places(batch)[batch.cells.vertex]
    cell, starts = run_indices(sizes), run_starts(sizes)
    across, up = (corners - (np.add.reduceat(corners, starts) / sizes[:, None])[cell]).T
    return np.split(corners[np.lexsort((np.arctan2(up, across), cell))], starts[1:])
