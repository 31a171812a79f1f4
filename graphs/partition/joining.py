"""Join activation regions into linear regions."""

from collections.abc import Sequence

import numpy as np

from graphs.partition.arrays import Array, renumber, row_keys, to_int
from graphs.partition.budget import Budget
from graphs.partition.cells import Facets
from graphs.partition.exact import ExactForms
from graphs.partition.influence import Influence, heard
from graphs.partition.leaves import Leaves


def linear_labels(all_leaves: Sequence[Leaves], exact: ExactForms, budget: Budget) -> Array:
    """For each cell, the number of its linear region.

    Floats tell most affine maps apart. Neighbours whose maps may agree go through three exact
    tests, each dearer than the last, unless an earlier one has joined them.
    """
    digests = np.concatenate([leaves.digests for leaves in all_leaves])
    patterns = np.concatenate([leaves.patterns for leaves in all_leaves])
    clusters = _clusters(digests)
    facets = facets_of(all_leaves, np.bincount(clusters)[clusters] > 1, budget)
    pairs = facets.cells[shared_facets(facets, patterns)]
    pairs = pairs[digests[pairs, 0].max(axis=1) <= digests[pairs, 1].min(axis=1)]
    labels = np.arange(len(patterns))
    for same_maps in (_by_paths, _by_influence, _by_forms):
        if len(pairs := pairs[labels[pairs[:, 0]] != labels[pairs[:, 1]]]):
            cells, ends = renumber(pairs, len(patterns))
            labels = _joined(labels, pairs[same_maps(patterns[cells], ends, exact, budget)])
    return renumber(labels, len(labels))[1]


def _by_paths(patterns: Array, pairs: Array, exact: ExactForms, budget: Budget) -> Array:
    keys = row_keys(heard(exact.program, patterns, budget))
    same: Array = keys[pairs[:, 0]] == keys[pairs[:, 1]]
    return same


def _by_influence(patterns: Array, pairs: Array, exact: ExactForms, budget: Budget) -> Array:
    program = exact.program
    matter = np.bitwise_or.reduce(heard(program, patterns, budget)[pairs], axis=1)
    first, second = (map(to_int, patterns[cells] & matter) for cells in pairs.T)
    return Influence(program, budget).same_maps(list(zip(first, second, strict=True)))


def _by_forms(patterns: Array, pairs: Array, exact: ExactForms, budget: Budget) -> Array:
    numbers: dict[tuple[int, ...], int] = {}
    maps = np.zeros(len(patterns), dtype=np.intp)
    for cell, pattern in enumerate(patterns):
        budget.check()
        numerators = exact.outputs(to_int(pattern)).numerators
        maps[cell] = numbers.setdefault(tuple(numerators.flat), len(numbers))
    same: Array = maps[pairs[:, 0]] == maps[pairs[:, 1]]
    return same


def distinct_maps(some_leaves: Sequence[Leaves]) -> int:
    """A lower bound on the linear regions, from the maps that are known to differ."""
    if not some_leaves:
        return 1
    return int(_clusters(np.concatenate([leaves.digests for leaves in some_leaves])).max()) + 1


def _clusters(intervals: Array) -> Array:
    """Number the intervals so that those which overlap have the same number."""
    order = intervals[:, 0].argsort()
    low, high = intervals[order].T
    clusters = np.zeros(len(order), dtype=np.intp)
    clusters[order[1:]] = (low[1:] > np.maximum.accumulate(high)[:-1]).cumsum()
    return clusters


def facets_of(all_leaves: Sequence[Leaves], flags: Array, budget: Budget) -> Facets:
    """The facets of the flagged cells, with the cells numbered through all the leaves."""
    found, start = [], 0
    for leaves in all_leaves:
        budget.check()
        facets = leaves.facets(flags[start : start + len(leaves.patterns)])
        found.append(facets._replace(cells=facets.cells + start))
        start += len(leaves.patterns)
    return Facets(*map(np.concatenate, zip(*found, strict=True)))


def shared_facets(facets: Facets, patterns: Array) -> Array:
    """The pairs of entries that are one facet. The signs of all ReLUs on a facet identify it."""
    cells, zeros, _ = facets
    keys = row_keys(np.concatenate([patterns[cells] & ~zeros, zeros], axis=1))
    order = keys.argsort()
    keys, cells = keys[order], cells[order]
    shared = (keys[:-1] == keys[1:]) & (cells[:-1] != cells[1:])
    return np.column_stack([order[:-1][shared], order[1:][shared]])


def _joined(labels: Array, pairs: Array) -> Array:
    """Merge the sets that the pairs link. Each cell is labelled by the least cell of its set."""
    labels = labels.copy()
    while len(pairs := pairs[labels[pairs[:, 0]] != labels[pairs[:, 1]]]):
        roots = labels[pairs]
        np.minimum.at(labels, roots.max(axis=1), roots.min(axis=1))
        while (labels[labels] != labels).any():
            labels = labels[labels]
    return labels
