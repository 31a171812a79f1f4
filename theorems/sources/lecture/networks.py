"""The networks of the lecture "Approximation: Benefits of depth". Each repeats one layer."""

from fractions import Fraction

from graphs.convert import Graph, to_graph
from theorems.language.terms import Letter, Term, letters_named
from theorems.provers.repeated_layer import Loop

x, y, r, s, t, h, p, i = letters_named("x y r s t h p i")


def _wedge_neurons(*values: Term) -> list[Term]:
    return [neuron for each in values for neuron in (each, each - Fraction(1, 2), each - 1)]


def _neuron(place: int) -> Letter:
    return Letter(f"n{place}")


def _wedge_mix(first: int) -> Term:
    return 2 * _neuron(first) - 4 * _neuron(first + 1) + 2 * _neuron(first + 2)


WEDGE = Loop(["x"], {"t": x}, _wedge_neurons(t), {"t": _wedge_mix(1)})

# h is never negative on [0, 1], so one ReLU carries it on.
SQUARE = Loop(
    ["x"],
    {"t": x, "h": x},
    [*_wedge_neurons(t), h],
    {"t": _wedge_mix(1), "h": _neuron(4) - _wedge_mix(1) / 4 ** (i + 1)},
)

# r, s and t are the wedges of (x + y)/2, x and y. One ReLU carries p + 1 on.
_CORRECTION = 2 * _wedge_mix(1) - _wedge_mix(4) / 2 - _wedge_mix(7) / 2
PRODUCT = Loop(
    ["x", "y"],
    {"r": (x + y) / 2, "s": x, "t": y, "p": (x + y) / 2},
    [*_wedge_neurons(r, s, t), p + 1],
    {
        "r": _wedge_mix(1),
        "s": _wedge_mix(4),
        "t": _wedge_mix(7),
        "p": _neuron(10) - 1 - _CORRECTION / 4 ** (i + 1),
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
