"""Work that this process does while the workers of a search run."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace

from theorems.maxima.driver import Interval, Progress, Settings, narrow
from theorems.maxima.problem import Problem, certificate
from theorems.provers.conditions.constrained import Constrained
from theorems.provers.conditions.language import NO_CONDITION
from theorems.provers.conditions.tree import SignTree

HEAD_START = 1.0  # seconds for which a search runs with nothing beside it
SLICE = 0.5  # seconds of other work between two looks at its workers
CHECKING_SHARE = 0.7  # the time to verify a tree, over the time that it took to find


class _Enough(Exception):
    """Ends a search from within its report of progress."""

    def __init__(self, best: Interval) -> None:
        self.best = best


def narrow_beside(
    other_work: Callable[[Progress], Interval | None],
    problem: Problem,
    target: int | None,
    settings: Settings,
) -> Interval:
    """`narrow`, with other work done here while its workers run. An interval from that ends it."""
    start = time.monotonic() + HEAD_START

    def report(progress: Progress) -> None:
        if time.monotonic() >= start and (best := other_work(progress)):
            raise _Enough(best)

    try:
        return narrow(problem, target, replace(settings, report=report))
    except _Enough as enough:
        return enough.best


def narrow_with_signs(problem: Problem, target: int | None, settings: Settings) -> Interval:
    """The usual search, with a tree of signs beside it."""
    tree = SignTree(Constrained(problem.network, NO_CONDITION), 0, lambda _model: None)
    tree.deadline = time.monotonic() + settings.timeout / (1 + CHECKING_SHARE)
    steps = tree.steps()

    def grow(progress: Progress) -> Interval | None:
        if settings.report:
            settings.report(progress)
        tree.aim(target - 1 if target else progress.lower)
        stop = min(time.monotonic() + SLICE, tree.deadline)
        while not tree.stuck and not tree.proof() and time.monotonic() < stop:
            next(steps)
        proof, best = tree.proof(), progress.best
        if not (proof and best and best.witness and tree.pieces < best.upper):
            return None
        bound = problem.theorem("at-most", tree.pieces, proof)
        for theorem in (bound, problem.attains(best.lower, best.witness)):
            if settings.verify:
                settings.verify(certificate(theorem))
        return best._replace(upper=tree.pieces, bound=bound)

    return narrow_beside(grow, problem, target, settings)
