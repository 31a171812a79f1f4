"""Networks that repeat one layer, which is given by formulas."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import sympy

from graphs.architecture import positive
from graphs.formats.layered import from_layered
from graphs.limits import MAX_REPEATS, check_limit
from graphs.network import Network
from theorems.language.terms import Letter, Term
from theorems.language.values import to_sympy


class Loop(NamedTuple):
    """A state, and a layer that advances it. Certificates and networks are made of the same data.

    ``start`` is affine in the inputs, each of the ``neurons`` in the state, and each of the
    ``mixes``, which give the next state, in the neurons n1, n2, ... The letter i counts the layers
    before. The last letter of the state is the output.
    """

    inputs: Sequence[str]
    start: Mapping[str, Term]
    neurons: Sequence[Term]
    mixes: Mapping[str, Term]

    def network(self, layers: int) -> Network:
        """The feedforward network with so many layers."""
        layers = positive(layers, "the number of layers")
        check_limit(layers, MAX_REPEATS, "layers")
        outputs = [f"n{j}" for j in range(1, len(self.neurons) + 1)]
        neurons = _affine_map(self.neurons, list(self.start))
        mixes = _affine_map([self.mixes[letter] for letter in self.start], outputs)
        state, entries = _affine_map(list(self.start.values()), self.inputs), []
        for i in range(layers):
            count = {to_sympy(Letter("i")): i}
            entries.append(_layer((neurons.subs(count) * state)[:-1, :]))
            state = mixes.subs(count)
        return from_layered({"layers": entries, "output": _layer(state[-2, :])})


def _affine_map(formulas: Sequence[Term], letters: Sequence[str]) -> sympy.Matrix:
    """The matrix of affine formulas, in homogeneous coordinates."""
    values = sympy.Matrix([*map(to_sympy, formulas), 1])
    symbols = [to_sympy(Letter(letter)) for letter in letters]
    return values.jacobian(symbols).row_join(values.subs(dict.fromkeys(symbols, 0)))


def _layer(matrix: sympy.Matrix) -> dict[str, object]:
    rows = [[Fraction(entry.p, entry.q) for entry in row] for row in matrix.tolist()]
    return {"weights": [row[:-1] for row in rows], "biases": [row[-1] for row in rows]}
