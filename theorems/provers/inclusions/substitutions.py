"""Weights, as formulas, that turn the neurons of one family into those of another."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import NamedTuple

import sympy

from theorems.language.encoding import Record
from theorems.language.families import Family
from theorems.language.proofs import Proof
from theorems.language.terms import TRUE, Condition, Letter
from theorems.language.values import from_sympy
from theorems.provers.inclusions.rows import Row, Slopes, numbered, rows

MAX_GROUP = 8  # neurons, and layers, that the verifier takes in one replacement


@dataclass(frozen=True)
class Replacement(Record):
    """``when`` a condition holds, the old neurons are these ``mixes`` of the last of ``layers``."""

    layers: Sequence[Sequence[Row]]
    mixes: Sequence[Row]
    when: Condition = TRUE


@dataclass(frozen=True)
class Substitution(Proof):
    """The ``cases`` replace groups of neurons, and new neurons ``carry`` a value on.

    The ``last`` cases link the last pairs of a layer that only the output reads.
    """

    RULE = "substitution"
    cases: Sequence[Replacement] = ()
    carry: Replacement | None = None
    last: Sequence[Replacement] = ()


def pair_cases(neurons: int) -> Iterator[Replacement]:
    """Ways to link two of the plain neurons relu(aj * x + bj). With three, one always applies."""
    a, b, new = (numbered(stem, neurons) for stem in "abn")
    x = sympy.Symbol("x", real=True)

    def case(
        when: Condition, pair: dict[int, sympy.Expr], sums: Sequence[sympy.Expr]
    ) -> Replacement:
        """The old neurons of the pair are these mixes. The others stay, after the linked two."""
        others = [j for j in range(neurons) if j not in pair]
        mix_of = pair | dict(zip(others, new[2:], strict=True))
        layer = rows([*sums, *(a[j] * x + b[j] for j in others)], [x])
        return Replacement([layer], rows(map(mix_of.__getitem__, range(neurons)), new), when)

    for i, j in permutations(range(neurons), 2):
        # Neuron j is on wherever i is, so scaled to i's slope it lies above i.
        raised = a[i] * b[j] / a[j]
        when = (from_sympy(a[i] * a[j]) > 0) & (from_sympy(b[i]) <= from_sympy(raised))
        mixes = {i: new[0], j: (new[0] + new[1]) * a[j] / a[i]}
        yield case(when, mixes, [a[i] * x + b[i], a[i] * x + raised])
    for i in range(neurons if neurons > 2 else 0):
        # A neuron without slope is a constant, which the next layer's bias can hold.
        j = (i + 1) % neurons
        mixes = {i: (b[i] + abs(b[i])) / 2, j: new[1]}
        yield case(from_sympy(a[i]).equals(0), mixes, [0, a[j] * x + b[j]])


def unlinking(chain: int, depth: int) -> list[Replacement]:
    """Plain layers do the work of a chain of ReLUs: layer j subtracts neuron j - 1 from j."""

    def layer(length: int, link: int) -> list[Row]:
        old = numbered("h", length)
        return rows((h - old[j - 1] if 0 < j == link else h for j, h in enumerate(old)), old)

    return [
        Replacement([layer(length, link) for link in range(depth)], layer(length, 0))
        for length in range(1, chain + 1)
    ]


class _NewLayer(NamedTuple):
    """A layer in the making, with the activation of ``family``. ``sums`` has each neuron's."""

    family: Family
    sums: list[tuple[sympy.Expr, ...]]

    def neuron(self, *sums: sympy.Expr) -> sympy.Expr:
        if sums not in self.sums:
            self.sums.append(sums)
        return numbered("n", len(self.sums))[self.sums.index(sums)]

    def larger(self, one: sympy.Expr, other: sympy.Expr) -> sympy.Expr:
        """The larger of two sums, as a mix of new neurons."""
        if not (slopes := Slopes.of(self.family)):
            return self.neuron(one, other)
        gap = sympy.expand(one - other)
        ahead = self.neuron(gap)
        hinge = slopes.hinge(ahead, self.passed(gap)) if slopes.left else ahead
        if (share := sympy.simplify(other / gap)).is_number:
            return hinge + (share * self.passed(gap) if share else 0)
        return hinge + self.passed(other)

    def passed(self, g: sympy.Expr) -> sympy.Expr:
        """A sum itself, as a mix of new neurons."""
        if not (slopes := Slopes.of(self.family)):
            return self.neuron(g, g)
        return slopes.passed(self.neuron(g), self.neuron(-g))

    def replacement(self, mix: sympy.Expr, reads: Sequence[sympy.Symbol]) -> Replacement:
        layer = rows((each for sums in self.sums for each in sums), reads)
        return Replacement([layer], rows([mix], numbered("n", len(self.sums))))


def _can_pass_a_value(family: Family) -> bool:
    """Whether a mix of its neurons gives any real number back, and a hinge too."""
    slopes = Slopes.of(family)
    return abs(slopes.left) != slopes.right if slopes else family.activation == "maxout"


def changing_activation(old: Family, new: Family) -> list[Replacement]:
    """One neuron of the old activation as a mix of new ones, if there is such a mix."""
    if not _can_pass_a_value(new) or old.rank not in (None, from_sympy(2)):
        return []
    layer, sums = _NewLayer(new, []), numbered("g", 2 if old.rank else 1)
    g, zero = sums[0], sympy.S.Zero
    if slopes := Slopes.of(old):
        mix = layer.larger(slopes.right * g, slopes.left * g)
    elif old.rank:
        mix = layer.larger(*sums)
    else:
        mix = layer.larger(g + 1, zero) - layer.larger(g - 1, zero) - 1
    return [layer.replacement(mix, sums)]


def carriers(family: Family) -> Iterator[Replacement]:
    """Ways for neurons of this family to pass a value s on."""
    value = sympy.Symbol("s", real=True)
    if _can_pass_a_value(family):
        layer = _NewLayer(family, [])
        yield layer.replacement(layer.passed(value), [value])
    if family.activation == "relu":
        same = rows([value], [value])
        yield Replacement([same], same, Letter("s") >= 0)
