"""Weights, as formulas, that turn any member of one class into a network of another.

A row lists a neuron's weights and then its bias.
"""

from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

import sympy

from theorems.maxima.problem import Json


def sweep(width: int) -> Json:
    """The proof that n layers give any n pieces, by one layer for each knot.

    One neuron is the hinge at the knot, and the other the function so far less a level m0. Where
    that falls below 0 it is cut off, always at the last knot z, and the output takes the cut back.
    """
    level = "min(low, y + t*(z - p))"
    spare = [0] * (width - 2)
    invariant = [
        "h1 == relu(x - p)",
        "h2 == F - m0 - m*relu(x - z)",
        "m <= 0",
        "(x > p or F >= min(low, y))",
        "(x < p or F == y + s*(x - p))",
    ]
    return {
        "rule": "sweep",
        "memory": {
            "m": {"first": "s", "next": "min(m, t)"},
            "m0": {"first": "y + s*(z - p)", "next": level},
        },
        "first": [[1, "-p"], ["s", "-s*z"], *([0, 0] for _ in spare)],
        "next": [
            [1, 0, *spare, "p - q"],
            ["t - s", 1, *spare, f"m0 - {level}"],
            *([0] * (width + 1) for _ in spare),
        ],
        "output": ["m", 1, *spare, "m0"],
        "invariant": " and ".join(invariant),
    }


class Case(NamedTuple):
    """``layer`` starts with a linked pair. Row j of ``mixes`` makes old neuron j from it."""

    when: str
    layer: list[list[sympy.Expr]]
    mixes: list[list[sympy.Expr]]


def pair_cases(neurons: int) -> Iterator[Case]:
    """Ways to link two of the plain neurons relu(aj * x + bj). With three, one always applies."""
    a, b = (sympy.symbols(f"{letter}1:{neurons + 1}", real=True) for letter in "ab")
    unit = sympy.eye(neurons + 1)

    def case(when: str, pair: tuple[int, int], rows: Json, mixes: Json) -> Case:
        others = [j for j in range(neurons) if j not in pair]
        mix_of = dict(
            zip([*pair, *others], [*mixes, *map(unit.row, range(2, neurons))], strict=True)
        )
        layer = [*rows, *([a[j], b[j]] for j in others)]
        return Case(when, layer, [list(mix_of[j]) for j in range(neurons)])

    for i, j in permutations(range(neurons), 2):
        # Neuron j is on wherever i is, so scaled to i's slope it lies above i.
        raised = a[i] * b[j] / a[j]
        when = f"{a[i] * a[j]} > 0 and {b[i]} <= {raised}"
        both = (unit.row(0) + unit.row(1)) * a[j] / a[i]
        yield case(when, (i, j), [[a[i], b[i]], [a[i], raised]], [unit.row(0), both])
    for i in range(neurons if neurons > 2 else 0):
        # A neuron without slope is a constant, which the next layer's bias can hold.
        j, constant = (i + 1) % neurons, unit.row(neurons) * (b[i] + abs(b[i])) / 2
        yield case(f"{a[i]} == 0", (i, j), [[0, 0], [a[j], b[j]]], [constant, unit.row(1)])


def link_pairs(neurons: int) -> Json:
    """The proof that plain neurons of a first layer can be linked, so many at a time."""

    def texts(rows: list[list[sympy.Expr]]) -> list[list[str]]:
        return [[str(entry).replace("Abs", "abs") for entry in row] for row in rows]

    cases = [
        {"when": case.when, "layer": texts(case.layer), "mixes": texts(case.mixes)}
        for case in pair_cases(neurons)
    ]
    return {"rule": "link-pairs", "neurons": neurons, "cases": cases}


def unlink(chain: int, repeat: int) -> Json:
    """The proof that plain layers do a chain's work: layer j subtracts neuron j - 1 from j."""

    def layer(length: int, link: int) -> list[list[int]]:
        return [
            [(at == j) - (j == link == at + 1) for at in range(length + 1)] for j in range(length)
        ]

    cases = [
        {"layers": [layer(length, j) for j in range(repeat)], "mixes": layer(length, 0)}
        for length in range(1, chain + 1)
    ]
    return {"rule": "unlink", "cases": cases}
