"""The exact weights with which linear and cubic resizing mix neighbouring entries."""

import math

from gmpy2 import mpq

from graphs.rationals import ZERO


def neighbour_weights(
    position: mpq, side: int, cubic: "mpq | None", *, drop_outside: bool = False
) -> dict[int, mpq]:
    """The weights for the value at a position: linear, or by the cubic kernel with this parameter.

    A neighbour beyond an end is that end's entry, or is dropped and the others are scaled up.
    """
    reach, below = 1 if cubic is None else 2, int(math.floor(position))  # noqa: RUF046
    weights: dict[int, mpq] = {}
    for index in range(below - reach + 1, below + reach + 1):
        nearest = min(max(index, 0), side - 1)
        if nearest == index or not drop_outside:
            weights[nearest] = weights.get(nearest, ZERO) + _kernel(abs(position - index), cubic)
    total = sum(weights.values())
    return {index: weight / total for index, weight in weights.items() if weight}


def _kernel(distance: mpq, a: "mpq | None") -> mpq:
    if a is None:
        return 1 - distance
    if distance <= 1:
        return (a + 2) * distance**3 - (a + 3) * distance**2 + 1
    return a * (distance - 1) * (distance - 2) ** 2
