"""The Lipschitz constant of a network on a domain.

The domain is convex and the network is continuous, so the constant is the largest operator norm
of the slopes of a region.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from math import inf
from typing import Any

import numpy as np
from gmpy2 import is_square, isqrt, mpq

from graphs.errors import InputError, shown
from graphs.partition.arrays import Array, blocks
from graphs.partition.atlas import Atlas
from graphs.partition.budget import Budget
from graphs.partition.enclosures import TINY, slack, to_floats
from graphs.partition.reduced import Reduced
from graphs.partition.region import Region, Row, fraction, fractions
from graphs.rationals import ONE, ZERO

_BITS = 128  # to which an irrational constant is enclosed
_SQUARINGS = 6
_SUMMED_AXES = {"1": -2, "inf": -1}  # of a matrix [output, coordinate]

Polynomial = tuple[mpq, ...]  # from the highest power down


@dataclass(frozen=True)
class LipschitzConstant:
    """A number from ``low`` to ``high``, whose square is the largest root of ``polynomial``.

    The slopes at ``point`` have a norm of at least ``low``.
    """

    low: Fraction
    high: Fraction
    polynomial: Row  # from the highest power down
    point: Row

    def __float__(self) -> float:
        return float(self.high)

    @property
    def value(self) -> Any:
        """The constant as an exact sympy number."""
        import sympy

        if self.low == self.high:
            return sympy.Rational(self.low.numerator, self.low.denominator)
        square = sympy.Poly(self.polynomial, sympy.Symbol("x"), domain="QQ").real_roots()[-1]
        return sympy.sqrt(square)


def norm_name(norm: object) -> str:
    """The norm as "1", "2" or "inf"."""
    name = str(norm).strip().lower().removeprefix("l").removesuffix(".0")
    name = "inf" if name in ("oo", "infinity", "sup", "max") else name
    if name not in ("1", "2", "inf"):
        raise InputError(f"the norm must be 1, 2 or inf, not {shown(norm)}")
    return name


def lipschitz(atlas: Atlas, norm: str) -> LipschitzConstant:
    """Floats bound each linear region's norm. Those that might be the largest are worked out."""
    regions = np.unique(atlas.linear_regions, return_index=True)[1]
    with np.errstate(all="ignore"):
        bounds = _upper_bounds(atlas, atlas.patterns[regions], norm)
    enclosures: dict[Polynomial, tuple[mpq, mpq]] = {}
    least, steepest = -ONE, 0
    for at in (-bounds).argsort().tolist():
        if float(bounds[at]) <= least:
            break
        atlas.budget.check()
        slopes = atlas.exact.outputs(atlas.pattern(regions[at])).rationals()[:-1].T
        polynomial = _squared_norm(slopes, norm, atlas.budget)
        if polynomial not in enclosures:
            enclosures[polynomial] = _enclose(polynomial)
        if enclosures[polynomial][0] > least:
            least, steepest = enclosures[polynomial][0], int(regions[at])
    # The largest root of a product is the largest of its factors' roots, however close they are.
    most = max(high for _, high in enclosures.values())
    close = [np.array(p, dtype=object) for p, (_, high) in enclosures.items() if high >= least]
    product: Array = reduce(np.convolve, close)
    point = Region(atlas, steepest).point
    return LipschitzConstant(fraction(least), fraction(most), fractions(product), point)


def _squared_norm(slopes: Array, norm: str, budget: Budget) -> Polynomial:
    """A polynomial with real roots only, the largest of which is the square of the norm."""
    if not slopes.size:
        return ONE, ZERO
    if norm in _SUMMED_AXES:
        return ONE, -(abs(slopes).sum(axis=_SUMMED_AXES[norm]).max() ** 2)
    gram = slopes @ slopes.T if len(slopes) <= slopes.shape[1] else slopes.T @ slopes
    # The characteristic polynomial, by the recurrence of Faddeev and LeVerrier.
    coefficients, power = [ONE], gram
    for order in range(1, len(gram) + 1):
        budget.check()
        coefficients.append(-power.trace() / order)
        power = gram @ power + coefficients[-1] * gram
    while len(coefficients) > 2 and not coefficients[-1]:
        coefficients.pop()  # a root at zero
    return tuple(coefficients)


def _enclose(polynomial: Polynomial) -> tuple[mpq, mpq]:
    """Bounds on the square root of the largest root. No root is negative."""
    total = -polynomial[1]  # of the roots
    if len(polynomial) == 2 and is_square(total.numerator) and is_square(total.denominator):
        root = mpq(isqrt(total.numerator), isqrt(total.denominator))
        return root, root
    bits = total.numerator.bit_length() - total.denominator.bit_length()
    low, high = ZERO, mpq(2) ** (bits // 2 + 1) if total else ZERO
    for _ in range(_BITS):
        middle = (low + high) / 2
        low, high = (low, middle) if _is_above(polynomial, middle**2) else (middle, high)
    simple = mpq(fraction(high).limit_denominator(2 ** (_BITS // 3)))
    if _taylor(polynomial, simple**2)[0] == 0 and _is_above(polynomial, simple**2):
        return simple, simple
    return low, high


def _is_above(polynomial: Polynomial, point: mpq) -> bool:
    """If all roots are real, none is past a point just when no derivative is negative there."""
    return all(coefficient >= 0 for coefficient in _taylor(polynomial, point))


def _taylor(polynomial: Sequence[mpq], point: mpq) -> list[mpq]:
    """The coefficients in powers of x - point, from the constant up."""
    coefficients = list(polynomial)
    for end in range(len(coefficients), 1, -1):
        for at in range(1, end):
            coefficients[at] += point * coefficients[at - 1]
    return coefficients[::-1]


def _upper_bounds(atlas: Atlas, patterns: Array, norm: str) -> Array:
    reduced = Reduced(atlas.program, atlas.solid, atlas.budget)
    scales, scale_sizes = to_floats([1 / unit for unit in reduced.units])
    entries = len(scales) * len(atlas.program.outputs)
    bounds = np.zeros(len(patterns))
    for part in blocks(len(patterns), entries) if entries else []:
        values, errors = reduced.outputs(patterns[part])
        slopes = values[:, :-1].transpose(0, 2, 1) * scales
        sizes = np.abs(slopes)
        norms = sizes.sum(axis=_SUMMED_AXES[norm]).max(axis=1) if norm != "2" else _spectral(slopes)
        # No operator norm of a matrix is more than the sum of the sizes of its entries.
        rounding = slack(entries + 4 * _SQUARINGS) * sizes.sum(axis=(1, 2))
        bounds[part] = norms + 2 * (errors.sum(axis=1) * scale_sizes.max() + rounding) + TINY
    return np.where(np.isfinite(bounds), bounds, inf)


def _spectral(matrices: Array, squarings: int = _SQUARINGS) -> Array:
    """Upper bounds on the 2-norms, up to a few roundings, from |M|^2 = |M M'|."""
    scales: Array = np.abs(matrices).sum(axis=(1, 2))
    if not squarings:
        return scales
    units = matrices / np.maximum(scales, TINY)[:, None, None]
    if units.shape[1] > units.shape[2]:
        units = units.transpose(0, 2, 1)
    squares = _spectral(units @ units.transpose(0, 2, 1), squarings - 1)
    bounds: Array = np.maximum(scales, TINY) * np.sqrt(squares + 2 * slack(units[0].size))
    return bounds
