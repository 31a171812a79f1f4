"""Lemmas on the networks that follow each stage. They bound what one piece can become."""

import time
from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import prod
from typing import Literal, NamedTuple, TypeAlias

from gmpy2 import mpq

from graphs.network import Free, Network
from theorems.provers.case_trees.cases import Case, OutOfTime
from theorems.provers.case_trees.counting import Size
from theorems.provers.case_trees.explore import Explorer, Tree
from theorems.provers.case_trees.shape import Shape

MAX_EFFORT = 25_000  # patterns that one attempt at a lemma may examine

Failure: TypeAlias = Literal["stuck", "costly"]


class Lemma(NamedTuple):
    size: Size
    tree: Tree


class _Stuck(Exception):
    """The attempt has met a case that it cannot close."""


class _Costly(Exception):
    """The attempt has used up its effort. One at a lesser size would take more."""


class _Attempt(Explorer):
    def stuck(self, values: dict[Free, mpq] | None) -> None:
        raise OutOfTime if time.monotonic() > self.deadline else _Stuck

    def progress(self) -> None:
        if self.effort > MAX_EFFORT:
            raise _Costly


@lru_cache(maxsize=64)
def shape_of(network: Network) -> Shape:
    return Shape(network)


@lru_cache(maxsize=64)
def _attempts(_shape: Shape) -> dict[tuple[Size, ...], Lemma | Failure]:
    return {}


def holes(tree: Tree | str, share: float = 1.0) -> Iterator[tuple[str, float]]:
    """The names of the parts of a tree that are still to do, each with its share."""
    if isinstance(tree, str):
        yield tree, share
        return
    for below in tree.get("cases", {}).values():
        yield from holes(below, share / len(tree["cases"]))


def _prove(root: Case, size: Size, factors: Sequence[Size], deadline: float) -> Lemma | Failure:
    try:
        tree = _Attempt(root.shape, size, factors, deadline).explore(root, 1, "root") or {}
    except _Stuck:
        return "stuck"
    except _Costly:
        return "costly"
    if isinstance(tree, dict) and not any(holes(tree)):
        return Lemma(size, tree)
    if time.monotonic() > deadline:
        raise OutOfTime
    return "costly"


def _best_lemma(
    root: Case, known: Size, factors: Sequence[Size], may_trim: bool, deadline: float
) -> Lemma | None:
    """The least size, if it is less than the one known. Trimmed sizes come in finer steps."""

    def attempt(size: Size) -> Lemma | Failure:
        """The outcome is remembered, so that a later slice of time goes on from it."""
        attempts, key = _attempts(root.shape), (size, *factors)
        if key not in attempts:
            attempts[key] = _prove(root, size, factors, deadline)
        return attempts[key]

    step = 1 if may_trim else 2
    low, high, best = 2, known.halves, None
    while low < high:
        # The least size is mostly near the known one, and attempts far below it are slow to fail.
        halves = max(high - max(known.halves - high, step), (low + high) // (2 * step) * step)
        outcome = attempt(Size(halves, may_trim))
        if isinstance(outcome, Lemma):
            high, best = halves, outcome
        else:
            low = high if outcome == "costly" else halves + step
    if (best.size if best else known).trimmed and high % 2 == 0:
        plain = attempt(Size(high, False))
        return plain if isinstance(plain, Lemma) else best
    return best


def find_factors(root: Case, bound: Size, deadline: float) -> tuple[list[Size], dict[int, Lemma]]:
    """A factor for each stage, and the lemmas behind them by the first node of their suffix."""
    shape = root.shape
    factors, lemmas = [Size(2, False)] * bool(shape.stages), {}
    may_trim = all(shape.own_bias(relu) for stage in shape.stages[1:] for relu in stage)
    for stage in reversed(shape.stages[1:]):
        forms = shape.forms_up_to(stage[-1])
        size = factors[0]._replace(halves=factors[0].halves * (forms + 1))
        earlier = prod(shape.forms_up_to(s[-1]) + 1 for s in shape.stages if s[0] < stage[0])
        if earlier * size.halves + size.trimmed > bound.halves:  # else counting is enough
            suffix = Case.root(shape_of(shape.suffix(stage[0])), root.loops)
            if lemma := _best_lemma(suffix, size, factors, may_trim, deadline):
                size, lemmas[stage[0]] = lemma.size, lemma
        factors.insert(0, size)
    return factors, lemmas
