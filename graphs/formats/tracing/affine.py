"""Exact affine forms in the nodes of a network, and numpy arrays of them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from gmpy2 import mpq
from numpy.typing import NDArray

from graphs.errors import InputError
from graphs.rationals import ZERO

# Either plain numbers, or objects: an Affine where the entry depends on the input, else an mpq.
Tensor: TypeAlias = NDArray[Any]
Entry: TypeAlias = "Affine | mpq"

_PRODUCT = "it multiplies or divides by a value that depends on the input, which is not linear"


class Affine:
    """``bias + sum(weight * node)``, with ``terms`` mapping each node's index to its weight."""

    __slots__ = ("bias", "terms")

    def __init__(self, terms: dict[int, mpq], bias: mpq = ZERO) -> None:
        self.terms = terms
        self.bias = bias

    def __add__(self, other: Entry) -> Entry:
        if isinstance(other, Affine):
            return dot((self, other), (1, 1))
        return Affine(self.terms, self.bias + other)

    def __mul__(self, other: Entry) -> Entry:
        return dot((self,), (other,))

    def __neg__(self) -> Entry:
        return self * -1

    def __sub__(self, other: Entry) -> Entry:
        return self + -other

    def __rsub__(self, other: Entry) -> Entry:
        return -self + other

    def __truediv__(self, other: Entry) -> Entry:
        return self * (1 / other)

    def __rtruediv__(self, other: Entry) -> Entry:
        raise InputError(_PRODUCT)

    __radd__ = __add__
    __rmul__ = __mul__


def dot(left: Iterable[Entry], right: Iterable[Entry]) -> Entry:
    """The sum of the products of pairs, in each of which at least one side is a number."""
    terms: dict[int, mpq] = {}
    bias = ZERO
    varying = False
    for first, second in zip(left, right, strict=True):
        form, factor = (second, first) if isinstance(second, Affine) else (first, second)
        if isinstance(factor, Affine):
            raise InputError(_PRODUCT)
        if not isinstance(form, Affine):
            bias += form * factor
            continue
        varying = True
        if factor:
            bias += form.bias * factor
            for node, weight in form.terms.items():
                terms[node] = terms.get(node, ZERO) + weight * factor
    return Affine({node: w for node, w in terms.items() if w}, bias) if varying else bias


def tensor_of(entries: Iterable[Entry], shape: tuple[int, ...]) -> Tensor:
    """An object array of the entries, in row-major order."""
    return np.fromiter(entries, dtype=object).reshape(shape)


def exact(values: Any) -> Tensor:
    """The same values as an object array. A float becomes the rational that it stores."""
    array = np.asarray(values)
    if array.dtype == object:
        return array
    if not np.isfinite(array).all():
        raise InputError("a weight is NaN or infinite")
    return tensor_of(map(mpq, array.ravel().tolist()), array.shape)


def forms(tensor: Tensor) -> list[Affine]:
    """The entries that depend on the input."""
    return [e for e in tensor.flat if isinstance(e, Affine)] if tensor.dtype == object else []


def constant(tensor: Tensor, role: str) -> Tensor:
    """The tensor itself, once it is known not to depend on the input."""
    if forms(tensor):
        raise InputError(f"its {role} must not depend on the input")
    return tensor
