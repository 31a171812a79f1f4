"""Ways to build the largest of several values from hinges, or from maxout neurons."""

from collections.abc import Sequence
from functools import reduce
from itertools import product

from gmpy2 import mpq

from graphs.architecture import Architecture
from graphs.assign import by_names
from graphs.circuit import CONSTANT, Circuit, Mix, mixed
from graphs.network import Network
from graphs.rationals import ONE, ZERO
from theorems.language.piecewise import Largest, by_pairs
from theorems.provers.representation.local import Form


def one_by_one(circuit: Circuit, mixes: list[Mix]) -> Mix:
    """Deep and narrow: each layer takes in one more value."""
    return reduce(circuit.larger, mixes)


def above_one(circuit: Circuit, mixes: list[Mix]) -> Mix:
    """By pairs of what the others exceed the simplest by. Those take one neuron each to carry."""
    base, *others = sorted(mixes, key=lambda mix: len(mix.keys() - {CONSTANT}))
    excesses = [circuit.relu(mixed([(1, other), (-1, base)])) for other in others]
    return mixed([(1, base), (1, by_pairs(circuit, excesses))]) if others else base


def ending_with_five(circuit: Circuit, mixes: list[Mix]) -> Mix:
    """By pairs until five values are left, and then in two layers.

    Twice the largest of five is a signed sum of nine maxima of two, each of sums of maxima of two.
    The identity is attributed to Bakaev, Brunck, Hertrich, Stade and Yehudayoff (2025).
    """
    while len(mixes) > 5:
        one, other, *rest = sorted(mixes, key=circuit.depth)
        mixes = [*rest, circuit.larger(one, other)]
    if len(mixes) < 5:
        return by_pairs(circuit, mixes)
    (a, b, c, d, last), larger = mixes, circuit.larger

    def added(*terms: Mix) -> Mix:
        return mixed((1, each) for each in terms)

    def against_last(one: Mix, other: Mix) -> Mix:
        return larger(added(last, last), added(one, other))

    gains = [larger(against_last(a, b), against_last(c, d))]
    for p, q, r, s in ((a, b, c, d), (b, a, c, d), (c, d, a, b), (d, c, a, b)):
        gains.append(larger(against_last(p, q), added(larger(p, r), larger(p, s))))
    halves = larger(added(a, b), added(c, d))
    losses = [larger(against_last(p, q), halves) for p, q in product((a, b), (c, d))]
    return mixed([(mpq(1, 2), added(*gains)), (mpq(-1, 2), added(*losses))])


WAYS: tuple[Largest, ...] = (by_pairs, above_one, ending_with_five, one_by_one)


def by_maxout(maps: Sequence[Form], sign: int, architecture: Architecture) -> Network | None:
    """The largest (1) or least (-1) of affine maps, by a tree of plain maxout neurons."""
    rank, values = architecture.activation.maps, dict[str, mpq]()
    # Each rival is its bias and its weights, by the number of the value that they read.
    rivals = [(sign * f[-1], {m: sign * w for m, w in enumerate(f[:-1], 1)}) for f in maps]
    for layer, width in enumerate(architecture.widths, 1):
        groups = [rivals[start : start + rank] for start in range(0, len(rivals), rank)]
        if len(groups) > width:
            return None
        for (j, group), r in product(enumerate(groups, 1), range(rank)):
            values[f"b{layer}_{j}_{r + 1}"], weights = group[r % len(group)]
            values |= {f"w{layer}_{j}_{m}_{r + 1}": weight for m, weight in weights.items()}
        rivals = [(ZERO, {j: ONE}) for j in range(1, len(groups) + 1)]
    values[f"w{len(architecture.widths) + 1}_1_1"] = mpq(sign)
    return by_names(architecture.network(), values) if len(rivals) == 1 else None
