"""A picture of the regions in a plane."""

from itertools import chain

import numpy as np
from gmpy2 import mpq
from matplotlib.collections import PolyCollection
from matplotlib.colors import hsv_to_rgb

from graphs.drawing.pictures import INK, Picture, new_figure
from graphs.errors import InputError
from graphs.partition.arrays import Array, run_indices, run_starts
from graphs.partition.budget import Budget
from graphs.partition.cells import Batch
from graphs.partition.domain import Domain
from graphs.partition.exact import ExactForms
from graphs.partition.joining import linear_labels
from graphs.partition.leaves import leaves_of
from graphs.partition.program import Program
from graphs.partition.subdivision import Subdivision

_MOST_VECTOR_CELLS = 5_000
_FARTHEST = 1e100
_GOLDEN_RATIO = (1 + 5**0.5) / 2


def require_plane(domain: Domain) -> None:
    if (dimension := len(domain.free_axes())) != 2:
        raise InputError(
            f"only a plane can be drawn, and this domain has dimension {dimension}: leave two "
            "sides of the box open or give three points (for a line, see the command pieces)"
        )


def partition_figure(
    program: Program, domain: Domain, title: str, axis_names: list[str], *, joined: bool
) -> Picture:
    """Outline the activation regions. If ``joined``, each linear region has one colour."""
    window, budget = _window(program, domain.without_flat_sides()), Budget()
    batches = Subdivision(program, window, budget).run(
        1, lambda batch: (leaves_of(program, batch), _outlines(batch))
    )
    leaves, outlines = zip(*batches, strict=True)
    polygons = list(chain.from_iterable(outlines))
    exact = ExactForms(program, window.chart)
    labels = linear_labels(leaves, exact, budget) if joined else np.arange(len(polygons))
    shades = np.random.default_rng(0).uniform((0, 0.15, 0.85), (1, 0.5, 1), (len(polygons), 3))
    shades[:, 0] = np.arange(len(shades)) * _GOLDEN_RATIO % 1  # hues that stay far apart
    figure = new_figure(6.4, 6.4)
    axes = figure.subplots()
    cells = PolyCollection(
        polygons,
        facecolors=hsv_to_rgb(shades[labels]),
        edgecolors=INK,
        linewidths=min(0.8, 12 / len(polygons) ** 0.5),
        rasterized=len(polygons) > _MOST_VECTOR_CELLS,
    )
    axes.add_collection(cells)
    limits = np.array(window.bounds, dtype=float)
    axes.set(xlim=limits[0], ylim=limits[1], xlabel=axis_names[0], ylabel=axis_names[1])
    axes.set_title(title, loc="left", color=INK)
    return figure


def _window(program: Program, domain: Domain) -> Domain:
    """Replace infinite ends by finite ones that take in all but the outlying vertices."""
    ends = [end for interval in domain.bounds for end in interval]
    if any(end is not None and abs(end) > _FARTHEST for end in ends):
        raise InputError(f"a box that reaches past {_FARTHEST} cannot be drawn")
    if None not in ends:
        return domain
    places = np.concatenate(list(Subdivision(program, domain, Budget()).run(1, _places)))
    places = np.unique(places[(np.abs(places) <= _FARTHEST).all(axis=1)], axis=0)
    lows = np.quantile(places, 0.05, axis=0, method="lower")
    highs = np.quantile(places, 0.95, axis=0, method="higher")
    bounds = []
    for (low, high), least, most in zip(domain.bounds, lows, highs, strict=True):
        margin = mpq(max((most - least) / 4, abs(most) / 1e6) or 1)
        bounds.append(
            (
                mpq(least) - margin if low is None else low,
                mpq(most) + margin if high is None else high,
            )
        )
    return Domain(domain.chart, tuple(bounds))


def _places(batch: Batch) -> Array:
    places: Array = batch.points[:, :2] / batch.points[:, 2:3]
    return places


def _outlines(batch: Batch) -> list[Array]:
    """Each cell's corners, in order around it."""
    sizes = batch.cells.sizes
    corners, cell, starts = (
        _places(batch)[batch.cells.vertex],
        run_indices(sizes),
        run_starts(sizes),
    )
    across, up = (corners - (np.add.reduceat(corners, starts) / sizes[:, None])[cell]).T
    return np.split(corners[np.lexsort((np.arctan2(up, across), cell))], starts[1:])
