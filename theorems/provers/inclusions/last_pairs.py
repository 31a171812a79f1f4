"""Two linked pairs for any sum of four plain neurons cj * relu(ej * (x - tj)), with t1 <= t2 ...

A neuron faces right if ej is 1. Two neurons make a pair unless they face each other. So only one
pattern needs thought, with its mirror image: three neurons face right, and the last faces them.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import sympy

from theorems.language.terms import Condition, all_of
from theorems.language.values import from_sympy
from theorems.provers.inclusions.rows import numbered, rows
from theorems.provers.inclusions.substitutions import Replacement

X = sympy.Symbol("x", real=True)
_MATCHINGS = (((0, 1), (2, 3)), ((0, 2), (1, 3)), ((0, 3), (1, 2)))


class _Hinge(NamedTuple):
    weight: sympy.Expr
    knot: sympy.Expr


class _Pair(NamedTuple):
    """Two linked neurons' ``sums`` and output ``weights``, and the ``bias`` that they need."""

    sums: tuple[sympy.Expr, sympy.Expr]
    weights: tuple[sympy.Expr, sympy.Expr]
    bias: sympy.Expr = 0


def _nested(x: sympy.Expr, outer: _Hinge, inner: _Hinge) -> _Pair:
    """Two hinges that face towards greater x. The outer is on wherever the inner is."""
    return _Pair((x - inner.knot, x - outer.knot), (inner.weight + outer.weight, outer.weight))


def _apart(one: sympy.Expr, other: sympy.Expr, weights: tuple[sympy.Expr, sympy.Expr]) -> _Pair:
    """Two neurons that are never on together, so that the link does nothing."""
    return _Pair((one, other), weights)


def _tilted(x: sympy.Expr, left: _Hinge, right: _Hinge, u: sympy.Expr, v: sympy.Expr) -> _Pair:
    """Both hinges facing right, less right.weight * x * v/(u + v), for any u > 0 and v >= 0."""
    run, gap = x - left.knot, right.knot - left.knot
    share = sympy.factor(right.weight / (u + v))
    bias = -share * (u * gap + v * right.knot)
    return _Pair((u * run, (u + v) * gap - v * run), (left.weight / u + share, share), bias)


def _tent(x: sympy.Expr, left: _Hinge, middle: _Hinge, end: sympy.Expr) -> _Pair:
    """Both hinges facing right, and a third where the tent from the left knot comes down."""
    steep, gentle = end - left.knot, end - middle.knot
    share = left.weight / gentle
    sums = (steep * (x - middle.knot), gentle * (x - left.knot))
    return _Pair(sums, (middle.weight / steep + share, share))


def _plain_pair(left: _Hinge, right: _Hinge, signs: tuple[int, int]) -> _Pair | None:
    """The pair of two hinges with these signs, unless they face each other."""
    match signs:
        case (1, 1):
            return _nested(X, left, right)
        case (-1, -1):
            return _nested(-X, _mirrored(right), _mirrored(left))
        case (-1, 1):
            return _apart(left.knot - X, X - right.knot, (left.weight, right.weight))
    return None


def _mirrored(hinge: _Hinge) -> _Hinge:
    return _Hinge(hinge.weight, -hinge.knot)


def _case(when: Condition, pairs: Sequence[_Pair], bias: sympy.Expr = 0) -> Replacement:
    new = numbered("n", 4)
    weights = [weight for pair in pairs for weight in pair.weights]
    mix = sum(weight * neuron for weight, neuron in zip(weights, new, strict=True))
    layer = rows([each for pair in pairs for each in pair.sums], [X])
    return Replacement([layer], rows([mix + bias + sum(pair.bias for pair in pairs)], new), when)


def _three_facing_one(
    x: sympy.Expr, hinges: Sequence[_Hinge], pattern: Condition
) -> Iterator[Replacement]:
    """The last hinge is one that faces right, less c4 * (x - t4). Tilted pairs supply that line."""
    first, second, third, last = hinges
    (_, c2, c3, c4), (_, t2, t3, t4) = zip(*hinges, strict=True)
    near, far = from_sympy(t3 - t2), from_sympy(t4 - t3)
    rest = _Hinge(c4 - c2 * (t3 - t2) / (t4 - t3), t4)  # what the tent leaves of the last
    for sign in (1, -1):
        u, v = sign * c2, sign * c4
        signed = pattern & (from_sympy(u) > 0)
        tilted = [_tilted(x, first, second, u, v), _tilted(x, third, last, u, v)]
        yield _case(signed & (from_sympy(v) > 0), tilted, c4 * t4)
        mended = _tilted(x, first, rest, u * (t3 - t2), -v * (t4 - t3))
        when = signed & (from_sympy(v) <= 0) & (near > 0) & (far > 0)
        yield _case(when, [_tent(x, second, third, t4), mended], c4 * t4)

    merged = [_nested(x, first, _Hinge(c2 + c3, t3)), _apart(0, t4 - x, (0, c4))]
    yield _case(pattern & (from_sympy(c2).equals(0) | near.equals(0)), merged)

    back_to_back = [_nested(x, first, second), _apart(x - t3, t4 - x, (c3, c4))]
    yield _case(pattern & far.equals(0), back_to_back)


def sums_of_four() -> Iterator[Replacement]:
    """Cases that cover all weights, knots and signs."""
    hinges = [_Hinge(*each) for each in zip(numbered("c", 4), numbered("t", 4), strict=True)]
    letters = [from_sympy(letter) for letter in numbered("e", 4)]
    for signs in product((1, -1), repeat=4):
        pattern = all_of(letter.equals(sign) for letter, sign in zip(letters, signs, strict=True))
        for matching in _MATCHINGS:
            pairs = [_plain_pair(hinges[i], hinges[j], (signs[i], signs[j])) for i, j in matching]
            if all(pairs):
                yield _case(pattern, [*filter(None, pairs)])
                break
        else:
            if signs[1] == 1:
                yield from _three_facing_one(X, hinges, pattern)
            else:
                yield from _three_facing_one(-X, [*map(_mirrored, reversed(hinges))], pattern)
