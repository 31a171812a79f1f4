"""Find the edges that a cut crosses from incidences alone, as in the double description method."""

import numpy as np

from graphs.partition.arrays import Array, ranges, run_indices, run_starts
from graphs.partition.cells import Cells

_COMPARED_AT_ONCE = 2**20


def crossed_edges(cells: Cells, above: Array, below: Array, dimension: int) -> tuple[Array, Array]:
    """The pairs of a corner in ``above`` and one in ``below`` that are the ends of an edge.

    The ends of an edge share ``dimension - 1`` planes. That is enough if one of them lies on
    only ``dimension`` planes, and always in up to three dimensions.
    """
    cell = run_indices(cells.sizes)
    upper, lower = _sharing_planes(cells, cell, above, below, dimension)
    if dimension > 3:
        crowded = np.bitwise_count(cells.tight) > dimension
        unsure = (crowded[upper] & crowded[lower]).nonzero()[0]
        if len(unsure):
            common = cells.tight[upper[unsure]] & cells.tight[lower[unsure]]
            wrong = unsure[_corners_on(cells, cell[upper[unsure]], common) > 2]
            return np.delete(upper, wrong), np.delete(lower, wrong)
    return upper, lower


def _sharing_planes(
    cells: Cells, cell: Array, above: Array, below: Array, dimension: int
) -> tuple[Array, Array]:
    # Each cell's lower corners are padded to whole blocks, and a corner meets a block at a time.
    width = min(2 ** (dimension - 1), 32)
    counts = np.bincount(cell[below], minlength=len(cells.sizes))
    blocks = -(-counts // width)
    first_block = run_starts(blocks)
    places = ranges(first_block * width, counts)
    corner_at = np.zeros(blocks.sum() * width, dtype=np.intp)
    corner_at[places] = below
    table = np.zeros((blocks.sum(), width), dtype=cells.tight.dtype)
    table.reshape(-1)[places] = cells.tight[below]
    uppers, lowers = [], []
    for part in _in_parts(above, blocks[cell[above]] * width):
        owner = cell[part]
        upper, block = part.repeat(blocks[owner]), ranges(first_block[owner], blocks[owner])
        common = table.take(block, axis=0)
        common &= cells.tight[upper][:, None]
        hits = np.flatnonzero(np.bitwise_count(common) >= dimension - 1)
        pair = hits // width
        uppers.append(upper[pair])
        lowers.append(corner_at[(block[pair] - pair) * width + hits])
    return np.concatenate(uppers), np.concatenate(lowers)


def _corners_on(cells: Cells, cell: Array, planes: Array) -> Array:
    """How many corners of each cell lie on all of the planes."""
    starts, counts = run_starts(cells.sizes), []
    for part in _in_parts(np.arange(len(cell)), cells.sizes[cell]):
        sizes = cells.sizes[cell[part]]
        wanted = planes[part].repeat(sizes)
        on_all = cells.tight[ranges(starts[cell[part]], sizes)] & wanted == wanted
        counts.append(np.add.reduceat(on_all, run_starts(sizes), dtype=np.intp))
    return np.concatenate(counts)


def _in_parts(items: Array, costs: Array) -> list[Array]:
    parts = int(costs.sum()) // _COMPARED_AT_ONCE + 1
    return [items] if parts == 1 else np.array_split(items, min(parts, len(items)))
