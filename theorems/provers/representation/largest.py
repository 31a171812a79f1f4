"""Ways to build the largest of several values from hinges."""

from functools import reduce
from itertools import product

from gmpy2 import mpq

from graphs.circuit import CONSTANT, Circuit, Mix, mixed
from theorems.language.piecewise import Largest, by_pairs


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
