"""Whether two networks or formulas have the same function, with a certificate of either answer."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import sympy
from gmpy2 import mpq

from graphs.assign import select_output
from graphs.functions.equality import differing_input
from graphs.functions.evaluate import evaluate
from graphs.functions.pwl import LINE
from graphs.limits import check_seconds
from graphs.network import Network
from graphs.partition.budget import Budget, StoppedError
from graphs.rationals import Interval
from theorems.language.encoding import Json
from theorems.language.proofs import Theorem
from theorems.language.statements import Agree, Denial
from theorems.maxima.problem import certificate
from theorems.provers.conditions.reading import read_on
from theorems.provers.representation.functions import Function, paired, read_function
from theorems.provers.representation.proofs import Agreement, DifferentAt


def certificates(
    networks: tuple[Network, Network], box: Sequence[Interval], point: list[mpq] | None
) -> dict[int, Json]:
    """By output: that each is equal on the box, or that the first to differ at the point does."""
    first, second = networks
    sides = list(box) * (len(first.indices("input")) // len(box))

    def agree(output: int) -> Agree:
        pair = select_output(first, output), select_output(second, output)
        return Agree(pair, None if set(sides) == {LINE} else sides)

    if point is None:
        outputs = range(len(first.indices("output")))
        return {k: certificate(Theorem(agree(k), Agreement()).json()) for k in outputs}
    pairs = zip(evaluate(first, point), evaluate(second, point), strict=True)
    k = next(k for k, (one, other) in enumerate(pairs) if one != other)
    return {k: certificate(Theorem(Denial(agree(k)), DifferentAt([tuple(point)])).json())}


class Equality(NamedTuple):
    """``equal`` is None if time ran out, and ``input`` is set if the functions differ there."""

    equal: bool | None
    input: list[sympy.Rational] | None
    certificates: list[Json]

    def __bool__(self) -> bool:
        """True only if the two are known to be equal."""
        return self.equal is True


def equal(
    first: Function,
    second: Function,
    *,
    on: object = None,
    output: int | None = None,
    timeout: float | None = None,
) -> Equality:
    """Decide exactly whether two graphs, files or formulas have the same function.

    ``on`` is a pair ``(low, high)`` for all inputs, or a list of a pair for each. Equal functions
    get a certificate for each output, and different ones get one.

    >>> equal("max(x1, x2)", "(x1 + x2 + abs(x1 - x2)) / 2").equal
    True
    >>> equal("relu(x)", "x").equal, equal("relu(x)", "x", on=(0, 1)).equal
    (False, True)
    """
    if timeout is not None:
        check_seconds(timeout)
    sides = on.split(",") if isinstance(on, str) else [on]
    if isinstance(on, list | tuple) and on and all(isinstance(side, list | tuple) for side in on):
        sides = list(on)
    networks = paired([read_function(first), read_function(second)], output)
    box = list(map(read_on, sides))
    try:
        point = differing_input(*networks, box, Budget(timeout=timeout))
    except StoppedError:
        return Equality(None, None, [])
    exact = None if point is None else [sympy.Rational(x.numerator, x.denominator) for x in point]
    return Equality(point is None, exact, [*certificates(networks, box, point).values()])
