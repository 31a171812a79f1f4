"""Which of two points has the larger value at a node. Plain Python that numba can also compile.

The points are some ends of cells, with a far one for each infinity. A set of them is one integer.
``order[node, BELOW, i]`` has the points where the node is no higher than at the i-th, and
``order[node, ABOVE, i]`` those where it is no lower. A negative weight exchanges the two sides.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Integers: TypeAlias = NDArray[np.int64]

BELOW, ABOVE = 0, 1
MAX_POINTS = 62


class Wiring(NamedTuple):
    """The edges into node v are ``start[v]:start[v + 1]``. Sets of nodes are integers too."""

    start: Integers
    source: Integers
    cuts: Integers  # each row is a node and the fields of one of its cuts
    exact: int  # the nodes that are no ReLUs, or have their own bias


class Curve(NamedTuple):
    """The cells of the nodes up to ``last``. Each has a bit for every node that is on."""

    cells: Integers
    last: int
    sloped_left: int  # the ReLUs that are not constant on the first cell
    sloped_right: int


class Facts(NamedTuple):
    """What the cells say of each node, whatever the signs of the weights."""

    on: Integers
    off: Integers
    known: Integers
    strict: Integers  # the points where it is strictly lower
    lines: Integers  # each row is a node, a source, and points where it is affine in that source


def cell_ends(curve: Curve, points: Integers) -> Integers:
    ends = np.zeros(len(curve.cells), np.int64)
    for i in range(len(points)):
        for cell in range(max(points[i] - 1, 0), min(points[i] + 1, len(ends))):
            ends[cell] |= 1 << i
    return ends


def find_lines(wiring: Wiring, curve: Curve, ends: Integers) -> Integers:
    """Group the cells where one value is read across a cut, by the ReLUs that are on after it."""
    lines = np.zeros((len(wiring.cuts) * len(ends), 4), np.int64)
    count = 0
    for row in range(len(wiring.cuts)):
        node, feeding, watched = wiring.cuts[row, 0], wiring.cuts[row, 1], wiring.cuts[row, 2]
        first = count
        for place in range(len(ends) if node <= curve.last else 0):
            active, key = curve.cells[place] & feeding, curve.cells[place] & watched
            if ends[place] and active and not active & (active - 1):
                line = first
                while line < count and lines[line, 3] != key:
                    line += 1
                count = max(count, line + 1)
                lines[line, 0], lines[line, 3] = node, key
                while active >> lines[line, 1] > 1:
                    lines[line, 1] += 1
                lines[line, 2] |= ends[place]
    return lines[:count]


def find_facts(wiring: Wiring, curve: Curve, points: Integers) -> Facts:
    nodes, size, ends = curve.last + 1, len(points), cell_ends(curve, points)
    on, off = np.zeros(nodes, np.int64), np.zeros(nodes, np.int64)
    known, strict = np.zeros((nodes, 2, size), np.int64), np.zeros((nodes, size), np.int64)
    for node in range(nodes):
        for place in range(len(ends)):
            if curve.cells[place] >> node & 1:
                on[node] |= ends[place]
            else:
                off[node] |= ends[place]
        for i in range(size):
            lower = off[node] if on[node] >> i & 1 else 0
            if node == 0:
                lower = (1 << i) - 1
            known[node, BELOW, i] = lower | 1 << i
            if wiring.exact >> node & 1:
                strict[node, i] = lower & ~on[node] if off[node] >> i & 1 else lower
        # On a ray, a ReLU that is not constant moves away from zero.
        if size > 1 and points[1] == 1 and curve.sloped_left >> node & 1:
            known[node, BELOW if on[node] & 1 else ABOVE, 0] |= 2
        far = size - 1
        if size > 1 and points[far - 1] == len(ends) - 1 and curve.sloped_right >> node & 1:
            known[node, BELOW if on[node] >> far & 1 else ABOVE, far] |= 1 << (far - 1)
    return Facts(on, off, known, strict, find_lines(wiring, curve, ends))


def output(order: Integers, off: Integers, node: int, side: int, i: int) -> int:
    """The order after the ReLU, which is least where it is off."""
    if side == BELOW:
        return int(order[node, BELOW, i] | off[node])
    return -1 if off[node] >> i & 1 else int(order[node, ABOVE, i])


def balance(
    order: Integers,
    off: Integers,
    exact: int,
    node: int,
    sources: Integers,
    flips: Integers,
    among: int,
) -> None:
    """A sum falls if all terms do. If it falls and all terms but one rise, that one falls."""
    for side in range(2):
        for i in range(order.shape[2]):
            if not among >> i & 1:
                continue
            falling = among
            for term in range(len(sources)):
                falling &= output(order, off, sources[term], side ^ flips[term], i)
            order[node, side, i] |= falling
            for term in range(len(sources)):
                source, way = sources[term], side ^ flips[term]
                if not exact >> source & 1 or (way == ABOVE and off[source] >> i & 1):
                    continue
                forced = among & order[node, side, i]
                for other in range(len(sources)):
                    if other != term:
                        forced &= output(order, off, sources[other], 1 ^ side ^ flips[other], i)
                order[source, way, i] |= forced & ~off[source] if way == BELOW else forced


def slope_is_known(order: Integers, facts: Facts, line: int, flip: int) -> bool:
    """Whether the node strictly falls where its source, or the negative of that, does not rise."""
    node, source, among = facts.lines[line, 0], facts.lines[line, 1], facts.lines[line, 2]
    for i in range(order.shape[2]):
        lower = facts.strict[node, i] & among if among >> i & 1 else 0
        if lower and lower & output(order, facts.off, source, flip, i):
            return True
    return False


def find_bends(wiring: Wiring, facts: Facts, flips: Integers) -> Integers:
    """The points where each node is convex, and those where it is concave."""
    bends = np.full((len(facts.on), 2), -1, np.int64)
    for node in range(len(facts.on)):
        for edge in range(wiring.start[node], wiring.start[node + 1]):
            source = wiring.source[edge]
            on, off = facts.on[source], facts.off[source]
            bends[node, flips[edge]] &= bends[source, 0] | off
            bends[node, 1 - flips[edge]] &= (bends[source, 1] & ~off) | (off & ~on)
    return bends


def carry_on(order: Integers, node: int, bends: Integers, points: Integers) -> None:
    """A rise goes on past a convex point, and a fall past a concave one."""
    for i in range(1, len(points) - 1):
        for side in range(2 if points[i + 1] - points[i - 1] == 2 else 0):
            if bends[node, side] >> i & 1:
                if order[node, side, i] >> (i - 1) & 1:
                    order[node, side, i + 1] |= 1 << i
                if order[node, side, i] >> (i + 1) & 1:
                    order[node, side, i - 1] |= 1 << i


def close(order: Integers, closed: Integers, node: int) -> bool:
    """Make the two sides agree and be transitive, unless they are as when last closed."""
    size, changed = order.shape[2], False
    for i in range(size):
        if order[node, BELOW, i] != closed[node, BELOW, i]:
            changed = True
        new = order[node, ABOVE, i] & ~closed[node, ABOVE, i]
        if new:
            changed = True
            for j in range(size):
                order[node, BELOW, j] |= (new >> j & 1) << i
    if not changed:
        return False
    for middle in range(size):
        onward = order[node, BELOW, middle]
        for i in range(size):
            order[node, BELOW, i] |= onward & -(order[node, BELOW, i] >> middle & 1)
    for i in range(size):
        higher = 0
        for j in range(size):
            higher |= (order[node, BELOW, j] >> i & 1) << j
        order[node, ABOVE, i] = closed[node, ABOVE, i] = higher
        closed[node, BELOW, i] = order[node, BELOW, i]
    return True


def deduce(
    wiring: Wiring, facts: Facts, points: Integers, flips: Integers, order: Integers
) -> bool:
    """Fill in the order of each node, or find that the cells and the signs contradict."""
    nodes, every = len(facts.on), (1 << len(points)) - 1
    closed, bends = np.zeros_like(order), find_bends(wiring, facts, flips)
    single, changed, backwards = np.zeros((2, 1), np.int64), True, False
    while changed:
        changed = False
        for turn in range(nodes):
            node = nodes - 1 - turn if backwards else turn
            first, stop = wiring.start[node], wiring.start[node + 1]
            if node:
                sources = wiring.source[first:stop]
                balance(order, facts.off, wiring.exact, node, sources, flips[first:stop], every)
                carry_on(order, node, bends, points)
            for line in range(len(facts.lines)):
                for flip in range(2 if facts.lines[line, 0] == node else 0):
                    if slope_is_known(order, facts, line, flip):
                        single[0, 0], single[1, 0] = facts.lines[line, 1], flip
                        among = facts.lines[line, 2]
                        balance(order, facts.off, wiring.exact, node, single[0], single[1], among)
        for node in range(nodes):
            changed |= close(order, closed, node)
            for i in range(len(points)):
                if facts.strict[node, i] & order[node, ABOVE, i]:
                    return False
        backwards = not backwards
    return True


def find_worlds(
    wiring: Wiring, curve: Curve, points: Integers, choices: Integers
) -> tuple[Integers, Integers]:
    """The choices of signs that are not refuted, and for each the orders after the ReLUs."""
    facts, count = find_facts(wiring, curve, points), 0
    worlds = np.empty_like(choices)
    outputs = np.empty((len(choices), curve.last + 1, 2, len(points)), np.int64)
    for choice in range(len(choices)):
        order = facts.known.copy()
        if deduce(wiring, facts, points, choices[choice], order):
            for edge in range(choices.shape[1]):
                worlds[count, edge] = choices[choice, edge]
            for node in range(curve.last + 1):
                for side in range(2):
                    for i in range(len(points)):
                        outputs[count, node, side, i] = output(order, facts.off, node, side, i)
            count += 1
    return worlds[:count], outputs[:count]
