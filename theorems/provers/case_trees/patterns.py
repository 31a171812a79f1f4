"""Listing the patterns of the next ReLU. Plain Python that numba can also compile.

A letter is a number: twice the ReLU's state at the left end of a cell, plus that at the right.
"""

from typing import NamedTuple

import numpy as np

from theorems.provers.case_trees.orders import ABOVE, BELOW, Curve, Integers, Wiring, find_worlds

BARRED = -(2**60)  # the gain of a letter that cannot be
CUT_SHORT = -1


class Query(NamedTuple):
    """The patterns that gain more than ``bound``, and switch ``fewest`` to ``most`` times."""

    relu: int
    choices: Integers  # for the signs of the weights that are new up to this ReLU
    gains: Integers  # by cell, by the state just before it, and by letter
    bound: int
    fewest: int
    most: int


def best_gains(gains: Integers) -> Integers:
    """The most that the cells from each one on can gain, by the state just before it."""
    best = np.zeros((len(gains) + 1, 2), np.int64)
    for place in range(len(gains) - 1, -1, -1):
        for was_on in range(2):
            for letter in range(4):
                reach = gains[place, was_on, letter] + best[place + 1, letter & 1]
                best[place, was_on] = max(best[place, was_on], reach)
    return best


def foresee(wiring: Wiring, outputs: Integers, flips: Integers, ahead: Integers) -> None:
    """The orders of the nodes up to the next ReLU: a sum falls where all of its terms do."""
    for node in range(len(ahead)):
        for side in range(2):
            for i in range(ahead.shape[2]):
                ahead[node, side, i] = outputs[node, side, i] if node < len(outputs) else -1
                for edge in range(wiring.start[node], wiring.start[node + 1]):
                    if node >= len(outputs):
                        ahead[node, side, i] &= ahead[wiring.source[edge], side ^ flips[edge], i]


def descend(
    query: Query, best: Integers, order: Integers, index: Integers, found: Integers, steps: int
) -> int:
    """Depth first, write each pattern and its gain to a row of ``found``. Returns their number."""
    cells, count, place = len(query.gains), 0, 0
    letter = np.full(cells + 1, -1, np.int64)
    gained, switches = np.zeros(cells + 1, np.int64), np.zeros(cells + 1, np.int64)
    points = np.zeros((cells + 1, 2), np.int64)  # those so far where it is off, and on
    while place >= 0:
        steps -= 1
        letter[place] += 1
        if steps < 0 or (place == cells and count == len(found)):
            return CUT_SHORT
        if place == cells:
            for column in range(cells):
                found[count, column] = letter[column]
            found[count, cells] = gained[cells]
            count += 1
        if place == cells or letter[place] == 4:
            place -= 1
            continue
        left, right = letter[place] >> 1, letter[place] & 1
        was_on = letter[place - 1] & 1 if place else left
        gain = gained[place] + query.gains[place, was_on, letter[place]]
        switched = switches[place] + (left ^ right)
        too_few = switched + cells - 1 - place < query.fewest
        if gain + best[place + 1, right] <= query.bound or too_few or switched > query.most:
            continue
        points[place + 1, 0], points[place + 1, 1] = points[place, 0], points[place, 1]
        if place == 0 and index[0] >= 0:
            points[1, left] |= 1 << index[0]
        i = index[place + 1]
        if i >= 0:
            if points[place + 1, 1 - right] & order[ABOVE if right else BELOW, i]:
                continue
            points[place + 1, right] |= 1 << i
        place += 1
        letter[place], gained[place], switches[place] = -1, gain, switched
    return count


def list_patterns(
    wiring: Wiring,
    worlds: Integers,
    outputs: Integers,
    points: Integers,
    query: Query,
    found: Integers,
    steps: int,
) -> int:
    """Fill rows of ``found`` with letters, gain, world and choice. Returns their number.

    With its own bias the ReLU cannot be on at one point, and off at one that is no lower.
    """
    cells, count, best = len(query.gains), 0, best_gains(query.gains)
    index = np.full(cells + 1, -1, np.int64)
    for i in range(len(points) if wiring.exact >> query.relu & 1 else 0):
        index[points[i]] = i
    ahead = np.empty((query.relu + 1, 2, len(points)), np.int64)
    flips = np.empty(worlds.shape[1], np.int64)
    for world in range(len(worlds)):
        for choice in range(len(query.choices)):
            for edge in range(len(flips)):
                flips[edge] = worlds[world, edge] | query.choices[choice, edge]
            foresee(wiring, outputs[world], flips, ahead)
            more = descend(query, best, ahead[query.relu], index, found[count:], steps)
            if more == CUT_SHORT:
                return CUT_SHORT
            for row in range(count, count + more):
                found[row, cells + 1], found[row, cells + 2] = world, choice
            count += more
    return count


def needed_points(
    wiring: Wiring, curve: Curve, points: Integers, choices: Integers, query: Query, steps: int
) -> Integers:
    """Few of the points, with which there is still no answer to the query. They are quick to check.

    Runs of points are left out while that is so, long runs first.
    """
    no_room = np.empty((0, len(curve.cells) + 3), np.int64)
    run = len(points) // 3
    while run:
        start = 0
        while start < len(points):
            fewer = np.empty(max(start, len(points) - run), np.int64)
            for i in range(len(fewer)):
                fewer[i] = points[i if i < start else i + run]
            worlds, outputs = find_worlds(wiring, curve, fewer, choices)
            if list_patterns(wiring, worlds, outputs, fewer, query, no_room, steps) == 0:
                points = fewer
            else:
                start += run
        run //= 2
    return points
