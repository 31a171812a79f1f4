"""The networks of the lecture "Approximation: Benefits of depth". Each repeats one layer."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import sympy

from graphs.architecture import positive
from graphs.convert import Graph, to_graph
from graphs.formats.layered import from_layered
from graphs.limits import MAX_REPEATS, check_limit
from graphs.network import Network
from theorems.language import formulas


class Loop(NamedTuple):
    """A state, and a layer that advances it. Certificates and networks are made of the same data.

    ``start`` is affine in the inputs, each of the ``neurons`` in the state, and each of the
    ``mixes``, which give the next state, in the neurons n1, n2, ... The letter i counts the layers
    before. The last letter of the state is the output.
    """

    inputs: Sequence[str]
    start: Mapping[str, str]
    neurons: Sequence[str]
    mixes: Mapping[str, str]

    def network(self, layers: int) -> Network:
        """The feedforward network with so many layers."""
        layers = positive(layers, "the number of layers")
        check_limit(layers, MAX_REPEATS, "layers")
        outputs = [f"n{j}" for j in range(1, len(self.neurons) + 1)]
        neurons = _affine_map(self.neurons, list(self.start))
        mixes = _affine_map([self.mixes[letter] for letter in self.start], outputs)
        state, entries = _affine_map(list(self.start.values()), self.inputs), []
        for i in range(layers):
            count = {formulas.to_sympy("i"): i}
            entries.append(_layer((neurons.subs(count) * state)[:-1, :]))
            state = mixes.subs(count)
        return from_layered({"layers": entries, "output": _layer(state[-2, :])})


def _affine_map(texts: Sequence[str], letters: Sequence[str]) -> Any:
    """The matrix of affine formulas, in homogeneous coordinates."""
    values = sympy.Matrix([*map(formulas.to_sympy, texts), 1])
    symbols = [formulas.to_sympy(letter) for letter in letters]
    return values.jacobian(symbols).row_join(values.subs(dict.fromkeys(symbols, 0)))


def _layer(matrix: Any) -> dict[str, Any]:
    rows = [[Fraction(entry.p, entry.q) for entry in row] for row in matrix.tolist()]
    return {"weights": [row[:-1] for row in rows], "biases": [row[-1] for row in rows]}


def _wedge_neurons(*letters: str) -> list[str]:
    return [neuron for t in letters for neuron in (t, f"{t} - 1/2", f"{t} - 1")]


def _wedge_mix(first: int) -> str:
    return f"(2*n{first} - 4*n{first + 1} + 2*n{first + 2})"


WEDGE = Loop(["x"], {"t": "x"}, _wedge_neurons("t"), {"t": _wedge_mix(1)})

# h is never negative on [0, 1], so one ReLU carries it on.
SQUARE = Loop(
    ["x"],
    {"t": "x", "h": "x"},
    [*_wedge_neurons("t"), "h"],
    {"t": _wedge_mix(1), "h": f"n4 - {_wedge_mix(1)} / 4**(i + 1)"},
)

# r, s and t are the wedges of (x + y)/2, x and y. One ReLU carries p + 1 on.
PRODUCT = Loop(
    ["x", "y"],
    {"r": "(x + y)/2", "s": "x", "t": "y", "p": "(x + y)/2"},
    [*_wedge_neurons("r", "s", "t"), "p + 1"],
    {
        "r": _wedge_mix(1),
        "s": _wedge_mix(4),
        "t": _wedge_mix(7),
        "p": f"n10 - 1 - (2*{_wedge_mix(1)} - {_wedge_mix(4)}/2 - {_wedge_mix(7)}/2) / 4**(i + 1)",
    },
)


def wedge_network(layers: int = 1) -> Graph:
    """The wedge 2 relu(x) - 4 relu(x - 1/2) + 2 relu(x - 1), composed with itself.

    Each layer has 3 neurons. The result has 2**(layers - 1) teeth on [0, 1], and is 0 elsewhere.

    >>> from graphs import count_pieces
    >>> count_pieces(wedge_network(3))
    10
    """
    return to_graph(WEDGE.network(layers))


def square_network(layers: int) -> Graph:
    """The function that joins the values of x**2 at the multiples of 2**-layers in [0, 1].

    Each layer has 4 neurons. On [0, 1] the error is at most 4**-(layers + 1).
    """
    return to_graph(SQUARE.network(layers))


def product_network(layers: int) -> Graph:
    """An approximation of x * y as 2 ((x + y)/2)**2 - x**2/2 - y**2/2, with two inputs.

    Each layer has 10 neurons. On the unit square the error is at most 2 * 4**-(layers + 1).
    """
    return to_graph(PRODUCT.network(layers))
