"""Count activation regions in plain integer arithmetic, sharing no code with graphs.partition.

This is the cross-check of the published counts. It takes feedforward networks on a finite box.

    python benchmarks/regions_plain.py NET --on=LO:HI[,LO:HI...]
"""

import argparse
import time
from itertools import groupby, product

import numpy as np
from gmpy2 import gcd, lcm, mpq

from graphs.formats.files import read_network
from graphs.rationals import parse_interval


def integers(rationals):
    scale = lcm(1, *(number.denominator for number in rationals.flat))
    return np.frompyfunc(lambda number: (number * scale).numerator, 1, 1)(rationals)


def layer_matrices(network):
    """For each layer, a positive multiple of the matrix that takes (values, 1) to (values, 1)."""
    before = network.indices("input")
    for _, layer in groupby(network.indices("relu"), key=lambda index: network.nodes[index].layer):
        layer = list(layer)
        matrix = np.full((len(before) + 1, len(layer) + 1), mpq(0), dtype=object)
        matrix[-1] = [*(network.nodes[index].bias for index in layer), mpq(1)]
        for column, index in enumerate(layer):
            node = network.nodes[index]
            matrix[list(map(before.index, node.sources)), column] = node.weights
        yield integers(matrix)
        before = layer


def split(vertices, form, name):
    """The two sides of a polytope, whose vertices are pairs (point, set of planes through it)."""
    values = [point @ form for point, _ in vertices]
    above = [(*vertex, value) for vertex, value in zip(vertices, values, strict=True) if value > 0]
    below = [(*vertex, value) for vertex, value in zip(vertices, values, strict=True) if value < 0]
    on = [(p, planes | {name}) for (p, planes), v in zip(vertices, values, strict=True) if v == 0]
    for (p, p_planes, up), (q, q_planes, down) in product(above, below):
        common = p_planes & q_planes
        if len(common) >= len(form) - 2 and sum(common <= planes for _, planes in vertices) == 2:
            point = up * q - down * p
            on.append((point // gcd(*point), common | {name}))
    return [[vertex[:2] for vertex in side] + on for side in (above, below)]


def count(vertices, forms, matrices):
    if not matrices:
        return 1
    active = forms.any(axis=0).astype(bool)
    forms = forms[:, active] @ matrices[0][active]
    total, pending = 0, [(vertices, np.ones(forms.shape[1], dtype=bool), np.arange(forms.shape[1]))]
    while pending:
        vertices, on, unsettled = pending.pop()
        values = np.array([point for point, _ in vertices]) @ forms[:, unsettled]
        positive, negative = (values > 0).any(axis=0), (values < 0).any(axis=0)
        on[unsettled[~positive]] = False
        cutting = unsettled[positive & negative]
        if len(cutting):
            sides = split(vertices, forms[:, cutting[0]], (len(matrices), cutting[0]))
            pending += [(side, on.copy(), cutting) for side in sides]
        else:
            total += count(vertices, np.where(on, forms, 0), matrices[1:])
    return total


def count_on_box(network, box):
    free = [axis for axis, (low, high) in enumerate(box) if low < high]
    chart = np.full((len(free) + 1, len(box) + 1), mpq(0), dtype=object)
    chart[-1] = [*(low for low, _ in box), mpq(1)]
    for row, axis in enumerate(free):
        chart[row, axis] = box[axis][1] - box[axis][0]
    corners = [
        (np.array([*ends, 1], dtype=object), {("side", *side) for side in enumerate(ends)})
        for ends in product((0, 1), repeat=len(free))
    ]
    return count(corners, integers(chart), list(layer_matrices(network)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("net")
    parser.add_argument("--on", required=True)
    arguments = parser.parse_args()
    network = read_network(arguments.net)
    box = list(map(parse_interval, arguments.on.split(",")))
    start = time.process_time()
    regions = count_on_box(network, box * len(network.indices("input")) if len(box) == 1 else box)
    print(f"{regions} activation regions in {time.process_time() - start:.1f} s of CPU")


if __name__ == "__main__":
    main()
