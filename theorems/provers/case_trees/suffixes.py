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
from theorems.provers.case_trees.remembered import recall, remember
from theorems.provers.case_trees.shape import Shape

MAX_EFFORT = 25_000  # patterns that one attempt at a lemma may examine
REMEMBERED_RELUS = 5  # The lemma on a smaller suffix is found about as fast as it is read.

Failure: TypeAlias = Literal["exceeded", "stuck", "costly"]


class Lemma(NamedTuple):
    size: Size
    tree: Tree


class _Stuck(Exception):
    """The attempt has met a case that it cannot close."""


class _Exceeded(Exception):
    """The attempt has met a case past the bound that has networks in it."""


class _Costly(Exception):
    """The attempt has used up its effort. One at a lesser size would take more."""


class _Attempt(Explorer):
    def stuck(self, values: dict[Free, mpq] | None) -> None:
        if values is not None:
            raise _Exceeded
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
    except _Exceeded:
        return "exceeded"
    except _Stuck:
        return "stuck"
    except _Costly:
        return "costly"
    if isinstance(tree, dict) and not any(holes(tree)):
        return Lemma(size, tree)
    if time.monotonic() > deadline:
        raise OutOfTime
    return "costly"


class _Descent:
    """The search for the least size of one suffix, given those of the shorter ones."""

    def __init__(self, root: Case, factors: Sequence[Size], deadline: float) -> None:
        self.root, self.factors, self.deadline = root, factors, deadline
        self.is_least = True  # until an attempt fails for want of time

    def attempt(self, size: Size) -> Lemma | Failure:
        """The outcome is kept, so that a later slice of time goes on from it."""
        attempts, key = _attempts(self.root.shape), (size, *self.factors)
        if key not in attempts:
            attempts[key] = _prove(self.root, size, self.factors, self.deadline)
        self.is_least &= attempts[key] not in ("stuck", "costly")
        return attempts[key]

    def best_lemma(self, counted: Size, may_trim: bool) -> Lemma | None:
        """The lemma of the least size, if that is less than the ``counted`` one."""
        network = self.root.shape.network
        is_large = len(self.root.shape.relus) >= REMEMBERED_RELUS
        hint = recall(network, self.factors) if is_large else None
        if hint == counted:
            return None
        is_usable = hint and hint.halves <= counted.halves and (may_trim or not hint.trimmed)
        if hint and is_usable and isinstance(lemma := self.attempt(hint), Lemma):
            return lemma
        best = self._descend(counted, may_trim)
        if is_large and may_trim and self.is_least:
            remember(network, self.factors, best.size if best else counted)
        return best

    def _descend(self, counted: Size, may_trim: bool) -> Lemma | None:
        """The least size is mostly near the counted one, and attempts far below it fail slowly.

        So the steps down double. Trimmed sizes come in finer steps than plain ones.
        """
        step = 1 if may_trim else 2
        low, high, best = 2, counted.halves, None
        while low < high:
            middle = (low + high) // (2 * step) * step
            halves = max(high - max(counted.halves - high, step), middle)
            outcome = self.attempt(Size(halves, may_trim))
            if isinstance(outcome, Lemma):
                high, best = halves, outcome
            else:
                low = high if outcome == "costly" else halves + step
        if (best.size if best else counted).trimmed and high % 2 == 0:
            plain = self.attempt(Size(high, False))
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
            if lemma := _Descent(suffix, factors, deadline).best_lemma(size, may_trim):
                size, lemmas[stage[0]] = lemma.size, lemma
        factors.insert(0, size)
    return factors, lemmas
